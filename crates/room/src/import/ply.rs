//! PLY, binary or text.

use glam::DVec3;
use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{Property, PropertyAccess, PropertyAccessResult};

use super::{MeshError, Soup, malformed};

/// A vertex or a face. A vertex that lacks a coordinate is left not finite.
struct Element {
    position: DVec3,
    corners: Option<Vec<u32>>,
    material: Option<u32>,
}

impl PropertyAccess for Element {
    fn new() -> Self {
        Self { position: DVec3::NAN, corners: None, material: None }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let number = match property {
            Property::Double(number) => Some(number),
            ref other => other.to_f32_lossy().map(f64::from),
        };
        match (name, number) {
            ("x", Some(x)) => self.position.x = x,
            ("y", Some(y)) => self.position.y = y,
            ("z", Some(z)) => self.position.z = z,
            ("material_index", Some(index)) => self.material = Some(index as u32),
            ("vertex_indices" | "vertex_index", _) => self.corners = property.to_u32_list(),
            _ => {}
        }
        PropertyAccessResult::Set
    }
}

pub(super) fn read(mut bytes: &[u8]) -> Result<Soup, MeshError> {
    let unreadable = |error| malformed(format!("it is cut off, or is not a PLY file: {error}"));
    let ply = Parser::<Element>::new().read_ply(&mut bytes).map_err(unreadable)?;
    let elements = |name: &str| ply.payload.get(name).map_or(&[][..], Vec::as_slice);
    let mut soup = Soup::default();
    soup.vertices.extend(elements("vertex").iter().map(|vertex| vertex.position));
    for face in elements("face") {
        if let Some(index) = face.material {
            soup.materials.set(&format!("material_{index}"));
        }
        soup.add_face(face.corners.as_ref().ok_or_else(|| malformed("a face has no list of vertex indices"))?)?;
    }
    Ok(soup)
}
