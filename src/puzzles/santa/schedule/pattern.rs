//! Two regular ways to keep elves busy, which waste next to nothing.

use super::booking::Booking;
use crate::puzzles::santa::house::Gift;

/// Five rounds of presents last as long as four rounds of coal.
pub(super) const BLOCK_SECONDS: u64 = 20;

/// A rectangle of elves and time, cut into equal parts that each get a *share*
/// of the coal and fill what is left with presents.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pattern {
    /// Teams that work side by side from second 0. Each delivers its share of
    /// *rounds* of coal, then presents until time is up. A team of six is never
    /// idle in between: it is two trios, then three pairs.
    Teams { count: u64, size: u64, seconds: u64 },
    /// Blocks of 20 seconds, one after another. In each, its share of *trios*
    /// delivers coal throughout, and the other elves deliver presents.
    Blocks { count: u64, elves: u64, start: u64 },
}

impl Pattern {
    /// The coal that one unit of share delivers.
    pub fn coal_per_share(self) -> u64 {
        match self {
            Pattern::Teams { size, .. } => size / 3,
            Pattern::Blocks { .. } => 4,
        }
    }

    /// The sum of the shares when every part delivers all the coal it can.
    pub fn max_shares(self) -> u64 {
        match self {
            Pattern::Teams { count, seconds, .. } => count * (seconds / 5),
            Pattern::Blocks { count, elves, .. } => count * (elves / 3),
        }
    }

    /// Books the pattern with shares that add up to `shares`.
    pub fn book(self, shares: u64, booking: &mut Booking) {
        match self {
            Pattern::Teams {
                count,
                size,
                seconds,
            } => {
                // After `seconds % 4` rounds of coal, or 4, 8, .. more, the
                // presents end exactly on time.
                for (teams, rounds) in share_out(shares, count, seconds / 5, seconds, 4) {
                    let switch = 5 * rounds;
                    let present_rounds = (seconds - switch) / 4;
                    booking.book(Gift::Coal, 0, teams * (size / 3), rounds);
                    booking.book(Gift::Present, switch, teams * (size / 2), present_rounds);
                }
            }
            Pattern::Blocks {
                count,
                elves,
                mut start,
            } => {
                // With `elves % 2` trios, or 2, 4, .. more, the rest pair up.
                for (blocks, trios) in share_out(shares, count, elves / 3, elves, 2) {
                    booking.book(Gift::Coal, start, trios, 4 * blocks);
                    booking.book(Gift::Present, start, (elves - 3 * trios) / 2, 5 * blocks);
                    start += blocks * BLOCK_SECONDS;
                }
            }
        }
    }
}

/// Shares `total` among `parts`, at most `max` each, as `(parts, share)` pairs.
///
/// Shares that equal `good` modulo `step` waste nothing. All parts but one get
/// the good share just below the average or the one just above it, so the waste
/// does not grow with the number of parts. 0 and `max` stand in at the ends.
fn share_out(total: u64, parts: u64, max: u64, good: u64, step: u64) -> [(u64, u64); 3] {
    let Some(average) = total.checked_div(parts).filter(|&average| average < max) else {
        return [(parts, max), (0, 0), (0, 0)];
    };
    let past_good = (average + step - good % step) % step;
    let low = average.saturating_sub(past_good);
    let high = (average + step - past_good).min(max);
    let extra = total - parts * low;
    let (high_parts, rest) = (extra / (high - low), extra % (high - low));
    [
        (high_parts, high),
        (1, low + rest),
        (parts - high_parts - 1, low),
    ]
}

#[cfg(test)]
mod tests {
    use super::share_out;

    #[test]
    fn shares_add_up_and_stay_within_the_maximum() {
        for (parts, max, good) in (0..500).map(|i| (i % 5, i / 5 % 25, i / 125)) {
            for total in 0..=parts * max {
                let shares = share_out(total, parts, max, good, 4);
                assert_eq!(shares.iter().map(|(n, _)| n).sum::<u64>(), parts);
                assert_eq!(shares.iter().map(|(n, s)| n * s).sum::<u64>(), total);
                assert!(shares.iter().all(|&(_, share)| share <= max));
            }
        }
    }
}
