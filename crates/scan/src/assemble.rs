//! Models as a room for sound: floor plans, with panels on their planes and boxes in them.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, vec2};
use panaural_room::{Blueprint, Class, Kind, Room, Space, Surface, Thing};

use crate::contents::pieces;
use crate::materials::{Inlay, Materials, Place, Viewpoints, find_inlays, give_materials, seen_patches};
use crate::{Model, ScanError};

/// A rim stays round each panel, so that a wall that is all glass is still a surface of the room.
const RIM_M: f32 = 0.01;
const MIRROR: &str = "mirror";

#[derive(Default)]
struct Builder {
    blueprint: Blueprint,
    surfaces: Vec<Surface>,
    counts: BTreeMap<String, usize>,
}

/// Each model is one space. With viewpoints, the planes are split where their finish changes, and each surface gets what
/// the photos show on it.
pub(crate) fn assemble(
    models: &[Model],
    doors: &[Thing],
    viewpoints: &Viewpoints,
    materials: &Materials,
) -> Result<(Room, Blueprint), ScanError> {
    let (mut room, mut blueprint) = with_class_defaults(models, doors, &[])?;
    if viewpoints.is_empty() {
        for surface in &mut room.surfaces {
            match (materials, surface.class) {
                (Materials::Paper, Some(class)) => surface.material = class.paper_material(),
                _ => surface.confidence = Some(0.0),
            }
        }
    } else {
        let inlays: Vec<_> = models.iter().map(|model| find_inlays(model, &room.mesh, viewpoints)).collect();
        (room, blueprint) = with_class_defaults(models, doors, &inlays)?;
        let seen_patches = seen_patches(&room, viewpoints);
        give_materials(&mut room, &seen_patches);
    }
    // What these are made of is known, whatever the photo shows in them.
    for surface in &mut room.surfaces {
        if surface.name.starts_with(MIRROR) && !viewpoints.is_empty() {
            *surface = Surface::of_class(surface.name.clone(), Class::Window);
        } else if doors.iter().any(|door| door.name == surface.name) {
            *surface = Surface::door(surface.name.clone());
        }
    }
    Ok((room, blueprint))
}

/// The name of a space, by its index.
pub(crate) fn space_name(index: usize) -> String {
    if index == 0 { String::new() } else { format!("room_{}", index + 1) }
}

/// `inlays` are by model.
pub(crate) fn with_class_defaults(
    models: &[Model],
    doors: &[Thing],
    inlays: &[Vec<Inlay>],
) -> Result<(Room, Blueprint), ScanError> {
    let mut builder = Builder::default();
    for (index, model) in models.iter().enumerate() {
        let mut space = Space::new(&space_name(index), model.layout.outline.corners.clone(), model.height_m);
        space.ceiling = model.roof.clone().unwrap_or(space.ceiling);
        builder.add_shell(model, &space, inlays.get(index).map_or(&[], Vec::as_slice));
        builder.add_contents(model, &space);
        builder.blueprint.spaces.push(space);
    }
    let Builder { mut blueprint, mut surfaces, .. } = builder;
    surfaces.extend(doors.iter().map(|door| Surface::door(door.name.clone())));
    blueprint.things.extend_from_slice(doors);
    blueprint.things.sort_by_key(|thing| thing.kind);
    let room = Room::from_blueprint(&blueprint, surfaces).map_err(|error| ScanError::NoRoom(error.into()))?;
    Ok((room, blueprint))
}

impl Builder {
    fn named(&mut self, name: String, class: Class) -> String {
        self.surfaces.push(Surface::of_class(&name, class));
        name
    }

    fn count(&mut self, stem: &str) -> usize {
        *self.counts.entry(stem.to_owned()).and_modify(|count| *count += 1).or_insert(1)
    }

    fn numbered(&mut self, stem: &str, class: Class) -> String {
        let number = self.count(stem);
        self.named(format!("{stem}_{number}"), class)
    }

    fn add_shell(&mut self, model: &Model, space: &Space, inlays: &[Inlay]) {
        let name_of = |place: Place| match place {
            Place::Wall(index) => space.walls[index].clone(),
            _ => space.named(place.class().name()),
        };
        for place in Place::all(model) {
            self.named(name_of(place), place.class());
        }
        let lying = |kind: Kind, name: String, place: Place, [low, high]: [Vec2; 2]| {
            let (centre, size) = (place.point(model, low.midpoint(high)), (high - low - 2.0 * RIM_M).extend(0.0));
            Thing { on: Some(name_of(place)), ..Thing::new(kind, name, centre, size) }
        };
        if let Some(bay) = &model.bay {
            let name = self.numbered("bay", Class::Ceiling);
            self.blueprint.things.push(Thing { name, on: Some(name_of(Place::Ceiling)), ..bay.clone() });
        }
        for aperture in &model.apertures {
            let (along, heights, class) = (&aperture.along, &aperture.heights, aperture.class);
            let span = [vec2(along.start, heights.start), vec2(along.end, heights.end)];
            let name = self.numbered(if aperture.is_mirror { MIRROR } else { class.name() }, class);
            let kind = if class == Class::Opening { Kind::Opening } else { Kind::Panel };
            self.blueprint.things.push(lying(kind, name, Place::Wall(aperture.wall), span));
        }
        for inlay in inlays {
            let stem =
                format!("{}_{}", name_of(inlay.place), inlay.finish.name().rsplit('_').next().unwrap_or_default());
            let name = match self.count(&stem) {
                1 => stem,
                number => format!("{stem}_{number}"),
            };
            let name = self.named(name, inlay.place.class());
            self.blueprint.things.push(lying(Kind::Panel, name, inlay.place, inlay.span));
        }
    }

    fn add_contents(&mut self, model: &Model, space: &Space) {
        let upright = |name: &str, centre: Vec3, size: Vec3, yaw: f32| Thing {
            yaw_deg: yaw.to_degrees(),
            ..Thing::new(Kind::Box, name, centre, size)
        };
        for pillar in &model.layout.pillars {
            let (name, height_m) = (self.numbered("pillar", Class::Wall), space.ceiling.at(pillar.centre));
            let (centre, size) = (pillar.centre.extend(height_m / 2.0), pillar.size.extend(height_m));
            self.blueprint.things.push(upright(&name, centre, size, pillar.yaw));
        }
        for mut piece in pieces(&model.solids) {
            let (min, max) = model.layout.outline.bounds();
            piece.retain(|solid| {
                let place = solid.centre.truncate();
                place.clamp(min, max) == place && solid.centre.z < space.ceiling.at(place)
            });
            let Some(class) = piece.first().map(|solid| solid.class) else { continue };
            let name = self.numbered(if class == Class::Floor { "steps" } else { class.name() }, class);
            self.blueprint.things.extend(piece.iter().map(|solid| upright(&name, solid.centre, solid.size, solid.yaw)));
        }
    }
}
