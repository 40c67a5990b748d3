//! What a solution is worth, from the file's numbers alone. Nothing here is shared with the models.

use anyhow::{Result, ensure};

use super::instances::Class;

pub fn worth(class: Class, numbers: &[f64], moves: &[u16]) -> Result<f64> {
    let moves: Vec<usize> = moves.iter().map(|&label| label.into()).collect();
    match class {
        Class::Tsptw => tour(numbers, &moves),
        Class::Knapsack => packing(numbers, &moves),
        Class::Tardiness => schedule(numbers, &moves),
        Class::OpenStacks => stacks(numbers, &moves),
    }
}

fn ensure_each_once(order: &[usize], count: usize) -> Result<()> {
    let mut sorted = order.to_vec();
    sorted.sort_unstable();
    ensure!(
        sorted.into_iter().eq(0..count),
        "found {order:?}, expected each of 0..{count} once"
    );
    Ok(())
}

/// The moves are the nodes entered.
fn tour(numbers: &[f64], nodes: &[usize]) -> Result<f64> {
    let count = numbers[0] as usize;
    let (travel, windows) = numbers[1..].split_at(count * count);
    ensure_each_once(nodes, count)?;
    ensure!(nodes.last() == Some(&0), "the tour does not end at node 0");
    let (mut from, mut clock, mut total) = (0, 0.0, 0.0);
    for &to in nodes {
        let leg = travel[from * count + to];
        clock = windows[2 * to].max(clock + leg);
        ensure!(
            clock <= windows[2 * to + 1] + 1e-7,
            "node {to} is reached late, at {clock}"
        );
        (from, total) = (to, total + leg);
    }
    Ok(total)
}

/// A move is twice an item's number, plus one if the item is taken.
fn packing(numbers: &[f64], choices: &[usize]) -> Result<f64> {
    let items: Vec<usize> = choices.iter().map(|choice| choice / 2).collect();
    ensure_each_once(&items, numbers[0] as usize)?;
    let taken = choices.iter().filter(|&choice| choice % 2 == 1);
    let sum = |column: usize| -> f64 {
        taken
            .clone()
            .map(|choice| numbers[2 + choice / 2 * 2 + column])
            .sum()
    };
    ensure!(
        sum(1) <= numbers[1],
        "the items weigh {}, over {}",
        sum(1),
        numbers[1]
    );
    Ok(sum(0))
}

/// The moves are the jobs, first to last.
fn schedule(numbers: &[f64], jobs: &[usize]) -> Result<f64> {
    let count = numbers.len() / 3;
    ensure_each_once(jobs, count)?;
    let (mut clock, mut total) = (0.0, 0.0);
    for &job in jobs {
        clock += numbers[job];
        total += numbers[count + job] * (clock - numbers[2 * count + job]).max(0.0);
    }
    Ok(total)
}

/// The moves are customers. All that one still lacks is made, and then that stack is cleared.
fn stacks(numbers: &[f64], customers: &[usize]) -> Result<f64> {
    let count = numbers[1] as usize;
    ensure_each_once(customers, count)?;
    let mut unmade: Vec<&[f64]> = numbers[2..].chunks(count).collect();
    let (mut occupied, mut peak) = (vec![false; count], 0);
    for &customer in customers {
        for product in unmade.extract_if(.., |product| product[customer] == 1.0) {
            for (stack, &ordered) in occupied.iter_mut().zip(product) {
                *stack |= ordered == 1.0;
            }
        }
        peak = peak.max(occupied.iter().filter(|&&stack| stack).count());
        occupied[customer] = false;
    }
    Ok(peak as f64)
}
