//! A row of the first table: a workload, and each side that can do it.

use std::hint::black_box;
use std::rc::Rc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::measure::{Measurement, measure};

/// The side that the others are measured against.
pub const PEER: &str = "peer";
pub const ONE_THREAD: &str = "1 thread";
pub const TWO_THREADS: &str = "2 threads";
pub const HAND_WRITTEN: &str = "hand-written";
pub const STATERIGHT: &str = "stateright";
pub const RPID: &str = "rpid";
/// In the order of the table's columns.
pub const SIDES: [&str; 6] = [
    PEER,
    ONE_THREAD,
    TWO_THREADS,
    HAND_WRITTEN,
    STATERIGHT,
    RPID,
];

/// What a side found. All sides must agree on the value.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Answer {
    pub value: u64,
    /// How many states `statesearch` stored. Zero from a peer, or if memory does not follow them.
    pub states: u64,
}

impl From<u64> for Answer {
    fn from(value: u64) -> Self {
        Self { value, states: 0 }
    }
}

pub struct Side {
    pub name: &'static str,
    pub measure: Box<dyn Fn() -> Result<Measurement<Answer>>>,
}

#[derive(Default)]
pub struct Case {
    pub group: &'static str,
    pub search: &'static str,
    pub workload: &'static str,
    /// What the table calls the peer.
    pub peer: Option<&'static str>,
    /// The public file that the workload is read from.
    pub file: Option<&'static str>,
    /// The value, where it is known in advance.
    pub expected: Option<u64>,
    pub sides: Vec<Side>,
}

impl Case {
    /// The full stop keeps one name from being part of another.
    pub fn name(&self) -> String {
        format!("{}: {}: {}.", self.group, self.search, self.workload)
    }
}

/// A case being put together, whose sides each solve all the instances.
pub struct Builder<Z> {
    case: Case,
    /// Called only in the process that runs a side, before the clock starts.
    instances: Rc<dyn Fn() -> Result<Vec<Z>>>,
}

impl<Z: 'static> Builder<Z> {
    pub fn new(
        search: &'static str,
        workload: &'static str,
        instances: impl Fn() -> Vec<Z> + 'static,
    ) -> Self {
        Self {
            case: Case {
                search,
                workload,
                ..Case::default()
            },
            instances: Rc::new(move || Ok(instances())),
        }
    }

    pub fn from_file(
        search: &'static str,
        workload: &'static str,
        file: &'static str,
        read: impl Fn(&str) -> Result<Vec<Z>> + 'static,
    ) -> Self {
        Self {
            case: Case {
                search,
                workload,
                file: Some(file),
                ..Case::default()
            },
            instances: Rc::new(move || read(file)),
        }
    }

    pub fn side<A: Into<Answer>>(
        mut self,
        name: &'static str,
        solve: impl Fn(&Z) -> A + 'static,
    ) -> Self {
        let instances = Rc::clone(&self.instances);
        let add = |a: Answer, b: Answer| Answer {
            value: a.value.wrapping_add(b.value),
            states: a.states.max(b.states),
        };
        let measure = Box::new(move || {
            let instances = instances()?;
            measure(&mut || {
                let answers = instances.iter().map(|z| solve(black_box(z)).into());
                answers.fold(Answer::default(), add)
            })
        });
        self.case.sides.push(Side { name, measure });
        self
    }

    /// Adds `statesearch` on one thread and on two.
    pub fn threaded<A: Into<Answer>>(
        self,
        solve: impl Fn(&Z, usize) -> A + Copy + 'static,
    ) -> Self {
        let on = move |threads| move |z: &Z| solve(z, threads);
        self.side(ONE_THREAD, on(1)).side(TWO_THREADS, on(2))
    }

    pub fn peer(mut self, label: &'static str, solve: impl Fn(&Z) -> u64 + 'static) -> Self {
        self.case.peer = Some(label);
        self.side(PEER, solve)
    }

    pub fn expecting(mut self, value: u64) -> Self {
        self.case.expected = Some(value);
        self
    }

    pub fn build(self) -> Case {
        self.case
    }
}
