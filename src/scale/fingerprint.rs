//! A sample of a problem's rules, by which to tell that they have changed.
//!
//! The walk is a depth-first search that takes many states at a step at first, and ever fewer. So
//! it covers a small space whole, and goes hundreds of moves into a large one. Hashes choose its
//! way, so the order of the successors does not. A state of step `n` is at most `n` moves deep, so a
//! depth limit only cuts the fingerprint short.
//!
//! Saved searches depend on every detail here, as `docs/format.md` has them.

use std::collections::{BTreeMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::codec::{encode, encoding};
use super::identity::digest_of_set;
use super::record::mix;
use crate::engine::Expander;
use crate::problem::{Encoding, Problem};
use crate::runtime::{CancelToken, Context, Halt, Limit};

/// The states that the first step expands.
const WIDEST: usize = 64;
const MOST_STATES: usize = 1024;
/// Fewer states are sampled if they are large, or have very many successors.
const MOST_BYTES: usize = 1 << 20;
const MOST_SUCCESSORS: usize = 1 << 18;

/// The states that the walk may still expand, by the step that found them and then by their hash. The
/// last is the top.
type Stack = BTreeMap<(usize, u64), Vec<u8>>;

/// The fingerprint of a search of at most `depth` moves.
pub(super) fn fingerprint<P: Problem>(
    problem: &P,
    starts: &[P::State],
    seeks_goal: bool,
    depth: u32,
    cx: &Context,
) -> Result<Vec<u64>, Limit> {
    // The walk keeps the limits, but is not counted and does not pause.
    let (mut steps, cx) = (Vec::new(), &mut cx.fork(&CancelToken::new()));
    let walk = || -> Result<(), Halt> {
        let encoding = encoding(problem)?;
        let mut bytes = vec![0; encoding.width()];
        let most = (MOST_BYTES / bytes.len()).clamp(1, MOST_STATES);
        let (mut stack, mut expanded) = (Stack::new(), HashSet::new());
        let mut push = |stack: &mut Stack, expanded: &HashSet<u64>, step, state: &P::State| {
            let hash = encode(&encoding, state, &mut bytes)?;
            if !expanded.contains(&hash) {
                stack.insert((step, hash), bytes.clone());
            }
            if stack.len() > most {
                stack.pop_first();
            }
            Ok::<_, Halt>(hash)
        };
        for start in starts {
            cx.watch.poll()?;
            push(&mut stack, &expanded, 0, start)?;
        }
        let (mut expander, mut successors) = (Expander::new(problem), 0);
        for step in 1..=depth as usize {
            let count = (WIDEST / step).max(1).min(most - expanded.len());
            let top = std::iter::from_fn(|| stack.pop_last());
            let fresh = top.filter(|&((_, hash), _)| expanded.insert(hash));
            let (states, mut moves) = (Vec::from_iter(fresh.take(count)), Vec::new());
            if states.is_empty() {
                break;
            }
            for ((_, parent), state) in states {
                successors += expander.list(&encoding.decode(&state), cx)?;
                if successors > MOST_SUCCESSORS {
                    return Ok(());
                }
                expander.each(cx, |_, next, _, _| {
                    let hash = push(&mut stack, &expanded, step, &next)?;
                    let is_goal = seeks_goal && problem.is_goal(&next);
                    moves.push(mix(mix(parent, is_goal.into()), hash));
                    Ok(())
                })?;
            }
            steps.push(digest_of_set(&mut moves, &cx.watch)?);
        }
        Ok(())
    };
    // The search itself may never reach a state at which the problem fails or panics.
    match catch_unwind(AssertUnwindSafe(walk)) {
        Ok(Err(Halt::Limit(limit))) => Err(limit),
        _ => Ok(steps),
    }
}
