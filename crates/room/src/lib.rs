//! Rooms, their materials and files, and ray casting.

mod mesh;
pub mod raycast;

pub use mesh::{Mesh, Triangle};
