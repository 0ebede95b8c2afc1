//! From a field to the response that a request asks for.

use std::sync::OnceLock;

use panaural_signal::Audio;
use panaural_spatial::{LowBand, Microphone, Renderer, SoundField};

use super::Request;
use crate::asked_t30::{Times, trim};

/// Its tables are made once, when they are first needed.
pub(super) struct Recorder<'a> {
    request: &'a Request,
    speed_of_sound: f32,
    is_for_many: bool,
    omni: OnceLock<Renderer>,
    other: OnceLock<Renderer>,
}

impl<'a> Recorder<'a> {
    pub fn new(request: &'a Request, speed_of_sound: f32, responses: usize) -> Self {
        Self { request, speed_of_sound, is_for_many: responses > 2, omni: OnceLock::new(), other: OnceLock::new() }
    }

    fn renderer(&self, microphone: &Microphone) -> &Renderer {
        let kept = if matches!(microphone, Microphone::Omni) { &self.omni } else { &self.other };
        kept.get_or_init(|| {
            let renderer = Renderer::new(microphone, self.request.rate, self.speed_of_sound);
            if self.is_for_many { renderer.mostly_facing(self.request.world_from_listener) } else { renderer }
        })
    }

    pub fn omni(&self, field: &SoundField) -> Audio {
        self.renderer(&Microphone::Omni).render(field, self.request.world_from_listener, self.request.settings.seed)
    }

    /// Gives a field of rays the T30 that is asked, and then its low band. Returns its omnidirectional response, if that was
    /// made on the way, and the times that were measured.
    pub fn trim(&self, field: &mut SoundField, asked_s: Option<Times>, low: Option<LowBand>) -> (Option<Audio>, Times) {
        let met = asked_s.map(|asked_s| trim::by_measuring(field, asked_s, |field| self.omni(field)));
        let (omni, measured_s) = met.map(|met| (met.audio, met.t30_s)).unzip();
        field.low = low;
        (omni.filter(|_| field.low.is_none()), measured_s.unwrap_or_default())
    }

    /// `omni` is the field's omnidirectional response, if that is at hand.
    pub fn record(&self, field: &SoundField, omni: Option<Audio>) -> Audio {
        let Request { microphone, world_from_listener, settings, part, .. } = self.request;
        let renderer = self.renderer(microphone);
        let whole = omni.filter(|_| matches!(microphone, Microphone::Omni));
        let whole = whole.unwrap_or_else(|| renderer.render(field, *world_from_listener, settings.seed));
        match *part {
            Some(part) => renderer.part_of(part, whole, field, field.onset_s(), *world_from_listener),
            None => whole,
        }
    }
}
