//! The video of a scene: its room as the array sees it, with a picture where each sound is.

mod backdrop;
mod turn;

use std::path::Path;

use glam::{Vec2, Vec3, vec2};
use image::{Rgba, RgbaImage};
use panaural_panorama::Equirect;
use panaural_panorama::video::{Encoding, Pixels, Video, Writer};
use rayon::prelude::*;

pub use self::turn::turn;

use self::backdrop::Backdrop;
use crate::error::{impossible, unusable};
use crate::labels::ONSCREEN_DEG;
use crate::scene::Event;
use crate::{Result, Scene, Soundscape};

/// The longer side of a picture, which faces the camera. Near by it is kept from filling the view.
const PICTURE_M: f32 = 0.6;
const LARGEST_PICTURE_RAD: f32 = 0.5;
const PICTURE_PX: u32 = 256;
/// A surface hides a picture only if it is this much nearer, so that one on the floor or a table shows whole.
const HIDING_M: f32 = 0.3;
/// A picture is drawn only in those tiles of the frame, of this side, that it reaches.
const TILE_PX: u32 = 16;

/// A still frame, with the direction in the array's frame and the distance of each pixel.
struct Screen {
    size: (u32, u32),
    colours: Vec<[u8; 3]>,
    rays: Vec<(Vec3, f32)>,
}

pub fn film(soundscape: &Soundscape, is_perspective: bool, path: &Path) -> Result<()> {
    let scene = &soundscape.scene;
    let (filming, air) =
        scene.video.zip(soundscape.air.as_ref()).ok_or_else(|| impossible("a measured room cannot be filmed"))?;
    let screen = Screen::new(&Backdrop::new(scene, air, filming.width)?, scene, filming.width, is_perspective);
    let shown = scene.events.iter().filter(|event| event.class.is_some() || event.picture.is_some());
    let shown = shown.map(|event| Ok((event, picture_of(event, &scene.folder)?))).collect::<Result<Vec<_>>>()?;
    // The challenges' 29.97 stands for the rate of NTSC.
    let rate =
        if filming.frame_rate == 29.97 { (30_000, 1001) } else { ((1000.0 * filming.frame_rate).round() as u32, 1000) };
    let original = Video::silent(rate);
    let mut writer =
        Writer::new(path, &Encoding { size: screen.size, pixels: Pixels::Rgb, original: &original, comment: "" })?;
    let mut frame = screen.colours.clone();
    for number in 0..(scene.duration_s * original.rate_hz()).ceil() as u32 {
        let time_s = (f64::from(number) + 0.5) / original.rate_hz();
        let sounding = shown.iter().filter(|(event, _)| (0.0..event.length_s).contains(&(time_s - event.start_s)));
        let mut placed: Vec<_> = sounding
            .map(|(event, picture)| (scene.array.to_array(event.track.at(time_s - event.start_s)), picture))
            .collect();
        placed.sort_by(|a, b| b.0.length().total_cmp(&a.0.length()));
        frame.copy_from_slice(&screen.colours);
        placed.into_iter().for_each(|(point, picture)| screen.draw(picture, point, &mut frame));
        writer.write(frame.as_flattened())?;
    }
    Ok(writer.finish()?)
}

/// Without one, a disc in a colour of the class.
fn picture_of(event: &Event, folder: &Path) -> Result<RgbaImage> {
    let Some(path) = event.picture.as_ref().map(|name| folder.join(name)) else {
        let hue = 2.4 * event.class.unwrap_or(0) as f32;
        let [red, green, blue] = [0.0, 2.1, 4.2].map(|phase: f32| (128.0 + 127.0 * (hue - phase).cos()) as u8);
        let is_within = |x: u32, y: u32| {
            (vec2(x as f32, y as f32) + 0.5 - PICTURE_PX as f32 / 2.0).length() < PICTURE_PX as f32 / 4.0
        };
        return Ok(RgbaImage::from_fn(PICTURE_PX, PICTURE_PX, |x, y| {
            Rgba([red, green, blue, 255 * u8::from(is_within(x, y))])
        }));
    };
    let read = || {
        let mut decoder = image::ImageReader::open(&path)?.with_guessed_format()?.into_decoder()?;
        let orientation = image::ImageDecoder::orientation(&mut decoder)?;
        let mut picture = image::DynamicImage::from_decoder(decoder)?.thumbnail(PICTURE_PX, PICTURE_PX);
        picture.apply_orientation(orientation);
        image::ImageResult::Ok(picture.into_rgba8())
    };
    read().map_err(|error| unusable(&path, error))
}

impl Screen {
    fn new(backdrop: &Backdrop, scene: &Scene, width: u32, is_perspective: bool) -> Self {
        let even = |pixels: u32| pixels / 2 * 2;
        let size =
            if is_perspective { (even(width / 3), even(width * 3 / 16)) } else { (even(width), even(width / 2)) };
        let direction = |at: u32| {
            let (pixel, middle) =
                (vec2((at % size.0) as f32, (at / size.0) as f32), vec2(size.0 as f32, size.1 as f32) / 2.0);
            let aside = (middle - pixel - 0.5) / middle.x * ONSCREEN_DEG.to_radians().tan();
            if is_perspective {
                Vec3::new(1.0, aside.x, aside.y).normalize()
            } else {
                Equirect::new(size.0, size.1).direction(pixel)
            }
        };
        let world_from_array = scene.array.world_from_array();
        let look = |direction: Vec3| {
            let (colour, distance) = backdrop.toward(world_from_array * direction);
            (colour, (direction, distance))
        };
        let (colours, rays) = (0..size.0 * size.1).into_par_iter().map(direction).map(look).unzip();
        Self { size, colours, rays }
    }

    fn draw(&self, picture: &RgbaImage, point: Vec3, frame: &mut [[u8; 3]]) {
        let ((toward, distance), (width, height)) = (point.normalize_and_length(), self.size);
        let right = toward.cross(Vec3::Z).normalize_or(Vec3::NEG_Y);
        let (down, angle) = (toward.cross(right), (PICTURE_M / distance).min(LARGEST_PICTURE_RAD));
        let extent = vec2(picture.width() as f32, picture.height() as f32);
        let corners = (0..height)
            .step_by(TILE_PX as usize)
            .flat_map(|y| (0..width).step_by(TILE_PX as usize).map(move |x| (x, y)));
        let reach = (0.75 * angle + 1.5 * TILE_PX as f32 * std::f32::consts::TAU / width as f32).cos();
        let tiles = corners.filter(|(x, y)| self.rays[(y * width + x) as usize].0.dot(toward) > reach);
        let pixels = |(x, y): (u32, u32)| {
            (y..height.min(y + TILE_PX)).flat_map(move |y| y * width + x..y * width + width.min(x + TILE_PX))
        };
        for at in tiles.flat_map(pixels).map(|at| at as usize) {
            let (ray, free_m) = self.rays[at];
            let within =
                vec2(ray.dot(right), ray.dot(down)) / (ray.dot(toward) * angle) * extent.max_element() + extent / 2.0;
            if ray.dot(toward) > 0.0
                && within.cmpge(Vec2::ZERO).all()
                && within.cmplt(extent).all()
                && free_m + HIDING_M > distance
            {
                let Rgba([colour @ .., alpha]) = picture[(within.x as u32, within.y as u32)];
                let blend = |own: u8, under: u8| {
                    ((u32::from(own) * u32::from(alpha) + u32::from(under) * u32::from(255 - alpha)) / 255) as u8
                };
                frame[at] = std::array::from_fn(|channel| blend(colour[channel], frame[at][channel]));
            }
        }
    }
}
