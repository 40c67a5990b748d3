//! Times and sizes as the tables print them.

pub fn time(seconds: f64) -> String {
    let (amount, unit) = match seconds {
        0.9995.. => (seconds, "s"),
        0.000_999_5.. => (seconds * 1e3, "ms"),
        _ => (seconds * 1e6, "µs"),
    };
    format!("{} {unit}", rounded(amount))
}

pub fn memory(bytes: u64) -> String {
    format!("{} MiB", rounded(bytes as f64 / f64::from(1 << 20)))
}

/// One decimal under 10, and none from there on.
pub fn rounded(amount: f64) -> String {
    format!("{amount:.*}", usize::from(amount < 9.95))
}
