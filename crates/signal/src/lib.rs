//! Audio buffers and files, bands, convolution, resampling, sweeps and ISO 3382 analysis.

pub mod analysis;
mod audio;
mod bands;
pub mod claps;
mod clipping;
mod convolution;
mod downmix;
mod file;
pub mod fourier;
mod high_pass;
mod level;
mod octave;
mod partitioned;
mod resample;
pub mod sweep;
mod vector;

pub use audio::{Audio, ChannelLayout, RATES_HZ, gain_of_db};
pub use bands::{BAND_COUNT, Band, Passband, PerBand};
pub use convolution::{add_convolved, convolve};
pub use downmix::{Downmix, Player};
pub use file::{
    AUDIO_EXTENSIONS, AudioError, AudioProblem, AudioReader, SampleFormat, Sound, WavWriter, is_rew_response,
};
pub use high_pass::high_pass;
pub use level::Spectrum;
pub use octave::OctaveFilter;
pub use partitioned::{Convolver, PartitionedResponse};
pub use resample::Resampler;
pub use vector::{random_bits, vectorised};
