//! The bass of a field, as the waves themselves.

use glam::{Quat, Vec3};
use panaural_signal::{Audio, Band};

use super::{Arrival, SPEED_OF_SOUND};

/// A response in first-order ambisonics, at a low rate. Below its crossover it takes the place of a field's arrivals and
/// late energy.
#[derive(Clone, Debug, PartialEq)]
pub struct LowBand {
    pub crossover_hz: f32,
    rate: u32,
    /// The frames before the emission, in which its filter rings.
    lead: usize,
    pressure: Vec<f32>,
    /// In the world frame. A plane wave has its pressure times the direction that it comes from.
    flow: Vec<Vec3>,
    /// Arrivals that it holds too, and that someone else plays.
    pub(crate) played_apart: Vec<Arrival>,
}

impl LowBand {
    pub fn new(crossover_hz: f32, rate: u32, lead: usize, pressure: Vec<f32>, flow: Vec<Vec3>) -> Self {
        Self { crossover_hz, rate, lead, pressure, flow, played_apart: Vec::new() }
    }

    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// It begins some milliseconds before the emission.
    pub fn pressure(&self) -> &[f32] {
        &self.pressure
    }

    /// Whether the greater part of an octave is the waves'.
    pub fn has(&self, band: Band) -> bool {
        Self::is_below(band, self.crossover_hz)
    }

    pub fn is_below(band: Band, crossover_hz: f32) -> bool {
        band.centre_hz() as f32 <= crossover_hz
    }

    /// Responses this far apart can be faded between: a third of the shortest wavelength.
    pub fn spacing_m(crossover_hz: f32) -> f32 {
        SPEED_OF_SOUND / (3.0 * crossover_hz)
    }

    pub fn duration_s(&self) -> f64 {
        self.pressure.len().saturating_sub(self.lead) as f64 / f64::from(self.rate)
    }

    pub(crate) fn turned(&self, turn: Quat) -> Self {
        let arrival = |&arrival: &Arrival| Arrival { direction: turn * arrival.direction, ..arrival };
        let (flow, played_apart) =
            (self.flow.iter().map(|&flow| turn * flow).collect(), self.played_apart.iter().map(arrival).collect());
        Self { flow, played_apart, pressure: self.pressure.clone(), ..*self }
    }

    /// The first so many channels of AmbiX, and the seconds by which they begin before the emission.
    pub(crate) fn ambix(&self, channels: usize) -> (Audio, f64) {
        let flows = [1, 2, 0].into_iter().map(|axis| self.flow.iter().map(|flow| flow[axis]).collect());
        let all = [self.pressure.clone()].into_iter().chain(flows).take(channels);
        (Audio::new(self.rate, all.collect()), self.lead as f64 / f64::from(self.rate))
    }
}
