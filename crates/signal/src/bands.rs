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
