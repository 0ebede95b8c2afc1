//! Depth from a stereo pair of panoramas.

mod file;
mod picture;

pub use file::{DepthFileError, DepthFileFault, DepthFormat, read_depth, write_depth};
pub use picture::depth_picture;

/// The radial distance in metres for each pixel of a panorama. 0 or NaN means unknown.
pub type DepthMap = image::ImageBuffer<image::Luma<f32>, Vec<f32>>;
