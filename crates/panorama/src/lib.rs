//! Panoramic pictures and their projections.

mod equirect;
mod photo;
mod resize;
mod rotate;
mod vector;

pub use equirect::Equirect;
pub use photo::{MAX_PIXELS, PhotoError, PhotoFault, is_panorama, read_panorama, read_photo};
pub use resize::resize;
pub use rotate::{Turn, rotate};
pub use vector::vectorised;
