//! Audio buffers and files, bands, convolution, resampling and ISO 3382 analysis.

mod bands;

pub use bands::{BAND_COUNT, Band, PerBand};
