//! The elves' timeline: seconds run to the right, and the crew from top to bottom.

mod roster;

use statesearch::puzzles::Answer;
use statesearch::puzzles::santa::{Dispatch, House, Plan};

use super::{Picture, Pictured};
use crate::puzzle::Santa;
use roster::{Block, COAL, Gift, MAX_LANES, PRESENT, Roster};

/// A plan within both is drawn whole, in a page of a few megabytes.
const MAX_SECONDS: u64 = 20_000;
const MAX_BLOCKS: usize = 30_000;
/// Of a longer plan, only this many seconds are drawn.
const PREVIEW: u64 = 1200;
/// The room above the lanes, for the legend, the houses and the seconds.
const HEAD: f64 = 62.0;

impl Pictured for Santa {
    const NAME: &str = "Santa's elves";
    const VALUE: &str = "seconds to deliver";
    const ONE_SEARCH: bool = false;

    fn picture(&self, answer: &Answer<Plan>) -> Picture {
        let (total, crew) = (answer.plan.seconds(), u64::from(self.elves));
        let timeline = Timeline::new(&answer.plan, crew);
        let Timeline { seconds, lanes, .. } = timeline;

        let mut captions = vec![String::new(); seconds as usize + 1];
        for dispatch in &timeline.dispatches {
            captions[dispatch.start as usize] =
                format!("{} s: {}", dispatch.start, describe(dispatch));
        }
        captions[seconds as usize] = match answer.answer {
            None => "No plan".into(),
            Some(_) if seconds < total => format!("{seconds} s: the plan goes on"),
            Some(_) => format!("{seconds} s: all are back"),
        };
        let notes = [
            (seconds < total).then(|| format!("The plan is long, so only the first {seconds} of its {total} seconds are drawn. The option --json lists all of it.")),
            (total > 0 && lanes < crew).then(|| format!("Of the {crew} elves, only the {lanes} who work in these seconds are drawn.")),
        ];
        let margin = 44.0 + 8.0 * f64::from(lanes.ilog10() + 1);
        Picture {
            frame: [
                -margin,
                -HEAD,
                margin + timeline.width + 20.0,
                HEAD + timeline.height + 10.0,
            ],
            min_scale: 0.0,
            shapes: timeline.work()
                + &timeline.head(self.map.houses())
                + &timeline.names(crew, margin),
            captions,
            notes: notes.into_iter().flatten().collect(),
        }
    }
}

/// The part of a plan that is drawn, and its size.
struct Timeline {
    dispatches: Vec<Dispatch>,
    blocks: Vec<Block>,
    seconds: u64,
    lanes: u64,
    width: f64,
    height: f64,
}

impl Timeline {
    fn new(plan: &Plan, crew: u64) -> Self {
        let mut seconds = Some(plan.seconds())
            .filter(|&total| total <= MAX_SECONDS)
            .unwrap_or(PREVIEW);
        let (mut roster, mut dispatches) = (Roster::new(crew), Vec::new());
        for dispatch in plan.dispatches() {
            if dispatch.start >= seconds || roster.blocks.len() > MAX_BLOCKS {
                seconds = seconds.min(dispatch.start);
                break;
            }
            roster.assign(&dispatch);
            dispatches.push(dispatch);
        }
        let busiest = roster.blocks.iter().map(|block| block.elves.end).max();
        let lanes = busiest.filter(|_| crew > MAX_LANES);
        let lanes = lanes.unwrap_or(crew.clamp(1, MAX_LANES));
        let lane = (340.0 / lanes as f64).clamp(16.0, 28.0);
        Timeline {
            dispatches,
            blocks: roster.blocks,
            seconds,
            lanes,
            width: (12.0 * seconds as f64).max(660.0),
            height: if lanes <= MAX_LANES {
                lane * lanes as f64
            } else {
                400.0
            },
        }
    }

    fn x(&self, second: u64) -> f64 {
        self.width * second.min(self.seconds) as f64 / self.seconds.max(1) as f64
    }

    fn y(&self, elf: u64) -> f64 {
        self.height * elf as f64 / self.lanes as f64
    }

    /// The first dispatch to each house.
    fn arrivals(&self) -> impl Iterator<Item = &Dispatch> {
        let houses = self.dispatches.chunk_by(|a, b| a.house == b.house);
        houses.map(|dispatches| &dispatches[0])
    }

