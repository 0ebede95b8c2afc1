//! Straight lines through levels.

/// A falling level in dB against time in frames.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line {
    pub start_db: f64,
    pub slope_db: f64,
}

impl Line {
    /// The least-squares line through points (frame, level), if there are two or more and it falls.
    pub fn fit(points: impl Iterator<Item = (f64, f64)>) -> Option<Self> {
        let (mut count, mut mean_x, mut mean_y, mut spread, mut joint) = (0.0, 0.0, 0.0, 0.0, 0.0);
        for (x, y) in points {
            count += 1.0;
            let step = x - mean_x;
            mean_x += step / count;
            mean_y += (y - mean_y) / count;
            spread += step * (x - mean_x);
            joint += step * (y - mean_y);
        }
        (joint < 0.0).then(|| Self { start_db: mean_y - mean_x * joint / spread, slope_db: joint / spread })
    }

    pub fn level_at(self, frame: f64) -> f64 {
        self.start_db + self.slope_db * frame
    }

    pub fn frame_at(self, level_db: f64) -> f64 {
        (level_db - self.start_db) / self.slope_db
    }

    pub fn frames_to_fall(self, drop_db: f64) -> f64 {
        -drop_db / self.slope_db
    }
}
