//! Which elves run each errand. A plan only says how many deliveries begin.

use std::ops::Range;

use statesearch::puzzles::santa::Dispatch;

/// In a larger crew, the deliveries that begin together share one block.
pub const MAX_LANES: u64 = 64;

/// A kind of delivery: its name, the elves and the seconds that it takes.
pub type Gift = (&'static str, u64, u64);
pub const COAL: Gift = ("coal", 3, 5);
pub const PRESENT: Gift = ("present", 2, 4);

/// Neighbouring elves on one errand.
pub struct Block {
    pub gift: Gift,
    pub start: u64,
    pub elves: Range<u64>,
}

pub struct Roster {
    crew: u64,
    /// Runs of elves, each with the second from which they are free.
    runs: Vec<(Range<u64>, u64)>,
    pub blocks: Vec<Block>,
}

impl Roster {
    pub fn new(crew: u64) -> Self {
        Roster {
            crew,
            runs: vec![(0..crew, 0)],
            blocks: Vec::new(),
        }
    }

    /// Gives each delivery to the first elves who are free.
    pub fn assign(&mut self, dispatch: &Dispatch) {
        let start = dispatch.start;
        // Unless idle neighbours are joined again, a long plan splinters a large crew.
        self.runs.dedup_by(|next, run| {
            let are_idle = next.1.max(run.1) <= start;
            if are_idle {
                run.0.end = next.0.end;
            }
            are_idle
        });
        for (gift @ (_, team, _), count) in [(COAL, dispatch.coal), (PRESENT, dispatch.presents)] {
            if self.crew <= MAX_LANES {
                (0..count).for_each(|_| self.send(gift, start, team));
            } else {
                self.send(gift, start, u64::from(count) * team);
            }
        }
    }

    fn send(&mut self, gift @ (_, _, takes): Gift, start: u64, mut wanted: u64) {
        while wanted > 0
            && let Some(i) = self.runs.iter().position(|&(_, free)| free <= start)
        {
            let (run, free) = self.runs[i].clone();
            let elves = run.start..run.end.min(run.start + wanted);
            wanted -= elves.end - elves.start;
            let parts = [(elves.clone(), start + takes), (elves.end..run.end, free)];
            let parts = parts.into_iter().filter(|(run, _)| !run.is_empty());
            self.runs.splice(i..=i, parts);
            self.blocks.push(Block { gift, start, elves });
        }
    }
}
