//! Changing materials, positions and sounds in a room file, with its comments and layout kept.

use std::collections::BTreeMap;

use glam::Vec3;
use toml_edit::{Array, Decor, DocumentMut, InlineTable, Item, Key, RawString, TableLike, Value};

use super::editable::with_line_ends_of;
use super::materials::MATERIAL_KEYS;
use super::surfaces::STARTING_ABSORPTION;
use super::{RoomError, RoomFile};
use crate::{Room, Surface, UnknownMaterial};

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edits {
    /// From a surface's name to that of its new material.
    pub materials: BTreeMap<String, String>,
    /// `None` removes the position.
    pub positions: BTreeMap<String, Option<Vec3>>,
    /// By the position's name. `None` removes the entry.
    pub sounds: BTreeMap<String, Option<String>>,
}

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("the room has no surface `{0}`")]
    NoSurface(String),
    #[error("`{0}` is no box, panel, door, opening or bay of the room file")]
    NoThing(String),
    #[error("`{0}` is no wall of a floor plan; the walls of a mesh are moved in the program that made it")]
    NoWall(String),
    #[error("of a shoebox, only the east and the north wall can move; write it as a `floor_plan` for the rest")]
    Shoebox,
    #[error("the size of `{name}` has {count} numbers")]
    Sides { name: String, count: usize },
    #[error("the room has no photo number {0}")]
    NoCamera(usize),
    #[error("a length, a size or a place must be a finite number of metres, and a length above zero")]
    Number,
    #[error(transparent)]
    Material(#[from] UnknownMaterial),
    #[error("a mesh has no place for materials; write a room file beside it, as `panaural info` shows, and open that")]
    BareMesh,
    #[error("the room is a mesh, and has no floor plan to draw")]
    NoPlan,
    #[error("the room file has letters that are not UTF-8, which saving would spoil; save it as UTF-8 in an editor")]
    NotUtf8,
    #[error("the room file is written in a way that cannot take this change; make it in an editor")]
    Unwritable,
    #[error(transparent)]
    Room(#[from] RoomError),
}

panaural_job::fault!(EditError { Self::Room(inner) => inner.fault_kind() });

impl RoomFile {
    /// The room as it would be with the edits.
    pub fn room_with(&self, edits: &Edits) -> Result<Room, EditError> {
        let mut room = self.room.clone();
        for (name, material) in &edits.materials {
            let surface = room.surface_mut(name).ok_or_else(|| EditError::NoSurface(name.clone()))?;
            (surface.material, surface.confidence) = (self.material(material)?, None);
        }
        apply(&mut room.positions, &edits.positions);
        apply(&mut room.sounds, &edits.sounds);
        Ok(room)
    }

    /// The new contents of the file, given the `bytes` that this room was read from. They are read back and checked to
    /// give [`room_with`](Self::room_with).
    pub fn text_with(&self, bytes: &[u8], edits: &Edits) -> Result<String, EditError> {
        self.blueprint.as_ref().ok_or(EditError::BareMesh)?;
        let wanted = self.room_with(edits)?;
        let (old, _, false) = encoding_rs::UTF_8.decode(bytes) else { return Err(EditError::NotUtf8) };
        let mut document: DocumentMut = old.parse().map_err(|_| EditError::Unwritable)?;

        for surface in wanted.surfaces.iter().filter(|surface| edits.materials.contains_key(&surface.name)) {
            let done = match self.entries_of(&surface.name).first() {
                Some(&(thing, place)) => set_in_list(&mut document, thing.kind.list(), place, surface),
                None => set_in_surfaces(&mut document, surface),
            };
            done.ok_or(EditError::Unwritable)?;
        }
        for (name, position) in &edits.positions {
            let point = position.map(|position| Array::from_iter(position.to_array().map(number)).into());
            set_entry(&mut document, "positions", name, point).ok_or(EditError::Unwritable)?;
        }
        for (name, sound) in &edits.sounds {
            set_entry(&mut document, "sounds", name, sound.as_ref().map(Value::from)).ok_or(EditError::Unwritable)?;
        }

        let text = with_line_ends_of(&old, &document);
        if !is_alike(&Self::parse(&text, &self.inputs[0])?.room, &wanted) {
            return Err(EditError::Unwritable);
        }
        Ok(if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { format!("{BYTE_ORDER_MARK}{text}") } else { text })
    }
}

fn apply<T: Clone>(entries: &mut BTreeMap<String, T>, changes: &BTreeMap<String, Option<T>>) {
    for (name, value) in changes {
        match value {
            Some(value) => entries.insert(name.clone(), value.clone()),
            None => entries.remove(name),
        };
    }
}

fn is_alike(first: &Room, second: &Room) -> bool {
    let traits = |surface: &Surface| (surface.class, surface.material.absorption, surface.material.scattering);
    first.positions == second.positions
        && first.sounds == second.sounds
        && first.surfaces.iter().map(traits).eq(second.surfaces.iter().map(traits))
}

fn set_in_list(document: &mut DocumentMut, list: &str, place: usize, surface: &Surface) -> Option<()> {
    set_material(document.get_mut(list)?.get_mut(place)?, &surface.material.name)
}

fn set_in_surfaces(document: &mut DocumentMut, surface: &Surface) -> Option<()> {
    let asks_t30 = document.contains_key("t30_s");
    let rules = section(document, "surfaces")?;
    let material = surface.material.name.as_str();
    if let Some(rule) = rules.get_mut(&surface.name) {
        return set_material(rule, material);
    }
    // With no rules at all such a room starts from one even absorption, which the first rule would take from it.
    if asks_t30 && rules.is_empty() {
        rules.insert("*", Item::Value(number(STARTING_ABSORPTION)));
    }
    // A rule of its own hides the wider one that may have given the surface its class.
    let rule = if rules.iter().any(|(_, rule)| rule.get("class").is_some()) {
        let class = surface.class.map_or("none", |class| class.name());
        Value::from(InlineTable::from_iter([("class", class), ("material", material)]))
    } else {
        Value::from(material)
    };
    rules.insert(&surface.name, Item::Value(rule));
    Some(())
}

fn set_material(rule: &mut Item, material: &str) -> Option<()> {
    let Some(table) = rule.as_table_like_mut() else { return replace(rule, material.into()) };
    let outdated = MATERIAL_KEYS.into_iter().chain(["confidence"]).filter(|&key| key != "material");
    let comments: String = outdated.map(|key| remove(table, key)).collect();
    match table.get_mut("material") {
        Some(old) => replace(old, material.into())?,
        None => drop(table.insert("material", Item::Value(material.into()))),
    }
    prepend(table.key_mut("material")?.leaf_decor_mut(), &comments);
    if let Some(inline) = rule.as_inline_table_mut().filter(|inline| comments_in_table(*inline).is_empty()) {
        inline.fmt();
    }
    Some(())
}

/// No value removes the entry, and moves its comments to the file's end.
fn set_entry(document: &mut DocumentMut, heading: &str, name: &str, value: Option<Value>) -> Option<()> {
    let entries = section(document, heading)?;
    let Some(value) = value else {
        let comments = remove(entries, name);
        let trailing = format!("{comments}{}", document.trailing().as_str().unwrap_or_default());
        document.set_trailing(trailing);
        return Some(());
    };
    match entries.get_mut(name) {
        Some(old) => replace(old, value)?,
        None => drop(entries.insert(name, Item::Value(value))),
    }
    Some(())
}

pub(super) fn section<'a>(document: &'a mut DocumentMut, name: &str) -> Option<&'a mut dyn TableLike> {
    document.entry(name).or_insert(toml_edit::table()).as_table_like_mut()
}

