//! The rules once more, sharing no code or idea with the solver.

use std::collections::HashMap;

use statesearch::puzzles::santa::{Dispatch, House};

/// The second at which a plan ends, or the rule that it breaks.
pub fn replay(
    houses: &[House],
    elves: u32,
    plan: impl Iterator<Item = Dispatch>,
) -> Result<u64, String> {
    let mut served = vec![House::new(0, 0); houses.len()];
    // When each group that is out comes back, and its size.
    let mut out: Vec<(u64, u64)> = Vec::new();
    let mut previous: Option<Dispatch> = None;
    let mut end = 0;
    for next in plan {
        if let Some(previous) = previous {
            if next.house < previous.house || next.start <= previous.start {
                return Err(format!("{next:?} is out of order"));
            }
            if next.house > previous.house && next.start < end {
                return Err(format!("{next:?} begins before every elf is back"));
            }
        }
        if next.coal == 0 && next.presents == 0 {
            return Err(format!("{next:?} begins nothing"));
        }
        out.retain(|&(back, _)| back > next.start);
        for (deliveries, size, seconds) in [(next.coal, 3, 5), (next.presents, 2, 4)] {
            if deliveries > 0 {
                out.push((next.start + seconds, size * u64::from(deliveries)));
                end = end.max(next.start + seconds);
            }
        }
        if out.iter().map(|&(_, size)| size).sum::<u64>() > elves.into() {
            return Err(format!("{next:?} needs more elves than are free"));
        }
        served[next.house].naughty += next.coal;
        served[next.house].nice += next.presents;
        previous = Some(next);
    }
    match served
        .iter()
        .zip(houses)
        .find(|(got, wanted)| got != wanted)
    {
        Some((got, wanted)) => Err(format!("house {wanted} got {got}")),
        None => Ok(end),
    }
}

/// Every schedule there is, with nothing pruned: `table[t][c]` is the most
/// presents that `elves` can deliver in `t` seconds beside exactly `c` coals.
pub fn brute_force(elves: u32, seconds: usize) -> Vec<Vec<u32>> {
    // For the elves due back in 1, 2, 3 and 4 seconds, a row of that table.
    let mut rows: HashMap<[u32; 4], Vec<Option<u32>>> = HashMap::from([([0; 4], vec![Some(0)])]);
    let mut table = vec![vec![0]];
    for _ in 0..seconds {
        let mut next_rows: HashMap<_, Vec<_>> = HashMap::new();
        for (due, row) in &rows {
            let free = elves - due.iter().sum::<u32>();
            for coal in 0..=free / 3 {
                for presents in 0..=(free - 3 * coal) / 2 {
                    let due = [due[1], due[2], due[3] + 2 * presents, 3 * coal];
                    let next_row = next_rows.entry(due).or_default();
                    next_row.resize(next_row.len().max(row.len() + coal as usize), None);
                    for (best, before) in next_row[coal as usize..].iter_mut().zip(row) {
                        *best = (*best).max(before.map(|before| before + presents));
                    }
                }
            }
        }
        rows = next_rows;
        table.push(rows[&[0; 4]].iter().map(|best| best.unwrap()).collect());
    }
    table
}

/// The least time for a house, if it is within the table.
pub fn least_seconds(table: &[Vec<u32>], coal: u32, presents: u32) -> Option<u64> {
    let enough = |row: &Vec<u32>| row.get(coal as usize).is_some_and(|&most| most >= presents);
    table.iter().position(enough).map(|seconds| seconds as u64)
}
