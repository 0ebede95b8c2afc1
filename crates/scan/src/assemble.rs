//! The model as a room for sound: a closed shell of planes, with closed boxes in it.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use panaural_room::{Camera, Class, GeometryError, Mesh, Room, Surface};

use crate::sight::Sight;
use crate::{Aperture, MaterialTable, Model, Solid};
use panaural_room::Edge;

struct Builder {
    mesh: Mesh,
    surfaces: Vec<Surface>,
    counts: BTreeMap<&'static str, usize>,
    materials: MaterialTable,
}

pub(crate) fn assemble(model: &Model, sight: &Sight, materials: MaterialTable) -> Result<Room, GeometryError> {
    let mut builder = Builder { mesh: Mesh::default(), surfaces: Vec::new(), counts: BTreeMap::new(), materials };
    let (outline, height) = (&model.layout.outline, model.height_m);
    for (class, level) in [(Class::Floor, 0.0), (Class::Ceiling, height)] {
        let surface = builder.named(class.name().to_owned(), class);
        builder.mesh.add_polygon(
            surface,
            &outline.corners.iter().map(|corner| corner.extend(level)).collect::<Vec<_>>(),
            &[],
        );
    }
    for (index, edge) in outline.edges().enumerate() {
        builder.add_wall(edge, height, model.apertures.iter().filter(|aperture| aperture.wall == index).collect());
    }
    for pillar in &model.layout.pillars {
        let surface = builder.numbered("pillar", Class::Wall);
        builder.mesh.add_box(surface, pillar.centre.extend(height / 2.0), pillar.size.extend(height), pillar.yaw);
    }
    for piece in pieces(&model.solids) {
        let class = piece[0].class;
        let surface = builder.numbered(if class == Class::Floor { "steps" } else { class.name() }, class);
        piece.iter().for_each(|solid| builder.mesh.add_box(surface, solid.centre, solid.size, solid.yaw));
    }

    let mut room = Room::from_mesh(builder.mesh, builder.surfaces)?;
    let position = Vec3::Z * sight.storey.below;
    room.camera = Some(Camera { position, world_from_camera: sight.cloud.cloud_from_camera, photo: None, depth: None });
    Ok(room)
}

/// Groups the solids of one class that touch, such as a sofa's seat and back, so that they share a surface.
fn pieces(solids: &[Solid]) -> Vec<Vec<Solid>> {
    let mut pieces: Vec<Vec<Solid>> = Vec::new();
    for &solid in solids {
        let belongs =
            |piece: &mut Vec<Solid>| piece.iter().any(|other| other.class == solid.class && other.touches(&solid));
        let joined = pieces.extract_if(.., belongs).flatten().chain([solid]).collect();
        pieces.push(joined);
    }
    pieces.sort_by_key(|piece| piece[0].class);
    pieces
}

impl Builder {
    fn named(&mut self, name: String, class: Class) -> u32 {
        let index = self.mesh.surface(&name);
        self.surfaces.push(Surface::new(name, Some(class), self.materials.material(class)));
        index
    }

    fn numbered(&mut self, stem: &'static str, class: Class) -> u32 {
        let number = *self.counts.entry(stem).and_modify(|count| *count += 1).or_insert(1);
        self.named(format!("{stem}_{number}"), class)
    }

    /// Each aperture is a hole in the wall, filled by a surface of its own. A rim of wall stays round it, so that every
    /// edge of the shell joins exactly two triangles.
    fn add_wall(&mut self, edge: Edge, height: f32, apertures: Vec<&Aperture>) {
        const RIM_M: f32 = 0.01;
        let wall = self.numbered("wall", Class::Wall);
        let rectangle = |from: Vec2, to: Vec2, bottom, top| {
            vec![from.extend(bottom), to.extend(bottom), to.extend(top), from.extend(top)]
        };
        let mut holes = Vec::new();
        for Aperture { class, along, heights, .. } in apertures {
            let (from, to) = (edge.point(along.start + RIM_M), edge.point(along.end - RIM_M));
            let hole = rectangle(from, to, heights.start + RIM_M, heights.end - RIM_M);
            let surface = self.numbered(class.name(), *class);
            self.mesh.add_polygon(surface, &hole, &[]);
            holes.push(hole);
        }
        self.mesh.add_polygon(wall, &rectangle(edge.from, edge.to, 0.0, height), &holes);
    }
}
