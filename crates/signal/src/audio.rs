//! Sound held in memory.

use std::ops::RangeInclusive;

/// The sample rates that files may have.
pub const RATES_HZ: RangeInclusive<u32> = 1_000..=768_000;

/// What the channels of a multichannel sound are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelLayout {
    /// Ambisonics in ACN order, with SN3D scaling.
    AmbiX,
    /// Ambisonics in the order and scaling of Furse and Malham.
    FuMa,
    /// One microphone each.
    Capsules,
    /// The loudspeakers of 5.1: left, right, centre, low-frequency effects, left surround and right surround.
    Surround,
    /// A response from a left and a right source, each to a left and a right microphone: LL, LR, RL, RR.
    TrueStereo,
}

/// Channels of equal length, with their sample rate. Full scale is 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Audio {
    rate: u32,
    channels: Vec<Vec<f32>>,
    layout: Option<ChannelLayout>,
}

impl Audio {
    /// # Panics
    /// If the rate is 0, there is no channel, or the channels differ in length.
    pub fn new(rate: u32, channels: Vec<Vec<f32>>) -> Self {
        assert!(rate > 0 && !channels.is_empty(), "audio needs a rate and a channel");
        assert!(channels.iter().all(|channel| channel.len() == channels[0].len()), "channels differ in length");
        Self { rate, channels, layout: None }
    }

    pub fn with_layout(self, layout: Option<ChannelLayout>) -> Self {
        Self { layout, ..self }
    }

    /// What the renderer or the file said that the channels are. A WAV file that is written states it.
    pub fn layout(&self) -> Option<ChannelLayout> {
        self.layout
    }

    pub fn mono(rate: u32, samples: Vec<f32>) -> Self {
        Self::new(rate, vec![samples])
    }

    pub fn silence(rate: u32, channel_count: usize, frames: usize) -> Self {
        Self::new(rate, vec![vec![0.0; frames]; channel_count])
    }

    /// Samples per second.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    pub fn channel_count(&self) -> usize {
        self.channels.len()
    }

    /// The number of samples in each channel.
    pub fn frames(&self) -> usize {
        self.channels[0].len()
    }

    pub fn duration_s(&self) -> f64 {
        self.frames() as f64 / f64::from(self.rate)
    }

    pub fn channel(&self, index: usize) -> &[f32] {
        &self.channels[index]
    }

    pub fn channel_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.channels[index]
    }

    pub fn channels(&self) -> &[Vec<f32>] {
        &self.channels
    }

    pub fn channels_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.channels.iter_mut().map(Vec::as_mut_slice)
    }

    pub fn into_channels(self) -> Vec<Vec<f32>> {
        self.channels
    }

    /// The largest magnitude of any sample; NaN if any is.
    pub fn peak(&self) -> f32 {
        self.channels.iter().map(|channel| peak_of(channel)).max_by(f32::total_cmp).unwrap_or(0.0)
    }

    /// The sum of the squares of all samples.
    pub fn energy(&self) -> f64 {
        self.channels.iter().flatten().map(|&sample| f64::from(sample).powi(2)).sum()
    }

    /// The first channel that is in use. That is W in ambisonics, but not a recorder's idle input, which lies over 10 dB
    /// below the mean.
    pub fn first_live_channel(&self) -> &[f32] {
        let energy = |samples: &[f32]| samples.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>();
        let least = 0.1 * self.energy() / self.channel_count() as f64;
        self.channels.iter().find(|samples| energy(samples) >= least).unwrap_or(&self.channels[0])
    }

    pub fn scale(&mut self, gain: f32) {
        self.channels.iter_mut().flatten().for_each(|sample| *sample *= gain);
    }

    /// Cuts the end off, or pads it with silence.
    pub fn resize(&mut self, frames: usize) {
        self.channels.iter_mut().for_each(|channel| channel.resize(frames, 0.0));
    }

    /// # Panics
    /// If `more` has another rate or number of channels.
    pub fn append(&mut self, more: &Audio) {
        assert_eq!((self.rate, self.channel_count()), (more.rate, more.channel_count()));
        self.channels.iter_mut().zip(&more.channels).for_each(|(channel, more)| channel.extend_from_slice(more));
    }
}

pub(crate) fn peak_of(samples: &[f32]) -> f32 {
    // Magnitudes are ordered as their bits are, and a maximum of integers vectorises.
    crate::vectorised(
        #[inline(always)]
        || f32::from_bits(samples.iter().fold(0, |peak, sample| peak.max(sample.abs().to_bits() as i32)) as u32),
    )
}

/// The factor on pressure that a level in decibels stands for.
pub fn gain_of_db(level_db: f32) -> f32 {
    10f32.powf(level_db / 20.0)
}
