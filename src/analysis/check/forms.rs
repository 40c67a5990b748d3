//! The other forms of a state: its canonical form, its rank and its bytes.

use petgraph::graph::NodeIndex;

use super::checker::Checker;
use super::findings::Rule;
use crate::problem::{Encoding, Problem, Ranking};
use crate::runtime::{Direction, Halt, Watch};

impl<P: Problem> Checker<'_, P> {
    pub(super) fn check_forms(&mut self, node: NodeIndex, watch: &Watch) -> Result<(), Halt> {
        let class = self.class(node, watch)?;
        if !self.has(Rule::Canonical)
            && let Some(message) = self.canonical_fault(node, &class, watch)?
        {
            self.fault(Rule::Canonical, node, None, message);
        }
        let faults = [
            (
                Rule::Ranking,
                self.ask(watch)?
                    .ranking()
                    .and_then(|ranking| ranking_fault(&ranking, &class)),
            ),
            (
                Rule::Encoding,
                self.ask(watch)?
                    .encoding()
                    .and_then(|encoding| encoding_fault(&encoding, &class)),
            ),
        ];
        for (rule, fault) in faults {
            if let Some((message, other)) = fault
                && !self.has(rule)
            {
                self.fault(
                    rule,
                    node,
                    other.and_then(|other| self.space.find(&other)),
                    message,
                );
            }
        }
        Ok(())
    }

    fn canonical_fault(
        &self,
        node: NodeIndex,
        class: &P::State,
        watch: &Watch,
    ) -> Result<Option<String>, Halt> {
        let state = self.state(node);
        if state == class {
            return Ok(None);
        }
        if self.ask(watch)?.canonical(class.clone()) != *class {
            return Ok(Some(
                "`canonical` is not idempotent: a second call changes the state again".into(),
            ));
        }
        let sides = ["the state", "its canonical form"];
        let is_goal = self.space.is_goal(node);
        if self.ask(watch)?.is_goal(class) != is_goal {
            let (goal, other) = (sides[usize::from(!is_goal)], sides[usize::from(is_goal)]);
            return Ok(Some(format!("{goal} is a goal, but {other} is not")));
        }
        let links = [
            self.links(state, Direction::Forward, watch)?,
            self.links(class, Direction::Forward, watch)?,
        ];
        Ok([(0, 1), (1, 0)].into_iter().find_map(|(a, b)| {
            let position = self.unmatched(class, &links[a], &links[b])?;
            Some(format!(
                "move {position} of {} has no match from {}, into the same class and of the same weight",
                sides[a], sides[b]
            ))
        }))
    }
}

/// What is wrong, and the other state involved. A ranking that inverts cannot collide, so no
/// table of ranks is needed.
fn ranking_fault<S: Eq>(ranking: &impl Ranking<S>, class: &S) -> Option<(String, Option<S>)> {
    let (rank, size) = (ranking.rank(class), ranking.size());
    if rank >= size {
        return Some((
            format!("found the rank {rank}, expected one below the size {size}"),
            None,
        ));
    }
    let back = ranking.unrank(rank);
    if back == *class {
        None
    } else if ranking.rank(&back) == rank {
        Some((
            format!("its rank {rank} collides with that of the state that `unrank` gives"),
            Some(back),
        ))
    } else {
        Some((
            format!("`unrank` does not invert `rank`: its rank {rank} gives a different state"),
            None,
        ))
    }
}

fn encoding_fault<S: Eq>(encoding: &impl Encoding<S>, class: &S) -> Option<(String, Option<S>)> {
    let [bytes, again] = [0, u8::MAX].map(|filler| {
        let mut bytes = vec![filler; encoding.width()];
        encoding.encode(class, &mut bytes);
        bytes
    });
    if let Some(at) = bytes.iter().zip(&again).position(|(a, b)| a != b) {
        return Some((format!("`encode` does not set all of byte {at}"), None));
    }
    let back = encoding.decode(&bytes);
    (back != *class).then(|| {
        (
            "decoding its bytes gives a different state".into(),
            Some(back),
        )
    })
}
