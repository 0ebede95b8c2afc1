//! Why a shape makes no room.

use glam::Vec3;

#[derive(Debug, thiserror::Error)]
pub enum GeometryError {
    #[error(
        "the mesh is a fragment: its {area_m2:.0} m² of faces enclose less than half of a room, too little to close \
         the holes. Scan or model the rest; or, if sound is meant to leave, write `enclosure = \"open\"` or \
         `enclosure = \"outdoors\"` under [geometry]"
    )]
    Fragment { area_m2: f32 },
    #[error(
        "`{first}` and `{second}` cover each other, and nothing tells which is the finish; delete one there, move the \
         finish 5 mm into the room, or give both the same material"
    )]
    Coincident { first: String, second: String },
    #[error("a room's length, width and height must be above zero")]
    NotPositive,
    #[error("a floor plan needs from 3 to {most} corners, and this has {count}")]
    CornerCount { count: usize, most: usize },
    #[error("walls {first} and {second} of the floor plan cross; list the corners in order round the room")]
    WallsCross { first: usize, second: usize },
    #[error("the floor plan encloses no area")]
    NoArea,
    #[error(
        "the space `{second}` overlaps {first}; spaces may share a wall, and a storey needs the thickness of its floor"
    )]
    SpacesOverlap { first: String, second: String },
    #[error("the ceiling lies under the floor somewhere")]
    CeilingUnderFloor,
    #[error("the mesh has no faces with any area")]
    NoFaces,
    #[error("the mesh has a vertex that is not a finite number")]
    NotFinite,
    #[error("the room is {} by {} by {} m, and a side must be from {SHORTEST_SIDE_M} to {LONGEST_SIDE_M} m; is the unit right?",
        size.x, size.y, size.z)]
    Size { size: Vec3 },
    #[error("the surface `{name}` has no material")]
    NoMaterial { name: String },
}

panaural_job::fault!(GeometryError);

pub const SHORTEST_SIDE_M: f32 = 0.2;

/// Beyond these sizes, the likeliest cause is a wrong unit.
pub const LONGEST_SIDE_M: f32 = 1000.0;
