//! Times the solvers of games beside `minimax` and plain loops, on one thread. Linux only.
//!
//! Arguments pick the rows whose names contain one of them. The peer for Pig takes minutes.

#[path = "../../../../../src/tests/games/chess.rs"]
mod chess;
mod connect_four;
#[path = "../../data.rs"]
mod data;
#[path = "../../measure.rs"]
mod measure;
#[path = "../../../../../examples/pig/model.rs"]
mod pig;
mod tables;

use anyhow::{Result, ensure};

use connect_four::{endings, winner};
use measure::{Measurement, in_child, measure};

/// Prepares a side of a row, and returns the work to time. That returns the answer.
type Side = fn() -> Result<Box<dyn FnMut() -> f64>>;

/// The name, the peer, the answer, and our side and the peer's.
const ROWS: [(&str, &str, f64, [Side; 2]); 7] = [
    ("connect-four-6x4", "minimax", -1.0, winner::<6, 4, true>()),
    ("connect-four-7x4", "minimax", 0.0, winner::<7, 4, true>()),
    ("connect-four-6x5", "minimax", 0.0, winner::<6, 5, true>()),
    (
        "connect-four-6x4-all-moves",
        "minimax",
        -1.0,
        winner::<6, 4, false>(),
    ),
    ("connect-four-endings", "minimax", 100.0, endings()),
    ("king-and-rook", "a plain loop", 376_869.0, tables::CHESS),
    ("pig", "a plain loop", 0.530592725, tables::PIG),
];

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, row, side] = &args[..]
        && flag == "--side"
    {
        let mut work = ROWS[row.parse::<usize>()?].3[side.parse::<usize>()?]()?;
        println!("{}", serde_json::to_string(&measure(&mut work)?)?);
        return Ok(());
    }
    println!("| Work | Peer | Time | Peer's time | Speed | Memory | Peer's memory |");
    println!("| --- | --- | ---: | ---: | ---: | ---: | ---: |");
    for (row, (name, peer, answer, _)) in ROWS.into_iter().enumerate() {
        let is_picked = args.is_empty() || args.iter().any(|word| name.contains(word));
        if !is_picked || name.ends_with("endings") && !data::is_present(connect_four::ENDINGS, name)
        {
            continue;
        }
        // The sides take turns for up to five rounds, and each one's quickest counts.
        let (mut runs, mut spent) = ([vec![], vec![]], 0.0);
        while runs[0].len() < 5 && spent < 5.0 {
            for (side, runs) in runs.iter_mut().enumerate() {
                let run: Measurement<f64> =
                    in_child(&["--side", &row.to_string(), &side.to_string()])?;
                ensure!(
                    (run.answer - answer).abs() < 1.5e-9,
                    "{name}: side {side} found {}",
                    run.answer
                );
                spent += run.seconds;
                runs.push(run);
                runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            }
        }
        let [ours, theirs] = runs.map(|runs| runs[0]);
        let [a, b] = [ours, theirs].map(|run| run.seconds * 1e3);
        let [c, d] = [ours, theirs].map(|run| run.bytes as f64 / f64::from(1 << 20));
        println!(
            "| {name} | {peer} | {a:.1} ms | {b:.1} ms | {:.2} | {c:.0} MiB | {d:.0} MiB |",
            b / a
        );
    }
    Ok(())
}
