//! Changes to the room's shape, each of which can be undone until it is saved.

use std::sync::Arc;

use panaural::room::{Change, EditableRoom, Edits};
use panaural::table::text::decode;
use panaural_job::Result;

use super::acoustics::Acoustics;
use super::sources::PlacedSource;
use super::{Saved, Scenery, Walkthrough};

/// A change, and the room file that it gave.
pub(super) struct Step {
    change: Change,
    pub room: EditableRoom,
    /// The materials that had been chosen before it.
    edits_before: Edits,
}

impl Saved {
    fn editable(&self) -> EditableRoom {
        EditableRoom { file: self.file.clone(), text: (!self.file.is_bare_mesh()).then(|| decode(&self.bytes).into()) }
    }

    /// With the changes made to it, in memory.
    pub(super) fn after(&self, steps: &[Arc<Step>]) -> Result<Self> {
        // This refuses a file that saving would spoil.
        let mark =
            if self.file.text_with(&self.bytes, &Edits::default())?.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let EditableRoom { file, text } =
            steps.iter().try_fold(self.editable(), |room, step| room.with_change(&step.change))?;
        Ok(Self { file, bytes: (mark.to_owned() + &text.unwrap_or_default()).into_bytes() })
    }
}

impl Walkthrough {
    pub fn with_change(&self, change: Change) -> Result<Self> {
        let room = match self.steps.last() {
            Some(step) => step.room.with_change(&change),
            None => self.saved.editable().with_change(&change),
        }?;
        let mut edits = self.edits.clone();
        let is_reclassed = |surface: &str| matches!(&change, Change::Reclass { name, .. } if name == surface);
        edits.materials.retain(|name, _| room.file.room.surface(name).is_some() && !is_reclassed(name));
        let step = Step { change, room, edits_before: self.edits.clone() };
        self.reshaped([&self.steps[..], &[step.into()]].concat(), edits)
    }

    /// Takes back so many of the latest changes. Materials that were chosen since are kept where their surfaces are.
    pub fn undone(&self, count: usize) -> Result<Self> {
        let (kept, undone) = self.steps.split_at(self.steps.len().saturating_sub(count));
        let room = kept.last().map_or(&self.saved.file.room, |step| &step.room.file.room);
        let mut edits = self.edits.clone();
        for step in undone {
            let was_dropped = |name: &String| step.room.file.room.surface(name).is_none();
            edits
                .materials
                .extend(step.edits_before.materials.clone().into_iter().filter(|(name, _)| was_dropped(name)));
        }
        edits.materials.retain(|name, _| room.surface(name).is_some());
        self.reshaped(kept.to_vec(), edits)
    }

    fn reshaped(&self, steps: Vec<Arc<Step>>, edits: Edits) -> Result<Self> {
        let file = steps.last().map_or(&self.saved.file, |step| &step.room.file);
        let acoustics = Acoustics::new(&file.room_with(&edits)?, self.waves())?;
        let place = |(index, &point)| PlacedSource::new(index, point, &file.room, self.saved.path(), &mut Vec::new());
        Ok(Self {
            scenery: Scenery::new(&file.room, self.saved.path(), Some(&self.scenery)).into(),
            sources: acoustics.sources.iter().enumerate().map(place).collect(),
            t30_s: acoustics.mean_t30_s()?,
            acoustics: acoustics.into(),
            advised: None,
            is_treated: false,
            steps,
            edits,
            ..self.clone()
        })
    }
}
