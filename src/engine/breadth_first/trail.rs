//! What a table of ranks keeps, beyond its two bits, to find the way back to the start.

use super::layers::Spot;
use crate::problem::{Estimate, Problem, Ranking, Successors};
use crate::runtime::{Account, Halt, Limit, Watch, checks, generate};

pub(super) enum Trail {
    /// For reversible moves, two more bits a rank: 0 if not reached, else 1 plus the depth modulo 3.
    /// Neighbours differ in depth by at most one, so that tells which are nearer the start.
    Phases { phases: Vec<u8>, depth: usize },
    /// Otherwise every rank reached, layer after layer, and where each layer ends.
    Log { ranks: Vec<u64>, ends: Vec<usize> },
}

fn phase(depth: usize) -> u8 {
    (depth % 3) as u8 + 1
}

impl Trail {
    pub(super) fn new(reversible: bool) -> Self {
        if reversible {
            Self::Phases {
                phases: Vec::new(),
                depth: 0,
            }
        } else {
            Self::Log {
                ranks: Vec::new(),
                ends: Vec::new(),
            }
        }
    }

    /// Makes room for a layer of `count` states, in a table of `words` times 64 ranks.
    #[inline]
    pub(super) fn reserve(
        &mut self,
        count: usize,
        words: usize,
        account: &mut Account,
    ) -> Result<(), Limit> {
        match self {
            Self::Phases { phases, .. } if phases.is_empty() => {
                account.refill(phases, words * 16, 0)
            }
            Self::Phases { .. } => Ok(()),
            Self::Log { ranks, ends } => {
                account.reserve(ranks, count).and(account.reserve(ends, 1))
            }
        }
    }

    #[inline]
    pub(super) fn record(&mut self, layer: impl Iterator<Item = u64>) {
        match self {
            Self::Phases { phases, depth } => {
                let phase = phase(*depth);
                layer.for_each(|rank| phases[rank as usize / 4] |= phase << (rank % 4 * 2));
                *depth += 1;
            }
            Self::Log { ranks, ends } => {
                layer.for_each(|rank| ranks.push(rank));
                ends.push(ranks.len());
            }
        }
    }

    pub(super) fn path_to<P: Problem>(
        &self,
        problem: &P,
        ranking: &impl Ranking<P::State>,
        spot: &Spot<P::State>,
        watch: &Watch,
    ) -> Result<Vec<P::State>, Halt> {
        let is_alive = |state: &P::State| !matches!(problem.estimate(state), Estimate::DeadEnd);
        let mut list = Successors::<P>::new();
        let mut path = vec![spot.state.clone()];
        // How far along its layer the last state was. Its parent tends to be about as far along.
        let mut along = 0.5;
        for depth in (0..spot.depth).rev() {
            let (state, mut parent) = (&path[path.len() - 1], None);
            match self {
                Self::Phases { phases, .. } => {
                    let phase_of =
                        |rank: u64| Some(phases.get(rank as usize / 4)? >> (rank % 4 * 2) & 3);
                    parent = neighbour(problem, state, &mut list, watch, |next| {
                        phase_of(ranking.rank(next)) == Some(phase(depth)) && is_alive(next)
                    })?;
                }
                Self::Log { ranks, ends } => {
                    let layer = &ranks[depth.checked_sub(1).map_or(0, |d| ends[d])..ends[depth]];
                    for at in outward((along * layer.len() as f64) as usize, layer.len()) {
                        let candidate = ranking.unrank(layer[at]);
                        if is_alive(&candidate)
                            && neighbour(problem, &candidate, &mut list, watch, |next| {
                                next == state
                            })?
                            .is_some()
                        {
                            (parent, along) = (Some(candidate), at as f64 / layer.len() as f64);
                            break;
                        }
                    }
                }
            }
            path.push(parent.ok_or_else(|| checks::no_move(state))?);
        }
        path.reverse();
        Ok(path)
    }
}

/// The first successor of `state` that passes the `test`.
#[inline]
fn neighbour<P: Problem>(
    problem: &P,
    state: &P::State,
    list: &mut Successors<P>,
    watch: &Watch,
    test: impl Fn(&P::State) -> bool,
) -> Result<Option<P::State>, Halt> {
    watch.poll()?;
    generate(problem, state, list)?;
    let mut classes = list.drain().map(|(_, next, _)| problem.canonical(next));
    Ok(classes.find(test))
}

/// The numbers below `len`, nearest to `middle` first.
fn outward(middle: usize, len: usize) -> impl Iterator<Item = usize> {
    (0..=len)
        .flat_map(move |step| [middle + step, middle.wrapping_sub(step + 1)])
        .filter(move |&at| at < len)
}
