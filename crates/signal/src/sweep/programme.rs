//! What a played file holds: the sweep, and any sound that it has twice.

use std::ops::Range;

use crate::audio::peak_of;

/// Below this share of the peak, a file is silent or dithered.
const QUIET: f32 = 0.003;
/// A pause this long parts two sounds.
const PAUSE_S: f64 = 0.08;
/// Kept round each sound, for the ends of its fades.
const MARGIN_S: f64 = 0.04;
/// A sweep has an RMS of 0.71 of its peak, and one that was shaped somewhat less. A recording of one has far less.
const LEAST_RMS: f64 = 0.3;
const SHORTEST_SWEEP_S: f64 = 0.2;

pub(super) struct Programme {
    /// The longest sound, or the first of several that are as long.
    pub sweep: Range<usize>,
    /// Where the sound after the sweep starts, if there is one.
    pub next_start: Option<usize>,
    /// A sound, and how many frames later it comes again.
    pub repeat: Option<(Range<usize>, usize)>,
}

impl Programme {
    /// `None` if the file holds nothing like a sweep.
    pub fn of(played: &[f32], rate: u32) -> Option<Self> {
        let frames = |time_s: f64| (time_s * f64::from(rate)) as usize;
        let peak = peak_of(played);
        let mut sounds: Vec<Range<usize>> = Vec::new();
        for frame in (0..played.len()).filter(|&frame| played[frame].abs() > QUIET * peak) {
            match sounds.last_mut() {
                Some(sound) if frame - sound.end < frames(PAUSE_S) => sound.end = frame + 1,
                _ => sounds.push(frame..frame + 1),
            }
        }
        let longest = sounds.iter().map(Range::len).max()?;
        let index = sounds.iter().position(|sound| sound.len() + frames(PAUSE_S) > longest)?;
        let power = played[sounds[index].clone()].iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>();
        let is_even = (power / longest as f64).sqrt() > LEAST_RMS * f64::from(peak);
        let widened = |sound: &Range<usize>| {
            sound.start.saturating_sub(frames(MARGIN_S))..(sound.end + frames(MARGIN_S)).min(played.len())
        };
        // Dither may move the point at which a sound first passes the threshold.
        let lag_between = |first: &Range<usize>, second: &Range<usize>| {
            let is_same = |&lag: &usize| {
                let later = played.get(first.start + lag..first.end + lag);
                later.is_some_and(|later| {
                    later.iter().zip(&played[first.clone()]).all(|(a, b)| (a - b).abs() < QUIET * peak)
                })
            };
            let lag = second.start - first.start;
            (lag.saturating_sub(frames(0.002))..=lag + frames(0.002)).find(is_same)
        };
        let mut others = sounds.iter().skip(1).rev();
        let repeat = others.find_map(|later| Some((widened(&sounds[0]), lag_between(&sounds[0], later)?)));
        let next_start = sounds.get(index + 1).map(|sound| sound.start);
        (is_even && longest >= frames(SHORTEST_SWEEP_S)).then(|| Self {
            sweep: widened(&sounds[index]),
            next_start,
            repeat,
        })
    }
}
