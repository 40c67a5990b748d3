//! Measurements and long lists as people read them.

use std::time::Duration;

/// `1,234,567`.
pub(super) fn count(number: impl ToString) -> String {
    let digits = number.to_string();
    let groups = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// `1.2 ms`.
pub(super) fn time(time: Duration) -> String {
    scaled(time.as_secs_f64() * 1e6, 1000.0, &["µs", "ms", "s"])
}

/// `1.2 MiB`.
pub(super) fn bytes(bytes: u64) -> String {
    scaled(bytes as f64, 1024.0, &["B", "KiB", "MiB", "GiB", "TiB"])
}

fn scaled(mut amount: f64, step: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while amount >= step && unit + 1 < units.len() {
        (amount, unit) = (amount / step, unit + 1);
    }
    format!("{amount:.*} {}", usize::from(unit > 0), units[unit])
}

/// The items between separators, with the middle of a long list left out.
pub(super) fn abridged(items: &[impl ToString], separator: &str) -> String {
    const SHOWN: usize = 30;
    let joined = |items: &[_]| {
        items
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(separator)
    };
    if items.len() <= 3 * SHOWN {
        return joined(items);
    }
    let gap = format!("... {} more ...", items.len() - 2 * SHOWN);
    [
        joined(&items[..SHOWN]),
        gap,
        joined(&items[items.len() - SHOWN..]),
    ]
    .join(separator)
}

/// `1 move`, `2 moves`.
pub(super) fn moves(number: impl ToString) -> String {
    let number = count(number);
    format!("{number} move{}", if number == "1" { "" } else { "s" })
}
