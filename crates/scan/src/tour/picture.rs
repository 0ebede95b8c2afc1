//! A flat picture of one value, row by row.

use glam::{Vec2, vec2};

#[derive(Clone, Default)]
pub(super) struct Picture {
    pub width: usize,
    pub values: Vec<f32>,
}

impl Picture {
    pub fn from_fn([width, height]: [usize; 2], at: impl Fn(Vec2) -> f32) -> Self {
        let row = |y: usize| (0..width).map(move |x| vec2(x as f32, y as f32));
        Self { width, values: (0..height).flat_map(row).map(at).collect() }
    }

    /// By linear interpolation. It is 0 outside.
    pub fn at(&self, pixel: Vec2) -> f32 {
        let last = vec2(self.width as f32, (self.values.len() / self.width) as f32) - 1.0;
        if !(pixel.cmpge(Vec2::ZERO) & pixel.cmplt(last)).all() {
            return 0.0;
        }
        let corner = pixel.as_usizevec2();
        let (at, share) = (corner.y * self.width + corner.x, pixel - corner.as_vec2());
        let [upper, lower] =
            [at, at + self.width].map(|at| self.values[at] + share.x * (self.values[at + 1] - self.values[at]));
        upper + share.y * (lower - upper)
    }

    pub fn with(mut self, other: &Self, join: impl Fn(f32, f32) -> f32) -> Self {
        self.values.iter_mut().zip(&other.values).for_each(|(own, &theirs)| *own = join(*own, theirs));
        self
    }

    pub fn blurred(&self, blur_px: f32) -> Self {
        let (reach, width, height) = ((2.5 * blur_px).ceil() as usize, self.width, self.values.len() / self.width);
        let taps: Vec<f32> =
            (0..=2 * reach).map(|tap| (-0.5 * ((tap as f32 - reach as f32) / blur_px).powi(2)).exp()).collect();
        let total: f32 = taps.iter().sum();
        let add = |sums: &mut [f32], tap: f32, row: &[f32]| {
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += tap / total * value)
        };
        let (mut values, mut padded) = (vec![0.0; self.values.len()], vec![0.0; width + 2 * reach]);
        for (y, row) in values.chunks_mut(width).enumerate() {
            padded.fill(0.0);
            for (offset, &tap) in taps.iter().enumerate() {
                add(
                    &mut padded[reach..],
                    tap,
                    &self.values[(y + offset).saturating_sub(reach).min(height - 1) * width..][..width],
                );
            }
            let (first, last) = (padded[reach], padded[reach + width - 1]);
            padded[..reach].fill(first);
            padded[reach + width..].fill(last);
            taps.iter().enumerate().for_each(|(offset, &tap)| add(row, tap, &padded[offset..]));
        }
        Self { width, values }
    }

    pub fn halved(&self) -> Self {
        let values = self.values.chunks(self.width).step_by(2).flat_map(|row| row.iter().copied().step_by(2));
        Self { width: self.width.div_ceil(2), values: values.collect() }
    }
}
