//! From false alarms per image to a threshold on the score.

/// The most scores that are kept; beyond them every candidate is let through.
pub(super) const MOST_SCORES: usize = 10_000;
/// The highest scores are too few to count on, so an exponential tail is fitted to them.
const TAIL: usize = 20;

/// The false alarms on backgrounds that the cascade did not learn from.
#[derive(Clone, Debug)]
pub(super) struct Alarms {
    /// From the highest. The last is the least score that a candidate can have.
    pub scores: Vec<f32>,
    /// The windows that were scanned to find them.
    pub windows: f64,
}

impl Alarms {
    pub fn new(mut scores: Vec<f32>, least: f32, windows: f64) -> Self {
        scores.sort_by(|a, b| b.total_cmp(a));
        scores.truncate(MOST_SCORES - 1);
        scores.push(least);
        Self { scores, windows }
    }

    /// The score that `allowed` false alarms are expected to reach in a scan of `windows`.
    pub fn threshold(&self, allowed: f64, windows: usize) -> f32 {
        let rank = allowed * self.windows / windows.max(1) as f64;
        let tail = TAIL.min(self.scores.len());
        if rank >= tail as f64 {
            return self.scores[(rank as usize).min(self.scores.len()) - 1];
        }
        let base = self.scores[tail - 1];
        // The tail gets some length of its own: finding no alarm does not show that there are none.
        let excess: f32 = self.scores[..tail].iter().map(|score| score - base).sum();
        base + (excess + 1.0) / tail as f32 * (tail as f64 / rank).ln() as f32
    }
}
