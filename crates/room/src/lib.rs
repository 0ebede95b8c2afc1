//! Rooms, their materials and files, and ray casting.

mod air;
mod class;
pub mod material;
mod mesh;
mod plan;
pub mod raycast;
mod room;
mod spelling;

pub use air::Air;
pub use class::Class;
pub use material::{Material, UnknownMaterial};
pub use mesh::{Bounds, Mesh, Triangle};
pub use room::{Camera, GeometryError, LONGEST_SIDE_M, Room, SHORTEST_SIDE_M, Surface};
