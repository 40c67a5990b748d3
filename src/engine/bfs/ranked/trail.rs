//! What a table of ranks keeps, beyond its two bits, to find the way back to the start.

use crate::engine::bfs::Spot;
use crate::problem::{Estimate, Problem, Ranking, Successors};
use crate::runtime::{Budget, Error, Halt, Limit, generate};

pub(crate) enum Trail {
    /// For reversible moves, two more bits a rank: 0 if not reached, else 1 plus the depth modulo
    /// 3. Neighbours differ in depth by at most one, so that tells which are nearer the start.
    Phases(Vec<u8>),
    /// Otherwise every rank reached, layer after layer, and where each layer ends.
    Log { ranks: Vec<u64>, ends: Vec<usize> },
}

impl Default for Trail {
    fn default() -> Self {
        Self::Phases(Vec::new())
    }
}

fn phase(depth: usize) -> u8 {
    (depth % 3) as u8 + 1
}

impl Trail {
    pub(crate) fn new(reversible: bool) -> Self {
        if reversible {
            Self::default()
        } else {
            Self::Log {
                ranks: Vec::new(),
                ends: Vec::new(),
            }
        }
    }

    /// Makes room for a layer of `count` states, in a table of `words` times 64 ranks.
    #[inline]
    pub(crate) fn reserve(
        &mut self,
        count: usize,
        words: usize,
        budget: &Budget,
    ) -> Result<(), Limit> {
        match self {
            Self::Phases(phases) if phases.is_empty() => {
                budget.reserve(phases, words * 16)?;
                phases.resize(words * 16, 0);
                Ok(())
            }
            Self::Phases(_) => Ok(()),
            Self::Log { ranks, ends } => budget.reserve(ranks, count).and(budget.reserve(ends, 1)),
        }
    }

    #[inline]
    pub(crate) fn record(&mut self, depth: usize, layer: impl Iterator<Item = u64>) {
        match self {
            Self::Phases(phases) => {
                let phase = phase(depth);
                layer.for_each(|rank| phases[rank as usize / 4] |= phase << (rank % 4 * 2));
            }
            Self::Log { ranks, ends } => {
                ranks.extend(layer);
                ends.push(ranks.len());
            }
        }
    }

    pub(crate) fn path_to<P: Problem>(
        &self,
        problem: &P,
        ranking: &impl Ranking<P::State>,
        spot: &Spot<P::State>,
    ) -> Result<Vec<P::State>, Halt> {
        let mut list = Successors::<P>::new();
        let expanded = |state: &P::State| !matches!(problem.estimate(state), Estimate::DeadEnd);
        let mut path = Vec::with_capacity(spot.depth + 2);
        let mut state = spot.state.clone();
        // How far along its layer the last state was. Its parent tends to be about as far along.
        let mut along = 0.5;
        for depth in (0..spot.depth).rev() {
            let mut parent = None;
            match self {
                Self::Phases(phases) => {
                    generate(problem, &state, &mut list)?;
                    parent = list
                        .drain()
                        .map(|(_, next, _)| problem.canonical(next))
                        .find(|next| {
                            let rank = ranking.rank(next);
                            let byte = phases.get(rank as usize / 4);
                            byte.is_some_and(|byte| byte >> (rank % 4 * 2) & 3 == phase(depth))
                                && expanded(next)
                        });
                }
                Self::Log { ranks, ends } => {
                    let layer = &ranks[depth.checked_sub(1).map_or(0, |d| ends[d])..ends[depth]];
                    for at in outward((along * layer.len() as f64) as usize, layer.len()) {
                        let candidate = ranking.unrank(layer[at]);
                        if !expanded(&candidate) {
                            continue;
                        }
                        generate(problem, &candidate, &mut list)?;
                        if list
                            .drain()
                            .any(|(_, next, _)| problem.canonical(next) == state)
                        {
                            (parent, along) = (Some(candidate), at as f64 / layer.len() as f64);
                            break;
                        }
                    }
                }
            }
            path.push(std::mem::replace(
                &mut state,
                parent.ok_or_else(|| lost(depth + 1))?,
            ));
        }
        path.push(state);
        path.reverse();
        Ok(path)
    }
}

/// The numbers below `len`, nearest to `middle` first.
fn outward(middle: usize, len: usize) -> impl Iterator<Item = usize> {
    (0..=len)
        .flat_map(move |step| [middle + step, middle.wrapping_sub(step + 1)])
        .filter(move |&at| at < len)
}

fn lost(depth: usize) -> Error {
    Error::Model(format!(
        "a state at depth {depth} has no neighbour nearer the start: `reversible` or `ranking` \
         is wrong, or `successors` is not pure; `Search::check` tells which"
    ))
}
