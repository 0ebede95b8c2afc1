//! Audio buffers and files, bands, convolution, resampling and ISO 3382 analysis.

pub mod analysis;
mod audio;
mod bands;
mod convolution;
mod file;
mod octave;
mod partitioned;
mod resample;

pub use audio::{Audio, RATES_HZ};
pub use bands::{BAND_COUNT, Band, PerBand};
pub use convolution::convolve;
pub use file::{AudioError, AudioProblem, AudioReader, SampleFormat, WavWriter};
pub use octave::OctaveFilter;
pub use partitioned::{Convolver, PartitionedResponse};
pub use resample::Resampler;
