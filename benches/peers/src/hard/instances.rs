//! The public instances, and their best known values.

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::data;

pub const INDEX: &str = "optimisation/values.tsv";

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    Tsptw,
    Knapsack,
    Tardiness,
    OpenStacks,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Instance {
    pub class: Class,
    /// The path within the folder, less `.txt`.
    pub name: String,
    pub best_known: f64,
    pub is_optimum: bool,
}

pub fn all() -> Result<Vec<Instance>> {
    let instance = |line: &str| {
        let [class, file, value, status, ..] = line.split('\t').collect::<Vec<_>>()[..] else {
            bail!("found {line:?}, expected a class, a file, a value and a status");
        };
        Ok(Instance {
            class: serde_json::from_value(class.into())?,
            name: file.trim_end_matches(".txt").into(),
            best_known: value.parse()?,
            is_optimum: status == "optimum",
        })
    };
    let instances: Result<_> = data::read(INDEX)?.lines().skip(1).map(instance).collect();
    instances.context(INDEX)
}

impl Instance {
    pub fn numbers(&self) -> Result<Vec<f64>> {
        let text = data::read(&format!("optimisation/{}.txt", self.name))?;
        let numbers: Result<_, _> = text.split_whitespace().map(str::parse).collect();
        numbers.with_context(|| self.name.clone())
    }

    /// How much worse `value` is than `other`, as a fraction of it.
    pub fn gap(&self, value: f64, other: f64) -> f64 {
        let loss = if self.class == Class::Knapsack {
            other - value
        } else {
            value - other
        };
        loss / other
    }
}