/// Widening would write 0.2 as 0.20000000298023224.
pub(super) fn number(value: f32) -> Value {
    value.to_string().parse().unwrap_or_else(|_| f64::from(value).into())
}

/// Puts a value in the place of another, between the same spaces and before the same comment.
pub(super) fn replace(item: &mut Item, mut new: Value) -> Option<()> {
    let old = item.as_value_mut()?;
    *new.decor_mut() = std::mem::take(old.decor_mut());
    let within = comments_in_value(old);
    if !within.is_empty() {
        let after = new.decor().suffix().and_then(RawString::as_str).unwrap_or_default().to_owned();
        new.decor_mut().set_suffix(format!("{after}\n{}", within.trim_end()));
    }
    *old = new;
    Some(())
}

/// Removes an entry, and returns the comments that went with it, each on a line.
pub(super) fn remove(table: &mut dyn TableLike, key: &str) -> String {
    let comments = table.get_key_value(key).map(|(key, item)| comments_in_entry(key, item));
    table.remove(key);
    comments.unwrap_or_default()
}

fn prepend(decor: &mut Decor, comments: &str) {
    if !comments.is_empty() {
        decor.set_prefix(format!("{comments}{}", decor.prefix().and_then(RawString::as_str).unwrap_or_default()));
    }
}

pub(super) fn comments_in_entry(key: &Key, item: &Item) -> String {
    let in_item = match item {
        Item::Value(value) => comments_in_value(value),
        Item::Table(table) => comments_around(table.decor()) + &comments_in_table(table),
        Item::None | Item::ArrayOfTables(_) => String::new(),
    };
    comments_around(key.leaf_decor()) + &in_item
}

fn comments_in_table(table: &dyn TableLike) -> String {
    let entries = table.iter().filter_map(|(name, _)| table.get_key_value(name));
    entries.map(|(key, item)| comments_in_entry(key, item)).collect()
}

fn comments_in_value(value: &Value) -> String {
    let within = match value {
        Value::Array(list) => list.iter().map(comments_in_value).collect::<String>() + &comments_in(list.trailing()),
        Value::InlineTable(table) => comments_in_table(table) + &comments_in(table.trailing()),
        _ => String::new(),
    };
    within + &comments_around(value.decor())
}

fn comments_around(decor: &Decor) -> String {
    [decor.prefix(), decor.suffix()].into_iter().flatten().map(comments_in).collect()
}

fn comments_in(space: &RawString) -> String {
    let lines = space.as_str().unwrap_or_default().lines().map(str::trim);
    lines.filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}
