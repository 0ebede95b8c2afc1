//! The direct, the early and the late part of a response, which sum to the whole.

use std::str::FromStr;

use panaural_signal::Audio;
use panaural_signal::fourier::add_scaled;
use serde::{Deserialize, Serialize};

/// The early part ends this long after the direct sound.
const EARLY_S: f64 = 0.05;
/// One part fades into the next within this time, so that neither clicks.
const FADE_S: f64 = 0.001;
/// In a measured response, the direct sound ends this long after its onset.
const MEASURED_DIRECT_S: f64 = 0.0025;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// Also when it is bent round an obstacle.
    Direct,
    Early,
    Late,
}

#[derive(Debug, thiserror::Error)]
#[error("a part is `direct`, `early` or `late`")]
pub struct UnknownPart;

panaural_job::fault!(UnknownPart);

impl Part {
    pub const ALL: [Self; 3] = [Self::Direct, Self::Early, Self::Late];

    pub fn name(self) -> &'static str {
        ["direct", "early", "late"][self as usize]
    }

    /// Its share of a reflection that comes so long after the direct sound.
    pub(crate) fn share_of_reflection(self, after_s: f64) -> f32 {
        match self {
            Self::Direct => 0.0,
            Self::Early => 1.0 - passed(after_s - EARLY_S),
            Self::Late => passed(after_s - EARLY_S),
        }
    }

    /// Of a whole response, given its `direct` sound alone, which comes at `direct_s`. It is as long as the whole.
    pub(crate) fn of(self, mut whole: Audio, direct: &Audio, direct_s: f64) -> Audio {
        let rate = f64::from(whole.rate());
        for (channel, direct) in whole.channels_mut().zip(direct.channels()) {
            add_scaled(channel, direct, -1.0);
            (0..)
                .zip(channel.iter_mut())
                .for_each(|(at, sample)| *sample *= self.share_of_reflection(f64::from(at) / rate - direct_s));
            add_scaled(channel, direct, f32::from(self == Self::Direct));
        }
        whole
    }

    /// Of a measured response whose direct sound begins at this sample.
    pub fn of_measured(self, whole: &Audio, onset: usize) -> Audio {
        let (mut direct, rate) = (whole.clone(), f64::from(whole.rate()));
        let onset_s = onset as f64 / rate;
        for channel in direct.channels_mut() {
            (0..)
                .zip(channel)
                .for_each(|(at, sample)| *sample *= 1.0 - passed(f64::from(at) / rate - onset_s - MEASURED_DIRECT_S));
        }
        self.of(whole.clone(), &direct, onset_s)
    }
}

/// From 0 shortly before a border to 1 shortly after it.
fn passed(beyond_s: f64) -> f32 {
    let share = (beyond_s / FADE_S + 0.5).clamp(0.0, 1.0) as f32;
    share * share * (3.0 - 2.0 * share)
}

impl FromStr for Part {
    type Err = UnknownPart;

    fn from_str(text: &str) -> Result<Self, UnknownPart> {
        Self::ALL.into_iter().find(|part| part.name().eq_ignore_ascii_case(text)).ok_or(UnknownPart)
    }
}
