//! The model that works on spectral frames.
//!
//! A sound is a style, a contour of loudness and pitch, and the detail of each frame. One network makes the contour
//! from the label and the style, a second makes the details from all three, and a vocoder turns them into sound.

mod analysis;
mod bands;
mod contour;
mod detail;
mod flow;
mod following;
mod generation;
mod grain;
mod lesson;
mod pitch;
mod sampling;
mod sketch;
mod style;
mod transform;
mod vocoder;

use burn::module::Module;
use burn::tensor::Device;

use self::flow::Flow;
pub use self::following::{Example, Voice};
pub use self::lesson::SpectralLesson;
pub use self::sketch::{Sketch, Stroke};
pub use self::style::Style;

pub const RATE: u32 = 32_000;
pub const FRAME_S: f64 = transform::HOP as f64 / RATE as f64;

#[derive(Module, Debug)]
pub struct Networks {
    contour: Flow,
    detail: Flow,
}

impl Networks {
    pub fn new(label_count: usize, device: &Device) -> Self {
        Self {
            contour: Flow::new(&contour::NETWORK, label_count, device),
            detail: Flow::new(&detail::NETWORK, label_count, device),
        }
    }
}
