//! A room file in memory, for programs to change as a person would.

use std::path::Path;

use toml_edit::{DocumentMut, Item, Value};

use super::contents::write_objects;
use super::edit::{number, section};
use super::surfaces::closeness;
use super::{EditError, Edits, MOST_BYTES, RoomError, RoomFile};
use crate::{Objects, Panel, Surface};
use panaural_table::text::read_text;

/// Each change gives a new one, which has been read back and found sound. Comments are kept.
#[derive(Clone, Debug)]
pub struct EditableRoom {
    pub file: RoomFile,
    /// `None` for a bare mesh.
    pub text: Option<String>,
}

impl EditableRoom {
    /// As [`RoomFile::open`].
    pub fn open(path: &Path) -> Result<Self, RoomError> {
        let file = RoomFile::open(path)?;
        let text = (!file.is_bare_mesh()).then(|| read_text(&file.inputs[0], MOST_BYTES)).transpose();
        Ok(Self { text: text.map_err(|source| RoomError::Unreadable { path: file.inputs[0].clone(), source })?, file })
    }

    /// As [`RoomFile::parse`].
    pub fn parse(text: String, path: &Path) -> Result<Self, RoomError> {
        Ok(Self { file: RoomFile::parse(&text, path)?, text: Some(text) })
    }

    /// Sets a key under a heading, or above them all. No value removes it.
    pub fn with_value(&self, heading: Option<&str>, key: &str, value: Option<&toml::Value>) -> Result<Self, EditError> {
        self.changed(|document| {
            let table = match heading {
                Some(heading) => section(document, heading)?,
                None => document.as_table_mut(),
            };
            match value {
                Some(value) => table.insert(key, Item::Value(inline(value)?)),
                None => table.remove(key),
            };
            Some(())
        })
    }

    /// Adds a table to a list, such as `boxes` or `sources`.
    pub fn with_addition(&self, list: &str, addition: &toml::Value) -> Result<Self, EditError> {
        self.changed(|document| push(document, list, inline(addition)?))
    }

    /// As [`Room::with_panels`](crate::Room::with_panels). A material that the file does not know is written out.
    pub fn with_panels(&self, panels: &[(Panel, Surface)]) -> Result<Self, EditError> {
        let table = |(panel, Surface { name, material, .. }): &(Panel, Surface)| {
            let mut keys = vec![
                ("name", name.into()),
                ("centre", numbers(&panel.centre.to_array())),
                ("size", numbers(&panel.size.to_array())),
            ];
            let yaw_deg = panel.across.y.atan2(panel.across.x).to_degrees();
            keys.extend((panel.normal.z.abs() > 0.99 && yaw_deg.abs() > 1e-3).then(|| ("yaw_deg", rounded(yaw_deg))));
            match self.file.material(&material.name).is_ok_and(|known| known == *material) {
                true => keys.push(("material", material.name.as_str().into())),
                false => keys.extend([
                    ("absorption", numbers(&material.absorption.0)),
                    ("scattering", numbers(&material.scattering.0)),
                ]),
            }
            Value::from_iter(keys)
        };
        self.changed(|document| panels.iter().try_for_each(|panel| push(document, "panels", table(panel))))
    }

    /// Gives the file's objects the counts and shares of the first of these, and adds the rest.
    pub fn with_objects(&self, objects: &[Objects]) -> Result<Self, EditError> {
        let old = &self.file.room.objects;
        self.changed(|document| {
            for (place, (old, new)) in old.iter().zip(objects).enumerate().filter(|(_, (old, new))| old != new) {
                let table = document.get_mut("objects")?.get_mut(place)?.as_table_like_mut()?;
                let count = (old.count != new.count).then(|| ("count", i64::from(new.count).into()));
                for (key, value) in count.into_iter().chain([("present", number(new.present))]) {
                    super::change::set(table, key, value)?;
                }
            }
            objects.iter().skip(old.len()).try_for_each(|added| {
                let written: DocumentMut =
                    std::fmt::from_fn(|out| write_objects(out, added)).to_string().parse().ok()?;
                push(document, "objects", written["objects"][0].clone().into_value().ok()?)
            })
        })
    }

    /// Gives a material to every surface that a name, a pattern or a class picks, whatever it had.
    pub fn with_material(&self, surfaces: &str, material: &str) -> Result<Self, EditError> {
        let (all, mut edits) = (&self.file.room.surfaces, Edits::default());
        let is_name = all.iter().any(|surface| surface.name == surfaces);
        let picked = all.iter().filter(|each| match is_name {
            true => each.name == surfaces,
            false => closeness(surfaces, &each.name, each.class).is_some(),
        });
        edits.materials.extend(picked.map(|surface| (surface.name.clone(), material.to_owned())));
        if edits.materials.is_empty() {
            return Err(EditError::NoSurface(surfaces.to_owned()));
        }
        let text = self.file.text_with(self.text.as_ref().ok_or(EditError::BareMesh)?.as_bytes(), &edits)?;
        Ok(Self::parse(text, &self.file.inputs[0])?)
    }

    pub(super) fn changed(&self, change: impl FnOnce(&mut DocumentMut) -> Option<()>) -> Result<Self, EditError> {
        let old = self.text.as_ref().ok_or(EditError::BareMesh)?;
        let mut document = old.parse().map_err(|_| EditError::Unwritable)?;
        change(&mut document).ok_or(EditError::Unwritable)?;
        Ok(Self::parse(with_line_ends_of(old, &document), &self.file.inputs[0])?)
    }
}

pub(super) fn with_line_ends_of(old: &str, document: &DocumentMut) -> String {
    let text = document.to_string();
    if old.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}

pub(super) fn push(document: &mut DocumentMut, list: &str, table: Value) -> Option<()> {
    let list = document.entry(list).or_insert(toml_edit::array());
    match list.as_array_of_tables_mut() {
        Some(tables) => tables.push(Item::Value(table).into_table().ok()?),
        None => list.as_array_mut()?.push(table),
    }
    Some(())
}

pub(super) fn rounded(value: f32) -> Value {
    number(super::save::to_millimetres(value))
}

pub(super) fn numbers(values: &[f32]) -> Value {
    Value::from_iter(values.iter().copied().map(rounded))
}

pub(super) fn inline(value: &toml::Value) -> Option<Value> {
    value.to_string().parse().ok()
}
