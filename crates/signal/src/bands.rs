//! The octave bands on which materials, air and sound fields are described.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

pub const BAND_COUNT: usize = 9;

/// An octave band, named by its nominal centre frequency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Band {
    Hz63,
    Hz125,
    Hz250,
    Hz500,
    Hz1000,
    Hz2000,
    Hz4000,
    Hz8000,
    Hz16000,
}

impl Band {
    pub const ALL: [Band; BAND_COUNT] = {
        use Band::*;
        [Hz63, Hz125, Hz250, Hz500, Hz1000, Hz2000, Hz4000, Hz8000, Hz16000]
    };

    pub fn nominal_hz(self) -> u32 {
        [63, 125, 250, 500, 1000, 2000, 4000, 8000, 16000][self as usize]
    }

    /// The exact centre, in octaves of ratio two from 1 kHz.
    pub fn centre_hz(self) -> f64 {
        1000.0 * 2f64.powi(self as i32 - Band::Hz1000 as i32)
    }
}

/// An octave or a third of one, as the analysis filters it: by IEC 61260, in which ten thirds make a decade.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Passband {
    pub nominal_hz: u32,
    pub centre_hz: f64,
    /// Its width.
    pub octaves: f64,
}

impl From<Band> for Passband {
    fn from(band: Band) -> Self {
        Self::of_thirds(3 * band as usize + 1, 3)
    }
}

impl Passband {
    /// The thirds of every [`Band`], from 50 Hz to 20 kHz.
    pub fn thirds() -> impl Iterator<Item = Self> {
        (0..3 * BAND_COUNT).map(|step| Self::of_thirds(step, 1))
    }

    /// Centred so many thirds above 50 Hz.
    fn of_thirds(step: usize, width: u8) -> Self {
        const DECADE_HZ: [u32; 10] = [50, 63, 80, 100, 125, 160, 200, 250, 315, 400];
        Self {
            nominal_hz: DECADE_HZ[step % 10] * 10u32.pow(step as u32 / 10),
            centre_hz: 10f64.powf(1.7 + step as f64 / 10.0),
            octaves: f64::from(width) * std::f64::consts::LOG2_10 / 10.0,
        }
    }

    /// The time in which the band's envelope can change: for an octave, one period of its centre.
    pub fn period_s(self) -> f64 {
        (self.centre_hz * self.octaves).recip()
    }
}

/// One value for each octave band.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PerBand<T = f32>(pub [T; BAND_COUNT]);

impl<T: Copy> PerBand<T> {
    pub const fn splat(value: T) -> Self {
        Self([value; BAND_COUNT])
    }

    pub fn from_fn(value_at: impl FnMut(Band) -> T) -> Self {
        Self(Band::ALL.map(value_at))
    }

    pub fn map<U>(self, change: impl FnMut(T) -> U) -> PerBand<U> {
        PerBand(self.0.map(change))
    }

    pub fn zip_with<U: Copy, V>(self, other: PerBand<U>, mut join: impl FnMut(T, U) -> V) -> PerBand<V> {
        PerBand(std::array::from_fn(|band| join(self.0[band], other.0[band])))
    }
}

impl<T> Index<Band> for PerBand<T> {
    type Output = T;

    fn index(&self, band: Band) -> &T {
        &self.0[band as usize]
    }
}

impl<T> IndexMut<Band> for PerBand<T> {
    fn index_mut(&mut self, band: Band) -> &mut T {
        &mut self.0[band as usize]
    }
}

impl PerBand {
    #[inline]
    pub fn sum(self) -> f32 {
        // In pairs, so that the additions need not wait for each other.
        let [a, b, c, d, e, f, g, h, i] = self.0;
        ((a + e) + (c + g)) + ((b + f) + (d + h)) + i
    }

    #[inline]
    pub fn max(self) -> f32 {
        self.0.into_iter().fold(f32::NEG_INFINITY, f32::max)
    }
}

/// Arithmetic band by band, with another set of values or with one number.
macro_rules! band_by_band {
    ($($operator:ident $method:ident),*) => {$(
        impl std::ops::$operator for PerBand {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                self.zip_with(other, std::ops::$operator::$method)
            }
        }

        impl std::ops::$operator<f32> for PerBand {
            type Output = Self;

            #[inline]
            fn $method(self, other: f32) -> Self {
                self.$method(Self::splat(other))
            }
        }
    )*};
}

band_by_band!(Add add, Sub sub, Mul mul, Div div);

impl std::ops::AddAssign for PerBand {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}
