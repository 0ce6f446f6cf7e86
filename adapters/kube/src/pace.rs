//! How long to let news gather before deciding again.
//!
//! A change to what many subjects share wakes them all. Unless a trickle of such changes is batched, it costs the square
//! of their number.

use std::time::{Duration, Instant};

/// In the long run, deciding gets one part in this many of the time.
const SHARE: u32 = 10;
/// A burst may run ahead of its share by this much, so that a usual change meets no pause.
const CREDIT: Duration = Duration::from_secs(2);
/// Far shorter than a Lease's renewal period.
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// Keeps account of the time spent deciding.
pub(crate) struct Pace {
    /// When what was spent will have been no more than its share.
    even_at: Instant,
}

impl Pace {
    pub(crate) fn new(now: Instant) -> Self {
        Self { even_at: now }
    }

    /// The pause that is due after a round of decisions.
    pub(crate) fn pause_after(&mut self, started: Instant, ended: Instant) -> Duration {
        self.even_at = (self.even_at.max(started) + SHARE * (ended - started)).min(ended + CREDIT + LONGEST_PAUSE);
        self.even_at.saturating_duration_since(ended + CREDIT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pauses, in milliseconds, after rounds of these lengths that each follow this much idleness.
    fn pauses(rounds: impl IntoIterator<Item = (u64, u64)>) -> Vec<u128> {
        let mut now = Instant::now();
        let mut pace = Pace::new(now);
        let play = |(idle, busy)| {
            let started = now + Duration::from_millis(idle);
            let ended = started + Duration::from_millis(busy);
            let pause = pace.pause_after(started, ended);
            now = ended + pause;
            pause.as_millis()
        };
        rounds.into_iter().map(play).collect()
    }

    #[test]
    fn a_burst_meets_no_pause_and_lasting_work_gets_a_tenth_of_the_time() {
        let pauses = pauses([(0, 10); 40]);
        assert_eq!(pauses[..22], [0; 22]);
        assert_eq!(pauses[23..], [90; 17]);
    }

    #[test]
    fn one_very_long_round_is_soon_forgiven() {
        assert_eq!(pauses([(0, 60_000), (100, 10)]), [250, 0]);
    }
}
