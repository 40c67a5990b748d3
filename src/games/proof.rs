//! Proves the values of a loop with chance or gains, by bounds from both sides.
//!
//! Suppose that one step of the Bellman equations makes each number of a list strictly smaller. Then
//! Min can hold Max to those numbers, and endless play would cost Max without end: the list is an upper
//! bound, however it was found. The same goes for a lower bound and Max, whose moves it also gives.
//!
//! Such lists are the values of the game with a little slack added to every gain, or taken from it.
//! They are kept as offsets from a first estimate. That doubles the digits, so the slack can be small
//! enough for a loop that takes 10^18 steps to end.

use super::bounds::{Bounds, overflows, rounding};
use super::elimination::iterate_policies;
use super::equations::Equations;
use super::game::{Mover, Score};
use super::graph::Graph;
use super::meter::Meter;
use crate::runtime::{Error, Halt, Limit};

/// Solves the equations with these gains, in place and roughly to this tolerance.
type Method<'m> = &'m mut dyn FnMut(&[f64], &mut [f64], f64, &mut Meter) -> Result<(), Halt>;

struct Proof<'g, V> {
    equations: &'g Equations<'g, V>,
    gains: Vec<f64>,
    /// The bounds from below and from above, as offsets.
    offsets: [Vec<f64>; 2],
    choices: Vec<u32>,
    /// The gains measured from the estimate, and then from a bound.
    scratch: [Vec<f64>; 2],
}

/// Fills in the values, errors and choices of a graph that has no end component, or is
/// [`Halt::Unsuited`].
pub(super) fn prove<V: Score>(graph: &mut Graph<V>, meter: &mut Meter) -> Result<(), Halt> {
    let (nodes, edges) = (graph.len(), graph.targets.len());
    let mut account = meter.account.open();
    account.charge((3 * edges + 5 * nodes) as u64 * 8)?;
    let equations = Equations::new(graph, &mut account)?;
    let mut proof = Proof {
        equations: &equations,
        gains: (0..edges).map(|edge| graph.gain(edge).to_f64()).collect(),
        offsets: [vec![0.0; nodes], vec![0.0; nodes]],
        choices: graph.choices.clone(),
        scratch: [vec![0.0; edges], vec![0.0; edges]],
    };
    let mut estimate: Vec<f64> = graph.values.iter().map(|value| value.to_f64()).collect();

    // Either method can be far quicker than the other, so they take turns, with ever more effort.
    let mut sweeps = 128usize;
    loop {
        let mut by_values = |gains: &[f64], values: &mut [f64], tolerance, meter: &mut Meter| {
            equations.iterate(gains, values, tolerance, sweeps, meter)
        };
        match proof.attempt(&mut estimate, &[1e-17], &mut by_values, meter) {
            Err(Halt::Pause | Halt::Unsuited) => {}
            result => break result?,
        }
        // An entry of an elimination costs about as much as 32 edges of a sweep.
        let mut budget = (sweeps / 32).saturating_mul(edges + 400);
        let mut trial = estimate.clone();
        // Values that still favour endless play after so long are likely to be infinite.
        let may_repair = sweeps < (1 << 13).max((1 << 28) / edges);
        let mut by_policies = |gains: &[f64], values: &mut [f64], _, meter: &mut Meter| {
            iterate_policies(&equations, gains, values, &mut budget, may_repair, meter)
        };
        let slacks = [1e-28, 1e-25, 1e-22, 1e-19, 1e-16, 1e-13];
        match proof.attempt(&mut trial, &slacks, &mut by_policies, meter) {
            Ok(()) => break estimate = trial,
            Err(Halt::Pause) => {}
            // Value iteration may yet get there, or find a better policy to begin with.
            Err(Halt::Unsuited) if sweeps < (16 * nodes).min((1 << 27) / edges) => {}
            Err(Halt::Limit(Limit::Memory)) if sweeps < 1 << 16 => {}
            Err(halt) => return Err(halt),
        }
        sweeps = sweeps.saturating_mul(4);
    }

    let Proof {
        offsets: [below, above],
        choices,
        ..
    } = proof;
    graph.choices = choices;
    for node in (0..nodes).filter(|&node| graph.movers[node] != Mover::Nobody) {
        // An offset that is only slack would turn a plain 0 into 1e-20.
        let offset = Some(below[node].midpoint(above[node]))
            .filter(|offset| offset.abs() > 1e-17)
            .unwrap_or(0.0);
        let value = estimate[node] + offset;
        let error = (above[node] - offset).max(offset - below[node])
            + rounding(estimate[node], offset).abs();
        (graph.values[node], graph.errors[node]) = if V::FLOAT {
            (V::from_f64(value), error)
        } else if overflows::<V>(Bounds::of(value.round())) {
            return Err(Error::Overflow.into());
        } else if error < 0.5 {
            (V::from_f64(value.round()), 0.0)
        } else {
            return Err(Halt::Unsuited);
        };
    }
    Ok(())
}

impl<V: Score> Proof<'_, V> {
    /// Improves `estimate`, and bounds it with the first of `slacks` that the arithmetic can bear.
    fn attempt(
        &mut self,
        estimate: &mut [f64],
        slacks: &[f64],
        solve: Method,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        solve(&self.gains, estimate, 1e-17, meter)?;
        for &slack in slacks {
            if self.bound(Mover::Max, estimate, slack, solve, meter)?
                && self.bound(Mover::Min, estimate, slack, solve, meter)?
            {
                return Ok(());
            }
        }
        Err(Halt::Unsuited)
    }

    /// Finds what `player` can be sure of, and the moves for it. Returns whether that is proved.
    fn bound(
        &mut self,
        player: Mover,
        estimate: &[f64],
        slack: f64,
        solve: Method,
        meter: &mut Meter,
    ) -> Result<bool, Halt> {
        let (equations, graph) = (self.equations, self.equations.graph);
        let side = if player == Mover::Max { -1.0 } else { 1.0 };
        let offsets = &mut self.offsets[usize::from(player == Mover::Min)];
        for (node, offset) in offsets.iter_mut().enumerate() {
            let converted = Bounds::of(graph.values[node]);
            *offset = side * (graph.errors[node] + (converted.high - converted.low));
        }
        let slack_at = |node: usize| slack * estimate[node].abs().max(1.0);
        let [gains, steps] = &mut self.scratch;
        equations.rebase(&self.gains, estimate, side, slack_at, gains);
        solve(gains, offsets, slack / 2.0, meter)?;
        equations.rebase(gains, offsets, side, |_| 0.0, steps);
        for node in (0..graph.len()).filter(|&node| graph.movers[node] != Mover::Nobody) {
            let best = equations.best(node, |edge| steps[edge]);
            // The gains include the slack. A NaN fails the test.
            let holds = side * steps[best] < 0.9 * slack_at(node)
                && estimate[node].is_finite()
                && offsets[node].is_finite();
            if !holds {
                return Ok(false);
            }
            if graph.movers[node] != player.opponent() {
                self.choices[node] = graph.targets[best];
            }
        }
        Ok(true)
    }
}
