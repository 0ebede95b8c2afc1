//! A value for each pixel, and the filters that all stages share. Columns wrap around; rows end.

use std::ops::{Index, IndexMut};

use image::RgbImage;
use panaural_panorama::vectorised;
use pulp::Arch;
use rayon::prelude::*;

#[derive(Clone, Debug, PartialEq)]
pub struct Grid<T> {
    pub width: usize,
    pub height: usize,
    /// Row by row from the top.
    pub values: Vec<T>,
}

impl<T: Copy + Default + Send + Sync> Grid<T> {
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, height, values: vec![T::default(); width * height] }
    }

    /// Fills the rows as [`Self::update_rows`] does.
    pub fn from_rows(width: usize, height: usize, fill: impl Fn(usize, &mut [T]) + Sync) -> Self {
        let mut grid = Self::new(width, height);
        grid.update_rows(fill);
        grid
    }

    /// Works on the rows on all cores. If `update` is marked `#[inline(always)]`, its loops get the widest vector
    /// instructions that the processor has.
    pub fn update_rows(&mut self, update: impl Fn(usize, &mut [T]) + Sync) {
        let (rows, arch) = (self.values.par_chunks_mut(self.width), Arch::new());
        rows.enumerate().for_each(|(y, row)| {
            vectorised(
                arch,
                #[inline(always)]
                || update(y, row),
            )
        });
    }

    pub fn from_fn(width: usize, height: usize, value: impl Fn(usize, usize) -> T + Sync) -> Self {
        Self::from_rows(width, height, |y, row| row.iter_mut().enumerate().for_each(|(x, at)| *at = value(x, y)))
    }

    pub fn map<U: Copy + Default + Send + Sync>(&self, change: impl Fn(T) -> U + Sync) -> Grid<U> {
        Grid::from_rows(self.width, self.height, |y, row| {
            row.iter_mut().zip(self.row(y)).for_each(|(new, &old)| *new = change(old));
        })
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[T] {
        &self.values[y * self.width..][..self.width]
    }

    /// Rows `y - 1`, `y` and `y + 1`, as [`Self::row_near`] gives them.
    #[inline(always)]
    pub fn rows_around(&self, y: usize) -> [&[T]; 3] {
        [self.row_near(y, -1), self.row(y), self.row_near(y, 1)]
    }

    /// The row `offset` below row `y`, or the last one on that side.
    #[inline(always)]
    pub fn row_near(&self, y: usize, offset: isize) -> &[T] {
        self.row(y.saturating_add_signed(offset).min(self.height - 1))
    }

    /// The value at an offset from a pixel, which must be less than the width.
    #[inline(always)]
    pub fn near(&self, (x, y): (usize, usize), right: isize, down: isize) -> T {
        let column = x.wrapping_add_signed(right);
        let wrapped = if column < self.width { column } else { column.wrapping_add(self.width) % self.width };
        self.row_near(y, down)[wrapped]
    }
}

impl<T> Index<(usize, usize)> for Grid<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, (x, y): (usize, usize)) -> &T {
        &self.values[y * self.width + x]
    }
}

impl<T> IndexMut<(usize, usize)> for Grid<T> {
    #[inline(always)]
    fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut T {
        &mut self.values[y * self.width + x]
    }
}

/// A row with `margin` values from across the seam on each side.
#[inline]
pub(crate) fn wrapped<T: Copy>(row: &[T], margin: usize) -> Vec<T> {
    [&row[row.len() - margin..], row, &row[..margin]].concat()
}

/// The nearest whole number to a small value that is not negative. Adding 2²³ leaves it in the low bits, which
/// vectorises where a saturating cast does not.
#[inline(always)]
pub(crate) fn rounded(value: f32) -> u16 {
    (value + 8_388_608.0).to_bits() as u16
}

impl Grid<f32> {
    /// Brightness from 0 to 255. It is JPEG's luma, the channel that cameras keep at full resolution.
    pub fn brightness(photo: &RgbImage) -> Self {
        let (pixels, width) = (photo.as_chunks::<3>().0, photo.width() as usize);
        Self::from_rows(
            width,
            photo.height() as usize,
            #[inline(always)]
            |y, row| {
                for (luma, &[red, green, blue]) in row.iter_mut().zip(&pixels[y * width..]) {
                    *luma = 0.299 * f32::from(red) + 0.587 * f32::from(green) + 0.114 * f32::from(blue);
                }
            },
        )
    }

    /// Half the size, through the binomial filter of four taps.
    pub fn halved(&self) -> Self {
        Self::from_rows(
            self.width / 2,
            self.height / 2,
            #[inline(always)]
            |y, row| {
                let ([a, b, c], d) = (self.rows_around(2 * y), self.row_near(2 * y, 2));
                let blend: Vec<f32> =
                    a.iter().zip(b).zip(c).zip(d).map(|(((a, b), c), d)| a + d + 3.0 * (b + c)).collect();
                let blend = wrapped(&blend, 1);
                let pairs = blend.as_chunks::<2>().0;
                for (value, ([a, b], [c, d])) in row.iter_mut().zip(pairs.iter().zip(&pairs[1..])) {
                    *value = (a + d + 3.0 * (b + c)) / 64.0;
                }
            },
        )
    }

    /// Blurred by three taps on each axis, of which the outer ones have the weight `side`.
    pub fn blurred(&self, side: f32) -> Self {
        #[inline(always)]
        fn mix(row: &mut [f32], [a, b, c]: [&[f32]; 3], side: f32) {
            for (((value, a), b), c) in row.iter_mut().zip(a).zip(b).zip(c) {
                *value = side * (a + c) + (1.0 - 2.0 * side) * b;
            }
        }
        Self::from_rows(
            self.width,
            self.height,
            #[inline(always)]
            |y, row| {
                mix(row, self.rows_around(y), side);
                let blend = wrapped(row, 1);
                mix(row, [&blend, &blend[1..], &blend[2..]], side);
            },
        )
    }

    /// The slope to the right and downward, by central differences.
    #[inline(always)]
    pub(crate) fn gradient(&self, at: (usize, usize)) -> glam::Vec2 {
        0.5 * glam::Vec2::new(self.near(at, 1, 0) - self.near(at, -1, 0), self.near(at, 0, 1) - self.near(at, 0, -1))
    }
}
