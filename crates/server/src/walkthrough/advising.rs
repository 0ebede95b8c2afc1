//! A standard's verdict in the viewer, and the room as it sounds with the treatment.
//!
//! The scenery and the surfaces stay those of the untreated room, and the page draws the panels over them. So a switch
//! between before and after loads nothing.

use std::sync::Arc;

use panaural::measuring::advice::{Advice, Brief, Goal, Limit, Use, advise};
use panaural::room::{EditableRoom, Panel, RoomFile};
use panaural::signal::PerBand;
use panaural_job::Result;
use serde::Serialize;

use super::{Acoustics, Walkthrough, WalkthroughError};
use crate::failure::for_page;

pub(super) struct Advised {
    named: Use,
    advice: Advice,
    /// With the people that the standard prescribes.
    before: Acoustics,
    after: Option<Acoustics>,
}

#[derive(Clone, Debug, Serialize)]
pub struct AdviceDescription {
    #[serde(flatten)]
    pub named: Use,
    pub passes: Option<bool>,
    pub verdict: String,
    pub remedy: Option<String>,
    pub people: f32,
    pub limits: Vec<Limit>,
    pub before_t30_s: PerBand<Option<f32>>,
    /// `None` if there is no treatment.
    pub after_t30_s: Option<PerBand<Option<f32>>>,
    pub panels: Vec<[glam::Vec3; 4]>,
    pub is_applied: bool,
    pub warnings: Vec<String>,
}

impl Walkthrough {
    /// Judges the room with its unsaved materials. `None` puts the advice away.
    pub fn with_advice(&self, named: Option<Use>, people: Option<u32>) -> Result<Self> {
        let advised = |named: Use| -> Result<Arc<Advised>> {
            let mut file = self.file().clone();
            file.room = file.room_with(&self.edits)?;
            let advice = advise(&file, &Brief { people, ..Brief::new(Goal::Standard(named)) }, &|_, _| {})?;
            let after =
                advice.treatment.as_ref().map(|treatment| Acoustics::new(&treatment.room, self.waves())).transpose()?;
            Ok(Advised { named, before: Acoustics::new(&advice.room, self.waves())?, after, advice }.into())
        };
        Ok(Self { advised: named.map(advised).transpose()?, is_treated: false, ..self.clone() })
    }

    pub fn with_treatment(&self, is_applied: bool) -> Self {
        Self {
            is_treated: is_applied && self.advised.as_ref().is_some_and(|advised| advised.after.is_some()),
            ..self.clone()
        }
    }

    /// The room as it is to sound now.
    pub(super) fn heard(&self) -> &Acoustics {
        let Some(advised) = &self.advised else { return &self.acoustics };
        advised.after.as_ref().filter(|_| self.is_treated).unwrap_or(&advised.before)
    }

    /// A room file's text with the treatment, if that is applied.
    pub(super) fn with_panels(&self, text: String, disk: &RoomFile) -> Result<String> {
        let Some(treatment) =
            self.advised.as_ref().and_then(|advised| advised.advice.treatment.as_ref()).filter(|_| self.is_treated)
        else {
            return Ok(text);
        };
        if disk.room.t30_s.is_some() {
            return Err(WalkthroughError::AsksT30.into());
        }
        let (mark, plain) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
        let treated = EditableRoom::parse(plain.to_owned(), &disk.inputs[0])?
            .with_panels(&treatment.panels())?
            .text
            .unwrap_or_default();
        Ok(mark.to_owned() + &treated)
    }

    pub(super) fn describe_advice(&self) -> Option<AdviceDescription> {
        let Advised { named, advice, .. } = &**self.advised.as_ref()?;
        let blocks = advice.treatment.iter().flat_map(|treatment| &treatment.items).flat_map(|item| &item.blocks);
        // Just off the wall, so that the two do not flicker.
        let lifted = |panel: Panel| panel.corners().map(|corner| corner + 0.02 * panel.normal);
        Some(AdviceDescription {
            named: *named,
            passes: advice.before.passes,
            verdict: advice.verdict(),
            remedy: advice.remedy(),
            people: advice.people,
            limits: advice.target.limits.clone(),
            before_t30_s: advice.before.t30_s,
            after_t30_s: advice.treatment.as_ref().map(|treatment| treatment.after.t30_s),
            panels: blocks.map(|block| lifted(block.panel)).collect(),
            is_applied: self.is_treated,
            warnings: advice.warnings.iter().map(|warning| for_page(warning)).collect(),
        })
    }
}
