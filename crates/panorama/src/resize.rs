//! Scaling a panorama.

use image::RgbImage;
use rayon::prelude::*;

/// Scales a panorama: by averaging over each new pixel's area when shrinking, and linearly, across the seam too, when
/// enlarging.
pub fn resize(photo: &RgbImage, width: u32, height: u32) -> RgbImage {
    if photo.dimensions() == (width, height) {
        return photo.clone();
    }
    if photo.dimensions() == (2 * width, 2 * height) {
        return halved(photo);
    }
    let (old_width, old_height) = (photo.width() as isize, photo.height() as isize);
    let columns = footprints(photo.width(), width, |column| column.rem_euclid(old_width));
    let rows = footprints(photo.height(), height, |row| row.clamp(0, old_height - 1));
    let old_rows: Vec<&[u8]> = photo.chunks_exact(3 * old_width as usize).collect();
    let mut resized = RgbImage::new(width, height);
    resized.par_chunks_mut(3 * width as usize).zip(rows).for_each_init(Vec::new, |blend, (new_row, taps)| {
        blend.clear();
        blend.resize(3 * old_width as usize, 0.0_f32);
        for (row, weight) in taps {
            blend.iter_mut().zip(old_rows[row]).for_each(|(sum, &value)| *sum += weight * f32::from(value));
        }
        let blend = blend.as_chunks::<3>().0;
        for (pixel, taps) in new_row.as_chunks_mut::<3>().0.iter_mut().zip(&columns) {
            let add = |sum: [f32; 3], &(column, weight): &(usize, f32)| {
                std::array::from_fn(|channel| sum[channel] + weight * blend[column][channel])
            };
            *pixel = taps.iter().fold([0.5; 3], add).map(|value| value as u8);
        }
    });
    resized
}

/// The commonest case, in whole numbers.
fn halved(photo: &RgbImage) -> RgbImage {
    let (mut half, length) = (RgbImage::new(photo.width() / 2, photo.height() / 2), 3 * photo.width() as usize);
    half.par_chunks_mut(length / 2).zip(photo.par_chunks(2 * length)).for_each(|(row, both)| {
        let pairs = both[..length].as_chunks::<6>().0.iter().zip(both[length..].as_chunks::<6>().0);
        for (pixel, (upper, lower)) in row.as_chunks_mut::<3>().0.iter_mut().zip(pairs) {
            let column = |index: usize| u16::from(upper[index]) + u16::from(lower[index]);
            (0..3).for_each(|channel| pixel[channel] = ((column(channel) + column(channel + 3) + 2) / 4) as u8);
        }
    });
    half
}

/// For each new pixel on one axis, the old pixels under it and their shares. A box one old pixel wide interpolates
/// linearly, so the same rule enlarges.
fn footprints(old: u32, new: u32, inside: impl Fn(isize) -> isize) -> Vec<Vec<(usize, f32)>> {
    let step = f64::from(old) / f64::from(new);
    let span = step.max(1.0);
    let footprint = |index| {
        let start = (f64::from(index) + 0.5) * step - span / 2.0;
        let share = |pixel: f64| ((pixel + 1.0).min(start + span) - pixel.max(start)) / span;
        let covered = start.floor() as isize..(start + span).ceil() as isize;
        covered.map(|pixel| (inside(pixel) as usize, share(pixel as f64) as f32)).collect()
    };
    (0..new).map(footprint).collect()
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    #[test]
    fn shrinking_averages_areas() {
        let stripes = RgbImage::from_fn(12, 6, |x, _| Rgb([if x % 3 == 0 { 240 } else { 0 }, 255, 20 * x as u8]));
        let small = resize(&stripes, 4, 2);
        assert_eq!([small.get_pixel(0, 0).0, small.get_pixel(3, 1).0], [[80, 255, 20], [80, 255, 200]]);
        assert_eq!(resize(&stripes, 6, 3).get_pixel(1, 2).0, [120, 255, 50]);
    }

    #[test]
    fn enlarging_blends_across_the_seam() {
        let photo = RgbImage::from_fn(4, 2, |x, _| Rgb([if x == 3 { 200 } else { 0 }; 3]));
        assert_eq!(resize(&photo, 8, 4).get_pixel(0, 0).0, [50; 3]);
    }
}
