//! The elves' timeline: seconds run to the right, and the crew from top to bottom.

use std::ops::Range;

use statesearch::Status;
use statesearch::puzzles::Answer;
use statesearch::puzzles::santa::{Dispatch, Plan};

use super::{Picture, Pictured};
use crate::puzzle::Santa;

const MAX_SECONDS: u64 = 120;
/// In a larger crew, the deliveries that begin together are drawn as one block.
const MAX_LANES: u64 = 40;
const WIDTH: f64 = 660.0;

/// A kind of delivery: its name, the elves and the seconds that it takes.
type Gift = (&'static str, u64, u64);
const COAL: Gift = ("coal", 3, 5);
const PRESENT: Gift = ("present", 2, 4);

/// Neighbouring elves on one errand.
struct Block {
    gift: Gift,
    start: u64,
    elves: Range<u64>,
}

impl Pictured for Santa {
    const NAME: &str = "Santa's elves";
    const ONE_SEARCH: bool = false;

    fn picture(&self, answer: &Answer<Plan>) -> Picture {
        let total = answer.plan.seconds();
        let seconds = total.min(MAX_SECONDS);
        let dispatches: Vec<_> = answer
            .plan
            .dispatches()
            .take_while(|dispatch| dispatch.start < seconds)
            .collect();
        let crew = u64::from(self.elves);
        let blocks = assign(&dispatches, crew);
        let busiest = blocks
            .iter()
            .map(|block| block.elves.end)
            .max()
            .unwrap_or(0);
        let lanes = if crew <= MAX_LANES { crew } else { busiest }.max(1);
        let height = (28.0 * lanes as f64).min(340.0);
        let x = |second: u64| WIDTH * second.min(seconds) as f64 / seconds.max(1) as f64;
        let y = |elf: u64| height * elf as f64 / lanes as f64;

        let mut shapes = format!(r#"<rect class="idle" width="{WIDTH}" height="{height}"/>"#);
        for Block {
            gift: (name, _, takes),
            start,
            elves,
        } in blocks
        {
            let (left, top) = (x(start), y(elves.start));
            let (wide, tall) = (x(start + takes) - left, y(elves.end) - top);
            let area = format!(
                r#"x="{left:.1}" y="{top:.2}" width="{wide:.1}" height="{tall:.2}" rx="4""#
            );
            shapes += &format!(
                r#"<rect class="gift {name} later" {area}/><rect class="gift {name}" data-from="{start}" {area}/>"#
            );
        }
        let houses: Vec<_> = dispatches
            .chunk_by(|a, b| a.house == b.house)
            .map(|batches| batches[0])
            .collect();
        for (i, &Dispatch { house, start, .. }) in houses.iter().enumerate() {
            let (left, right) = (
                x(start),
                x(houses.get(i + 1).map_or(seconds, |next| next.start)),
            );
            let (number, people) = (house + 1, self.map.houses()[house]);
            let names = [
                format!("house {number}: {people}"),
                format!("house {number}"),
                number.to_string(),
            ];
            let name = names
                .into_iter()
                .find(|name| name.len() as f64 * 7.0 + 4.0 < right - left)
                .unwrap_or_default();
            shapes += &format!(
                r#"<path class="fence" d="M{left:.1} -20V{height}"/><text class="axis start" x="{:.1}" y="-11">{name}</text>"#,
                left + 4.0
            );
        }
        let tick = [1, 2, 5]
            .into_iter()
            .find(|tick| seconds / tick <= 16)
            .unwrap_or(10);
        for second in (0..=seconds).step_by(tick as usize) {
            shapes += &format!(
                r#"<text class="axis" x="{:.1}" y="{}">{second}</text>"#,
                x(second),
                height + 14.0
            );
        }
        for elf in (0..lanes.min(crew))
            .filter(|_| lanes <= 20)
            .chain([0, lanes - 1].into_iter().filter(|_| lanes > 20))
        {
            shapes += &format!(
                r#"<text class="axis end" x="-8" y="{:.1}">elf {}</text>"#,
                (y(elf) + y(elf + 1)) / 2.0,
                elf + 1
            );
        }
        let places: String = (0..=seconds)
            .map(|second| format!("{:.1},0 ", x(second)))
            .collect();
        shapes += &format!(
            r#"<path class="now" data-places="{places}" d="M0 -3V{}"/>"#,
            height + 3.0
        );
        shapes += &legend(height + 40.0);

        let margin = 44.0 + 7.0 * f64::from(lanes.ilog10() + 1);
        let is_direct = answer.status == Status::Optimal && answer.stats.expanded == 0;
        let notes = [
            is_direct.then(|| "The first plan already met the lower bound, so there was nothing to search.".into()),
            (seconds < total).then(|| format!("The plan is long, so only the first {seconds} of its {total} seconds are drawn.")),
            (total > 0 && lanes < crew).then(|| format!("Of the {crew} elves, only the {busiest} who work in these seconds are drawn.")),
        ];
        let caption = |second| match dispatches.iter().find(|dispatch| dispatch.start == second) {
            Some(dispatch) => format!("{second} s: {}", describe(dispatch)),
            None if answer.answer.is_none() => "No plan".into(),
            None if second == total => format!("{second} s: all are back"),
            None => format!("{second} s"),
        };
        Picture {
            frame: [-margin, -26.0, WIDTH + margin + 14.0, height + 80.0],
            shapes,
            captions: (0..=seconds).map(caption).collect(),
            notes: notes.into_iter().flatten().collect(),
        }
    }
}

/// A plan only says how many deliveries begin, so each goes to the first elves who are free.
fn assign(dispatches: &[Dispatch], crew: u64) -> Vec<Block> {
    // Runs of elves, each with the second from which they are free.
    let mut runs = vec![(0..crew, 0)];
    let mut blocks = Vec::<Block>::new();
    for &Dispatch {
        start,
        coal,
        presents,
        ..
    } in dispatches
    {
        for (gift @ (_, team, takes), count) in
            [(COAL, u64::from(coal)), (PRESENT, u64::from(presents))]
        {
            let (errands, each) = if crew <= MAX_LANES {
                (count, team)
            } else {
                (1, count * team)
            };
            for _ in 0..errands {
                let (mut wanted, first) = (each, blocks.len());
                while let Some(i) = runs
                    .iter()
                    .position(|&(_, free)| wanted > 0 && free <= start)
                {
                    let (run, free) = runs[i].clone();
                    let elves = run.start..run.end.min(run.start + wanted);
                    wanted -= elves.end - elves.start;
                    let parts = [(elves.clone(), start + takes), (elves.end..run.end, free)];
                    runs.splice(i..=i, parts.into_iter().filter(|(run, _)| !run.is_empty()));
                    match blocks[first..].last_mut() {
                        Some(block) if block.elves.end == elves.start => {
                            block.elves.end = elves.end
                        }
                        _ => blocks.push(Block { gift, start, elves }),
                    }
                }
            }
        }
    }
    blocks
}

fn describe(
    &Dispatch {
        house,
        coal,
        presents,
        ..
    }: &Dispatch,
) -> String {
    let plural = if presents == 1 { "" } else { "s" };
    let gifts = [
        (coal, "coal".into()),
        (presents, format!("present{plural}")),
    ];
    let gifts: Vec<_> = gifts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, name): &(_, String)| format!("{count} {name}"))
        .collect();
    format!("{} to house {}", gifts.join(" and "), house + 1)
}

fn legend(y: f64) -> String {
    let key = |((name, elves, seconds), x): (Gift, f64)| {
        format!(
            r#"<g transform="translate({x} {y})"><rect class="gift {name}" y="-7" width="20" height="14" rx="4"/><text class="axis start" x="26">{name}: {elves} elves for {seconds} s</text></g>"#
        )
    };
    key((COAL, 0.0))
        + &key((PRESENT, 180.0))
        + &format!(r#"<text class="axis end" x="{WIDTH}" y="{y}">seconds</text>"#)
}
