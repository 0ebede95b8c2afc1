//! Changes to a room's shape, made in its file as a person would make them.

use glam::{Quat, Vec2, Vec3};
use serde::Deserialize;
use toml_edit::{DocumentMut, Item, Key, TableLike, Value};

use super::additions::REACH_M;
use super::edit::{comments_in_entry, number, remove, replace};
use super::editable::{inline, numbers, push, rounded};
use super::materials::MATERIAL_KEYS;
use super::{EditError, EditableRoom};
use crate::{Blueprint, Bounds, Camera, Class, Edge, Kind, Outline, Section, Space, Thing};

/// A box this near to a wall stands against it, and goes with it.
const AGAINST_M: f32 = 0.1;

/// `name` is that of a thing, and `wall` that of a wall of a floor plan.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "verb", rename_all = "snake_case", deny_unknown_fields)]
pub enum Change {
    /// `keys` are those of the room file.
    Add {
        kind: Kind,
        keys: toml::Table,
    },
    Remove {
        name: String,
    },
    Move {
        name: String,
        by: Vec3,
    },
    /// A piece of several boxes gets this size as a whole. A box keeps its foot.
    Resize {
        name: String,
        size: Vec<f32>,
    },
    Turn {
        name: String,
        by_deg: f32,
    },
    /// It gets the class's material too.
    Reclass {
        name: String,
        class: Class,
    },
    Open {
        name: String,
        open: f32,
    },
    /// The corner at which the wall begins.
    MoveCorner {
        wall: String,
        to: Vec2,
    },
    MoveWall {
        wall: String,
        outward_m: f32,
    },
    /// Scales the whole room so that a wall has this length, or without one the first space this greatest height.
    Tape {
        wall: Option<String>,
        length_m: f32,
    },
    /// Photos count from 1. It is turned to the left by so much.
    PlacePhoto {
        number: usize,
        at: Vec2,
        turn_deg: f32,
    },
}

impl EditableRoom {
    pub fn with_change(&self, change: &Change) -> Result<Self, EditError> {
        let blueprint = self.file.blueprint.as_ref().ok_or(EditError::BareMesh)?;
        let mut reshaped = blueprint.clone();
        match *change {
            Change::Add { kind, ref keys } => {
                return self.changed(|document| push(document, kind.list(), inline(&keys.clone().into())?));
            }
            Change::Remove { ref name } => return self.without(name),
            Change::Reclass { ref name, class } => return self.reclassed(name, class),
            Change::Tape { ref wall, length_m } => return self.taped(blueprint, wall.as_deref(), length_m),
            Change::PlacePhoto { number, at, turn_deg } => return self.with_photo_at(number, at, turn_deg),
            Change::Move { ref name, by } => piece(&mut reshaped, name)?.iter_mut().for_each(|part| part.centre += by),
            Change::Resize { ref name, ref size } => resize(piece(&mut reshaped, name)?, size)?,
            Change::Turn { ref name, by_deg } => turn(piece(&mut reshaped, name)?, by_deg),
            Change::Open { ref name, open } => piece(&mut reshaped, name)?[0].open = open,
            Change::MoveCorner { ref wall, to } => {
                let (space, index) = find_wall(blueprint, wall)?;
                let mut outline = blueprint.spaces[space].outline();
                outline.corners[index] = to;
                replan(&mut reshaped, space, outline);
            }
            Change::MoveWall { ref wall, outward_m } => {
                let (space, index) = find_wall(blueprint, wall)?;
                let moved = |wall: usize| if wall == index { outward_m } else { 0.0 };
                replan(&mut reshaped, space, blueprint.spaces[space].outline().with_walls_moved(moved));
            }
        }
        self.reshaped(&reshaped, |_| Some(()))
    }

