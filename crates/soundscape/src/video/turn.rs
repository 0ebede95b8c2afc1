//! A data set's video, turned as its sound is.

use std::path::Path;

use glam::{Mat3, Vec3, vec2};
use panaural_panorama::video::{Encoding, Pixels, Reader, Video, Writer};
use panaural_panorama::{Equirect, is_panorama};

use crate::Result;
use crate::error::unusable;

/// `matrix` leads from where a thing was to where it is afterwards. The result has no sound, since the original's would
/// not be turned.
pub fn turn(input: &Path, matrix: Mat3, output: &Path) -> Result<()> {
    let video = Video::open(input)?;
    let size @ (width, height) = (video.size.0 / 2 * 2, video.size.1 / 2 * 2);
    // A mirror or a half turn about the line of sight moves the pixels of a perspective view as it does a panorama's.
    let keeps_view = matrix.x_axis.abs_diff_eq(Vec3::X, 1e-4) && matrix.y_axis.z.abs() < 1e-4;
    if !is_panorama(width, height) && !keeps_view {
        return Err(unusable(input, "it is no 360° video, and cannot be turned with its sound"));
    }
    let grid = Equirect::new(width, height);
    let origin = |at: u32| {
        let pixel =
            grid.pixel(matrix.transpose() * grid.direction(vec2((at % width) as f32, (at / width) as f32))).round();
        (pixel.y as u32).min(height - 1) * width + pixel.x.rem_euclid(width as f32) as u32
    };
    let origins: Vec<u32> = (0..width * height).map(origin).collect();
    let mut reader = Reader::new(&video, 0, size, Pixels::Rgb)?;
    let mut writer = Writer::new(
        output,
        &Encoding { size, pixels: Pixels::Rgb, original: &Video::silent(video.rate), comment: "" },
    )?;
    let (mut frame, mut turned) = (Vec::new(), vec![[0; 3]; origins.len()]);
    while reader.read(&mut frame)? {
        let pixels = frame.as_chunks::<3>().0;
        turned.iter_mut().zip(&origins).for_each(|(pixel, &origin)| *pixel = pixels[origin as usize]);
        writer.write(turned.as_flattened())?;
    }
    reader.warning().map_or(Ok(()), |damage| Err(unusable(input, damage)))?;
    Ok(writer.finish()?)
}
