//! Santa's plan as a timeline, with a caption for each second in which deliveries begin.

mod roster;
mod timeline;

use statesearch::puzzles::Answer;
use statesearch::puzzles::santa::{Dispatch, Plan};

use super::picture::{Picture, Pictured};
use crate::puzzle::Santa;
use roster::{COAL, Gift, PRESENT, gifts};
use timeline::Timeline;

impl Pictured for Santa {
    const NAME: &str = "Santa's elves";
    const VALUE: &str = "seconds to deliver";
    const ONE_SEARCH: bool = false;

    fn picture(&self, answer: &Answer<Plan>) -> Picture {
        let (total, elves) = (answer.plan.seconds(), u64::from(self.elves));
        let timeline = Timeline::new(&answer.plan, elves);
        let (seconds, is_merged) = (timeline.seconds, timeline.roster.is_merged);

        let mut captions = vec![String::new(); seconds as usize + 1];
        for dispatch in &timeline.dispatches {
            captions[dispatch.start as usize] = caption(dispatch);
        }
        captions[seconds as usize] = match answer.answer {
            None => "No plan".into(),
            Some(_) if seconds < total => format!("{seconds} s: the plan goes on"),
            Some(_) => format!("{seconds} s: all are back"),
        };
        let notes = [
            (seconds < total).then(|| format!("The plan is long, so only the first {seconds} of its {total} seconds are drawn. The option --json lists all of it.")),
            (total > 0 && is_merged).then(|| format!("With {elves} elves, rows are merged: deliveries that begin together share a bar.")),
        ];
        let key = |gift: Gift| {
            let letter = (!is_merged).then(|| format!("{}: ", gift.letter));
            let (letter, name) = (letter.unwrap_or_default(), gift.name);
            format!("{letter}{name}, {} elves, {} s", gift.elves, gift.seconds)
        };
        let waiting = match is_merged {
            true => "share of elves waiting",
            false => "waiting",
        };
        Picture {
            frame: timeline.frame(),
            min_scale: 0.0,
            shapes: timeline.shapes(),
            legend: vec![
                ("var(--coal)", key(COAL)),
                ("var(--present)", key(PRESENT)),
                ("var(--waiting)", waiting.into()),
                ("var(--accent)", "now; paler is later".into()),
            ],
            captions,
            notes: notes.into_iter().flatten().collect(),
        }
    }
}

fn caption(dispatch: &Dispatch) -> String {
    let gifts: Vec<_> = gifts(dispatch)
        .map(|(gift, count)| gift.counted(count))
        .collect();
    let (start, house) = (dispatch.start, dispatch.house + 1);
    format!("{start} s: {} to house {house}", gifts.join(" and "))
}