    /// Writes what differs from the file's own blueprint, and whatever `more` changes.
    fn reshaped(&self, new: &Blueprint, more: impl FnOnce(&mut DocumentMut) -> Option<()>) -> Result<Self, EditError> {
        let old = self.file.blueprint.as_ref().ok_or(EditError::BareMesh)?;
        let is_finite = new.spaces.iter().flat_map(|space| &space.corners).all(|corner| corner.is_finite())
            && new.things.iter().all(|thing| (thing.centre + thing.size + thing.yaw_deg + thing.open).is_finite());
        if !is_finite {
            return Err(EditError::Number);
        }
        if let Some(first) = new.spaces.first().filter(|first| first.walls[0] == "south") {
            let far = first.corners[2];
            let corners = [Vec2::ZERO, far.with_y(0.0), far, far.with_x(0.0)];
            if first.corners.iter().zip(corners).any(|(own, square)| own.distance(square) > 1e-4) {
                return Err(EditError::Shoebox);
            }
        }
        self.changed(|document| {
            for (index, (old, new)) in old.spaces.iter().zip(&new.spaces).enumerate() {
                let item = match index.checked_sub(1) {
                    None => document.get_mut("geometry")?,
                    Some(place) => document.get_mut("spaces")?.get_mut(place)?,
                };
                write_space(item.as_table_like_mut()?, old, new)?;
            }
            let places = old.things.chunk_by(|a, b| a.kind == b.kind).flat_map(|list| 0..list.len());
            for ((old, new), place) in old.things.iter().zip(&new.things).zip(places) {
                write_thing(document.get_mut(old.kind.list())?.get_mut(place)?.as_table_like_mut()?, old, new)?;
            }
            more(document)
        })
    }

    /// What lay on it goes too. Their comments move to the file's end.
    fn without(&self, name: &str) -> Result<Self, EditError> {
        let mut entries = self.file.entries_of(name);
        if entries.is_empty() {
            return Err(EditError::NoThing(name.to_owned()));
        }
        let borne =
            self.file.blueprint.iter().flat_map(|all| &all.things).filter(|thing| thing.on.as_deref() == Some(name));
        entries.extend(borne.flat_map(|thing| self.file.entries_of(&thing.name)));
        self.changed(|document| {
            let mut comments = String::new();
            for &(thing, place) in entries.iter().rev() {
                let list = document.get_mut(thing.kind.list())?;
                comments += &comments_in_entry(&Key::new(""), list.get(place)?);
                match list.as_array_of_tables_mut() {
                    Some(tables) => drop(tables.remove(place)),
                    None => drop(list.as_array_mut()?.remove(place)),
                }
            }
            document.set_trailing(comments + document.trailing().as_str().unwrap_or_default());
            Some(())
        })
    }

    fn reclassed(&self, name: &str, class: Class) -> Result<Self, EditError> {
        let &(thing, place) = self.file.entries_of(name).first().ok_or_else(|| EditError::NoThing(name.to_owned()))?;
        self.changed(|document| {
            let table = document.get_mut(thing.kind.list())?.get_mut(place)?.as_table_like_mut()?;
            set(table, "class", class.name().into())?;
            let comments: String =
                MATERIAL_KEYS.into_iter().chain(["confidence"]).map(|key| remove(table, key)).collect();
            document.set_trailing(comments + document.trailing().as_str().unwrap_or_default());
            Some(())
        })
    }

    fn taped(&self, blueprint: &Blueprint, wall: Option<&str>, length_m: f32) -> Result<Self, EditError> {
        let old_m = match (wall, blueprint.spaces.first()) {
            (None, Some(first)) => first.ceiling.range().1 - first.floor.range().0,
            _ => {
                let (space, index) = find_wall(blueprint, wall.unwrap_or("ceiling"))?;
                blueprint.spaces[space].outline().edges().nth(index).map_or(0.0, Edge::length)
            }
        };
        let factor =
            Some(length_m / old_m).filter(|factor| factor.is_normal() && *factor > 0.0).ok_or(EditError::Number)?;
        let mut scaled = blueprint.clone();
        for space in &mut scaled.spaces {
            let heights = space.floor.heights.iter_mut().chain(&mut space.ceiling.heights);
            space.corners.iter_mut().chain(heights).for_each(|point| *point *= factor);
        }
        scaled
            .things
            .iter_mut()
            .for_each(|thing| (thing.centre, thing.size) = (factor * thing.centre, factor * thing.size));
        let (room, point) = (&self.file.room, |point: Vec3| numbers(&(factor * point).to_array()));
        self.reshaped(&scaled, |document| {
            for (name, &position) in &room.positions {
                set(document.get_mut("positions")?.as_table_like_mut()?, name, point(position))?;
            }
            for (place, source) in room.sources.iter().enumerate() {
                set(
                    document.get_mut("sources")?.get_mut(place)?.as_table_like_mut()?,
                    "position",
                    point(source.position),
                )?;
            }
            room.cameras().enumerate().try_for_each(|(index, camera)| {
                let table = camera_table(document, index)?;
                set(table, "position", point(camera.position))?;
                camera.depth.iter().try_for_each(|_| set(table, "depth_scale", number(factor * camera.depth_scale)))
            })
        })
    }

