//! A depth map in colour, with its scale.

use glam::Vec3;
use image::{Rgb, RgbImage};

use crate::DepthMap;

/// A picture is scaled into this range of widths, so that the scale is legible and the file small.
const WIDTHS: (u32, u32) = (1024, 2048);
/// From near to far. Both hue and lightness fall steadily, so the order survives colour blindness.
const RAMP: [[f32; 3]; 7] = [
    [255.0, 250.0, 190.0],
    [253.0, 195.0, 70.0],
    [240.0, 110.0, 60.0],
    [190.0, 55.0, 125.0],
    [105.0, 50.0, 170.0],
    [25.0, 65.0, 135.0],
    [5.0, 40.0, 50.0],
];
const UNKNOWN: Rgb<u8> = Rgb([128; 3]);
const TICKS_M: [f32; 18] =
    [0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 7.0, 10.0, 15.0, 20.0, 30.0, 50.0, 100.0];
/// Five columns of seven dots for each character; bit 0 is the top dot.
const GLYPHS: [(char, [u8; 5]); 12] = [
    ('0', [0x3e, 0x41, 0x41, 0x41, 0x3e]),
    ('1', [0x00, 0x42, 0x7f, 0x40, 0x00]),
    ('2', [0x62, 0x51, 0x49, 0x49, 0x46]),
    ('3', [0x22, 0x41, 0x49, 0x49, 0x36]),
    ('4', [0x18, 0x14, 0x12, 0x7f, 0x10]),
    ('5', [0x2f, 0x49, 0x49, 0x49, 0x31]),
    ('6', [0x3e, 0x49, 0x49, 0x49, 0x32]),
    ('7', [0x01, 0x71, 0x09, 0x05, 0x03]),
    ('8', [0x36, 0x49, 0x49, 0x49, 0x36]),
    ('9', [0x26, 0x49, 0x49, 0x49, 0x3e]),
    ('.', [0x00, 0x60, 0x60, 0x00, 0x00]),
    ('m', [0x7c, 0x04, 0x78, 0x04, 0x78]),
];

/// Depth from light (near) to dark (far) on a logarithmic scale, which is drawn below it in metres. Unknown is grey.
pub fn depth_picture(depth: &DepthMap) -> RgbImage {
    let width = depth.width().clamp(WIDTHS.0, WIDTHS.1);
    let height = (u64::from(depth.height()) * u64::from(width) / u64::from(depth.width().max(1))) as u32;
    let ticks = ticks(depth);
    let (near, far) = (ticks[0], ticks[ticks.len() - 1]);
    let share = |metres: f32| (metres / near).ln() / (far / near).ln();
    let dot = width / 512;
    let (margin, bar_top) = (20 * dot, height + 4 * dot);
    let bar_width = width - 2 * margin;

    let mut picture = RgbImage::from_fn(width, height + 26 * dot, |x, y| {
        if y < height {
            let metres = depth[(nearest(x, width, depth.width()), nearest(y, height, depth.height()))].0[0];
            if metres > 0.0 { colour(share(metres)) } else { UNKNOWN }
        } else if (bar_top..bar_top + 8 * dot).contains(&y) && (margin..width - margin).contains(&x) {
            colour((x - margin) as f32 / bar_width as f32)
        } else {
            Rgb([255; 3])
        }
    });
    let mut ink = |left: u32, top: u32| {
        (0..dot * dot).for_each(|index| picture.put_pixel(left + index % dot, top + index / dot, Rgb([0; 3])));
    };
    for &tick in ticks {
        let centre = margin + (share(tick) * (bar_width - dot) as f32) as u32;
        (8..11).for_each(|row| ink(centre, bar_top + row * dot));
        let label = format!("{tick}m");
        for (column, row) in dots(&label) {
            ink(centre + column * dot - 3 * dot * label.len() as u32, bar_top + (12 + row) * dot);
        }
    }
    picture
}

fn nearest(index: u32, count: u32, source_count: u32) -> u32 {
    ((f64::from(index) + 0.5) * f64::from(source_count) / f64::from(count)) as u32
}

/// The round distances, at least two, that span all but the nearest and the farthest hundredth of the pixels.
fn ticks(depth: &DepthMap) -> &'static [f32] {
    let sample = depth.iter().step_by((depth.len() / 50_000) | 1);
    let mut known: Vec<f32> = sample.copied().filter(|&metres| metres > 0.0).collect();
    known.sort_by(f32::total_cmp);
    let percentile = |percent: usize| known.get(known.len() * percent / 100).copied().unwrap_or(1.0);
    let first = TICKS_M.partition_point(|&tick| tick <= percentile(1)).clamp(1, TICKS_M.len() - 1) - 1;
    let last = TICKS_M.partition_point(|&tick| tick < percentile(99)).clamp(first + 1, TICKS_M.len() - 1);
    &TICKS_M[first..=last]
}

fn colour(share: f32) -> Rgb<u8> {
    let place = share.clamp(0.0, 1.0) * (RAMP.len() - 1) as f32;
    let stop = (place as usize).min(RAMP.len() - 2);
    let blend = Vec3::from(RAMP[stop]).lerp(RAMP[stop + 1].into(), place - stop as f32);
    Rgb(blend.to_array().map(|value| value as u8))
}

/// The column and row of each dot of a text.
fn dots(text: &str) -> impl Iterator<Item = (u32, u32)> {
    let glyphs = text.chars().filter_map(|wanted| GLYPHS.iter().find(|(character, _)| *character == wanted));
    let columns = glyphs.flat_map(|(_, columns)| columns.iter().chain(&[0]));
    (0..).zip(columns).flat_map(|(x, bits)| (0..7).filter(move |y| bits >> y & 1 == 1).map(move |y| (x, y)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scale_spans_the_depth_and_unknown_is_grey() {
        let depth = DepthMap::from_vec(4, 2, vec![0.0, f32::NAN, 1.0, 1.2, 2.0, 3.0, 4.5, 5.0]).unwrap();
        assert_eq!(ticks(&depth), [1.0, 1.5, 2.0, 3.0, 4.0, 5.0]);
        let picture = depth_picture(&depth);
        assert_eq!([picture[(0, 0)], picture[(300, 0)]], [UNKNOWN; 2]);
        assert_eq!([picture[(600, 0)], picture[(1000, 500)]], [colour(0.0), colour(1.0)]);
    }

    #[test]
    fn a_map_with_nothing_known_or_beyond_the_scale_is_drawn() {
        for metres in [0.0, 0.01, 1e6] {
            assert_eq!(depth_picture(&DepthMap::from_pixel(8, 4, image::Luma([metres]))).width(), 1024);
        }
    }
}
