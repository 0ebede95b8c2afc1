//! Rooms, their materials and files, and ray casting.

mod air;
mod blueprint;
mod class;
pub mod export;
mod file;
mod free_air;
mod geometry_error;
mod import;
pub mod material;
mod mesh;
mod naming;
pub mod objects;
mod outline;
mod panels;
mod plan;
pub mod raycast;
mod repair;
mod reverberation;
mod room;
mod source;

pub use self::geometry_error::GeometryError;
pub use self::geometry_error::{LONGEST_SIDE_M, SHORTEST_SIDE_M};
pub use air::Air;
pub use blueprint::{Blueprint, Kind, Section, Space, Thing};
pub use class::Class;
pub use file::{Change, EditError, EditableRoom, Edits, ROOM_FILE_NAME, RoomError, RoomFile};
pub use free_air::{FreeAir, Obstacle, PlaceError, Placement, Survey};
pub use import::MeshError;
pub use material::{Finish, Material, UnknownMaterial};
pub use mesh::{Bounds, Mesh, Triangle};
pub use objects::Objects;
pub use outline::{Edge, Outline, plan_bounds};
pub use panels::{Panel, PanelLattice};
pub use reverberation::{Reverberation, absorption_areas_m2, decay_doubt, schroeder_hz};
pub use room::{Camera, Enclosure, Room, Surface};
pub use source::SoundSource;

/// Spaces that lie further apart share no wall, for a door or for sound to pass.
pub const THICKEST_WALL_M: f32 = 2.5;