    fn with_photo_at(&self, photo: usize, at: Vec2, turn_deg: f32) -> Result<Self, EditError> {
        let camera: &Camera = self.file.room.cameras().nth(photo.wrapping_sub(1)).ok_or(EditError::NoCamera(photo))?;
        let rotation = Quat::from_rotation_z(turn_deg.to_radians()) * camera.world_from_camera;
        self.changed(|document| {
            let table = camera_table(document, photo - 1)?;
            table.remove("placed");
            set(table, "position", numbers(&at.extend(camera.position.z).to_array()))?;
            set(table, "rotation", Value::from_iter(rotation.to_array().map(number)))
        })
    }
}

fn piece<'a>(blueprint: &'a mut Blueprint, name: &str) -> Result<&'a mut [Thing], EditError> {
    let mut pieces = blueprint.things.chunk_by_mut(|a, b| a.name == b.name);
    pieces.find(|piece| piece[0].name == name).ok_or_else(|| EditError::NoThing(name.to_owned()))
}

/// The index of its space, and its own there.
fn find_wall(blueprint: &Blueprint, name: &str) -> Result<(usize, usize), EditError> {
    let within = |(index, space): (usize, &Space)| Some((index, space.walls.iter().position(|wall| wall == name)?));
    blueprint.spaces.iter().enumerate().find_map(within).ok_or_else(|| EditError::NoWall(name.to_owned()))
}

/// The turn from a piece's own axes, which are those of its first box, and its bounds along them.
fn extent(piece: &[Thing]) -> (Quat, Bounds) {
    let world_from_piece = Quat::from_rotation_z(piece[0].yaw_deg.to_radians());
    let corners = piece.iter().flat_map(|part| {
        let levels = [-0.5, 0.5].map(|side| part.centre.z + side * part.size.z);
        part.footprint().into_iter().flat_map(move |corner| levels.map(|level| corner.extend(level)))
    });
    (world_from_piece, Bounds::around(corners.map(|corner| world_from_piece.inverse() * corner)))
}

fn resize(piece: &mut [Thing], size: &[f32]) -> Result<(), EditError> {
    let size = match (size, piece[0].kind.sides()) {
        (&[x, y, z], 3) => Vec3::new(x, y, z),
        (&[x, y], 2) => Vec3::new(x, y, 0.0),
        _ => return Err(EditError::Sides { name: piece[0].name.clone(), count: piece[0].kind.sides() }),
    };
    match piece {
        [only] => {
            // A door stands on the floor as a box does.
            let rise_m = match only.kind {
                Kind::Box => size.z - only.size.z,
                Kind::Door => size.y - only.size.y,
                _ => 0.0,
            };
            (only.size, only.centre.z) = (size, only.centre.z + rise_m / 2.0);
        }
        _ => {
            let (world_from_piece, bounds) = extent(piece);
            let (factor, foot) = (size / bounds.size(), bounds.centre().with_z(bounds.min.z));
            let first_deg = piece[0].yaw_deg;
            for part in piece {
                part.centre = world_from_piece * (foot + factor * (world_from_piece.inverse() * part.centre - foot));
                let is_across = (part.yaw_deg - first_deg).to_radians().sin().abs() > 0.7;
                part.size *= if is_across { Vec3::new(factor.y, factor.x, factor.z) } else { factor };
            }
        }
    }
    Ok(())
}

fn turn(piece: &mut [Thing], by_deg: f32) {
    let (world_from_piece, bounds) = extent(piece);
    let (middle, turn) = (world_from_piece * bounds.centre(), Quat::from_rotation_z(by_deg.to_radians()));
    for part in piece {
        (part.centre, part.yaw_deg) = (middle + turn * (part.centre - middle), (part.yaw_deg + by_deg) % 360.0);
    }
}