    /// Each errand in a pale colour, and over it in full from its start.
    fn work(&self) -> String {
        let Timeline { width, height, .. } = self;
        let mut shapes = format!(r#"<rect class="idle" width="{width}" height="{height:.1}"/>"#);
        for Block { gift, start, elves } in &self.blocks {
            let (name, _, takes) = gift;
            let (left, top) = (self.x(*start), self.y(elves.start));
            let (wide, tall) = (self.x(start + takes) - left, self.y(elves.end) - top);
            let area = format!(
                r#"x="{left:.1}" y="{top:.2}" width="{wide:.1}" height="{tall:.2}" rx="4""#
            );
            shapes += &format!(
                r#"<rect class="gift {name} later" {area}/><rect class="gift {name}" data-from="{start}" {area}/>"#
            );
        }
        let fences: String = self
            .arrivals()
            .map(|first| format!("M{:.1} 0v{height:.1}", self.x(first.start)))
            .collect();
        let places: String = (0..=self.seconds)
            .map(|second| format!("{:.1},0 ", self.x(second)))
            .collect();
        shapes
            + &format!(
                r#"<path class="fence" d="{fences}"/><path class="now" data-places="{places}" d="M0 0V{:.1}"/>"#,
                height + 3.0
            )
    }

    /// The houses and the seconds, which stay in view above the lanes.
    fn head(&self, houses: &[House]) -> String {
        let mut shapes = format!(
            r#"<rect class="blind" y="-{HEAD}" width="{}" height="{HEAD}"/>"#,
            self.width + 20.0
        );
        let ends = self.arrivals().skip(1).map(|next| next.start);
        for (first, end) in self.arrivals().zip(ends.chain([self.seconds])) {
            let (left, number) = (self.x(first.start), first.house + 1);
            let names = [
                format!("house {number}: {}", houses[first.house]),
                format!("house {number}"),
                number.to_string(),
            ];
            let fits = |name: &String| name.len() as f64 * 7.0 + 4.0 < self.x(end) - left;
            shapes += &format!(
                r#"<path class="fence" d="M{left:.1} -38v18"/><text class="axis start" x="{:.1}" y="-29">{}</text>"#,
                left + 4.0,
                names.into_iter().find(fits).unwrap_or_default()
            );
        }
        let is_roomy = |&tick: &u64| self.x(tick) >= 36.0;
        let tick = [1, 2, 5]
            .into_iter()
            .find(is_roomy)
            .filter(|_| self.seconds < 1000);
        for second in (0..=self.seconds).step_by(tick.unwrap_or(10) as usize) {
            let x = self.x(second);
            let (class, unit) = if second == 0 {
                (" start", " s")
            } else {
                ("", "")
            };
            shapes +=
                &format!(r#"<text class="axis{class}" x="{x:.1}" y="-9">{second}{unit}</text>"#);
        }
        format!(r#"<g data-pinned="top">{shapes}</g>"#)
    }

    /// The elves' names and the legend, which stay in view at the left.
    fn names(&self, crew: u64, margin: f64) -> String {
        let blind = |top: f64, height: f64| {
            format!(
                r#"<rect class="blind" x="-{margin}" y="{top}" width="{}" height="{height:.1}"/>"#,
                margin - 2.0
            )
        };
        let mut shapes = blind(0.0, self.height + 10.0);
        // Lanes that are thinner than a name are named as on an axis.
        let named = if self.lanes <= MAX_LANES {
            self.lanes
        } else {
            11
        };
        for i in 0..named.min(crew) {
            let elf = i * (self.lanes - 1) / (named - 1).max(1);
            let y = ((self.y(elf) + self.y(elf + 1)) / 2.0).max(7.0);
            shapes += &format!(
                r#"<text class="axis end" x="-8" y="{y:.1}">elf {}</text>"#,
                elf + 1
            );
        }
        let corner = blind(-HEAD, HEAD) + &key(COAL, -margin) + &key(PRESENT, 160.0 - margin);
        format!(r#"<g data-pinned="left">{shapes}<g data-pinned="top">{corner}</g></g>"#)
    }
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

fn key((name, elves, seconds): Gift, x: f64) -> String {
    format!(
        r#"<g transform="translate({x} -51)"><rect class="gift {name}" y="-7" width="20" height="14" rx="4"/><text class="axis start" x="26">{name}: {elves} elves, {seconds} s</text></g>"#
    )
}
