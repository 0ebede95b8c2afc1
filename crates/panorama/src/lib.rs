//! Panoramic pictures and their projections.

mod equirect;

pub use equirect::Equirect;