/// Gives a space another outline. What lay on a wall or stood against it goes with it, and a wall pushes what it meets.
fn replan(blueprint: &mut Blueprint, space: usize, new: Outline) {
    let old = blueprint.spaces[space].outline();
    let sense = old.area_m2().signum();
    for (before, after) in old.edges().zip(new.edges()) {
        for piece in blueprint.things.chunk_by_mut(|a, b| a.name == b.name) {
            let centre = piece[0].centre.truncate();
            let foot = before.nearest(centre);
            let gap_to = |edge: Edge| {
                let corners = piece.iter().flat_map(Thing::footprint);
                corners.map(|corner| sense * (corner - edge.from).dot(edge.inward())).fold(f32::MAX, f32::min)
            };
            let is_before_it = (centre - foot).dot(before.along()).abs() < 1e-3;
            let shift = match piece[0].kind {
                Kind::Box if is_before_it && old.contains(centre) && gap_to(before) > -REACH_M => {
                    let wanted_m = if gap_to(before) < AGAINST_M { gap_to(before) } else { gap_to(after).max(0.0) };
                    sense * after.inward() * (wanted_m - gap_to(after))
                }
                _ if piece[0].is_on_wall() && is_before_it && foot.distance(centre) <= REACH_M => {
                    let is_parallel = piece[0].normal.truncate().dot(before.inward()).abs() > 0.99;
                    if is_parallel { after.nearest(foot) - foot } else { Vec2::ZERO }
                }
                _ => Vec2::ZERO,
            };
            piece.iter_mut().filter(|_| shift.length() > 5e-4).for_each(|part| part.centre += shift.extend(0.0));
        }
    }
    blueprint.spaces[space].corners = new.corners;
}

fn write_space(table: &mut dyn TableLike, old: &Space, new: &Space) -> Option<()> {
    if old != new && table.contains_key("shoebox") {
        return set(table, "shoebox", numbers(&new.corners[2].extend(new.ceiling.range().1).to_array()));
    }
    let pairs = |points: &[Vec2]| Value::from_iter(points.iter().map(|point| numbers(&point.to_array())));
    // Corner by corner, so that each keeps its comment.
    let list = table.get_mut("floor_plan").and_then(Item::as_array_mut);
    for (place, typed) in list.into_iter().flat_map(|list| list.iter_mut()).enumerate() {
        let place = place % new.corners.len();
        if old.corners[place] != new.corners[place] {
            let decor = typed.decor().clone();
            *typed = numbers(&new.corners[place].to_array());
            *typed.decor_mut() = decor;
        }
    }
    let sections: [(&str, &Section, &Section); 2] =
        [("floor", &old.floor, &new.floor), ("ceiling", &old.ceiling, &new.ceiling)];
    for (key, _, section) in sections.into_iter().filter(|(_, old, new)| old != new) {
        match table.get_mut(key).map(Item::as_table_like_mut) {
            Some(Some(own)) => set(own, "heights", pairs(&section.heights))?,
            None if key == "ceiling" => set(table, "height", rounded(section.range().1 - new.floor.range().0))?,
            _ => set(table, key, rounded(section.range().1))?,
        }
    }
    Some(())
}

fn write_thing(table: &mut dyn TableLike, old: &Thing, new: &Thing) -> Option<()> {
    let values = [
        (old.centre != new.centre).then(|| ("centre", numbers(&new.centre.to_array()))),
        (old.size != new.size).then(|| ("size", numbers(&new.size.to_array()[..new.kind.sides()]))),
        (old.yaw_deg != new.yaw_deg).then(|| ("yaw_deg", rounded(new.yaw_deg))),
        (old.open != new.open).then(|| ("open", rounded(new.open))),
    ];
    values.into_iter().flatten().try_for_each(|(key, value)| set(table, key, value))
}

fn camera_table(document: &mut DocumentMut, index: usize) -> Option<&mut dyn TableLike> {
    match index.checked_sub(1) {
        None => document.get_mut("camera")?.as_table_like_mut(),
        Some(place) => document.get_mut("cameras")?.get_mut(place)?.as_table_like_mut(),
    }
}

pub(super) fn set(table: &mut dyn TableLike, key: &str, value: Value) -> Option<()> {
    match table.get_mut(key) {
        Some(item) => replace(item, value)?,
        None => drop(table.insert(key, Item::Value(value))),
    }
    Some(())
}
