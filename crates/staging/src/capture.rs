//! A vertical pair of photos, with the flaws of a real camera and a real photographer.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Quat, Vec2, Vec3, vec2, vec3};
use image::codecs::jpeg::JpegEncoder;
use image::{Rgb32FImage, RgbImage};
use panaural_panorama::Equirect;
use panaural_room::Class;
use rayon::prelude::*;

use crate::chance::Chance;
use crate::optics::LensField;
use crate::render::{DepthImage, Renderer, View};
use crate::set::Set;
use crate::stage::Stage;
use crate::texture::Look;

#[derive(Clone, Copy, Debug)]
pub struct Shot {
    /// The height is half of it.
    pub width: u32,
    pub baseline_m: f32,
    pub flaws: Flaws,
    pub seed: u64,
}

/// The default has none. The top camera then looks along the room's +x, straight above the bottom one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flaws {
    /// Standard deviation, in grey levels of 255.
    pub noise: f32,
    /// Standard deviation of a Gaussian blur, in pixels.
    pub blur: f32,
    pub jpeg_quality: Option<u8>,
    /// Both cameras are turned together by any yaw.
    pub any_heading: bool,
    /// The most by which the bottom camera is turned against the top one.
    pub yaw_deg: f32,
    /// The most by which each camera is tilted.
    pub tilt_deg: f32,
    /// The most by which the baseline leans.
    pub lean_deg: f32,
    /// The most by which the exposures differ, in stops. A fifth of it differs between the colours.
    pub exposure_stops: f32,
    pub tripod: bool,
    /// The root mean square of the angle by which stitching moves each photo's rows, differently in each direction.
    pub row_shift_deg: f32,
    /// The root mean square of the change of each photo's exposure with the direction, in stops.
    pub shading_stops: f32,
}

impl Flaws {
    /// A level, aligned pair from an ordinary camera.
    pub fn camera() -> Self {
        Self { noise: 2.0, jpeg_quality: Some(90), any_heading: true, ..Self::default() }
    }

    /// Two cameras on one bracket, aligned but for their stitching, which also smooths most of the noise away.
    pub fn bracket() -> Self {
        Self { noise: 1.0, blur: 0.6, tripod: true, row_shift_deg: 0.05, shading_stops: 0.03, ..Self::camera() }
    }

    /// One camera raised on a pole between two shots.
    pub fn pole() -> Self {
        Self {
            blur: 0.5,
            yaw_deg: 180.0,
            tilt_deg: 3.0,
            lean_deg: 3.0,
            exposure_stops: 0.5,
            tripod: true,
            ..Self::camera()
        }
    }
}

pub struct Pair {
    pub top: RgbImage,
    pub bottom: RgbImage,
    /// The truth for the top photo, tripod included.
    pub depth: DepthImage,
    /// The truth for the top photo, row by row.
    pub labels: Vec<Class>,
    pub world_from_top: Quat,
    pub world_from_bottom: Quat,
    pub bottom_position: Vec3,
}

impl Stage {
    /// One flawless panorama that faces +x.
    pub fn photo_from(&self, position: Vec3, width: u32) -> RgbImage {
        develop(
            self.render(position, Quat::IDENTITY, width).light,
            Vec3::ONE,
            &Flaws::default(),
            &mut Rng::with_seed(0),
        )
    }

    /// One panorama with a camera's flaws, and how that camera was turned.
    pub fn single_photo(&self, position: Vec3, shot: &Shot) -> (RgbImage, Quat) {
        let (rng, flaws) = (&mut Rng::with_seed(shot.seed), &shot.flaws);
        let world_from_camera = tilt(flaws.tilt_deg, rng) * Quat::from_rotation_z(rng.between(0.0, TAU));
        let mut set = self.set.clone();
        add_tripod(position, &mut set, rng);
        let view = stitched(&Renderer::new(self, &set), position, world_from_camera, shot, rng);
        let gain = rng.between(-flaws.exposure_stops, flaws.exposure_stops).exp2();
        (develop(view.light, Vec3::splat(gain), flaws, rng), world_from_camera)
    }

    /// Takes the top photo at [`Stage::camera`], and the bottom one below it.
    pub fn photograph(&self, shot: &Shot) -> Pair {
        let rng = &mut Rng::with_seed(shot.seed);
        let flaws = &shot.flaws;
        let heading = if flaws.any_heading { rng.between(0.0, TAU) } else { 0.0 };
        let turn = rng.between(-flaws.yaw_deg, flaws.yaw_deg).to_radians();
        let world_from_top = tilt(flaws.tilt_deg, rng) * Quat::from_rotation_z(heading);
        let world_from_bottom = tilt(flaws.tilt_deg, rng) * Quat::from_rotation_z(heading + turn);
        let bottom_position = self.camera - tilt(flaws.lean_deg, rng) * Vec3::Z * shot.baseline_m;
        let stops = rng.between(-flaws.exposure_stops, flaws.exposure_stops);
        let bottom_gain = rng.colour(stops.exp2(), 0.14 * stops.abs());

        let mut set = self.set.clone();
        if flaws.tripod {
            add_tripod(bottom_position, &mut set, rng);
        }
        let renderer = Renderer::new(self, &set);
        let lenses = &mut Rng::with_seed(!shot.seed);
        let bottom = stitched(&renderer, bottom_position, world_from_bottom, shot, lenses).light;
        let bottom = develop(bottom, bottom_gain, flaws, rng);
        let view = stitched(&renderer, self.camera, world_from_top, shot, lenses);
        let top = develop(view.light, Vec3::ONE, flaws, rng);
        Pair { top, bottom, depth: view.depth, labels: view.labels, world_from_top, world_from_bottom, bottom_position }
    }
}

/// The panorama as a camera with its own errors of stitching and shading sees it.
fn stitched(renderer: &Renderer, position: Vec3, world_from_camera: Quat, shot: &Shot, rng: &mut Rng) -> View {
    let Flaws { row_shift_deg, shading_stops, .. } = shot.flaws;
    if row_shift_deg == 0.0 && shading_stops == 0.0 {
        return renderer.render(position, world_from_camera, shot.width);
    }
    let (grid, [shifts, shades]) = (Equirect::new(shot.width, shot.width / 2), [(); 2].map(|()| LensField::draw(rng)));
    let shift = row_shift_deg / 180.0 * grid.height as f32 * Vec2::Y;
    let mut view = renderer.render_rays(position, (grid.width, grid.height), TAU / grid.width as f32, |pixel| {
        Some(world_from_camera * grid.direction(pixel + shift * shifts.at(grid.direction(pixel))))
    });
    for (x, y, light) in view.light.enumerate_pixels_mut() {
        let gain = (shading_stops * shades.at(grid.direction(vec2(x as f32, y as f32)))).exp2();
        light.0 = light.0.map(|channel| gain * channel);
    }
    view
}

pub(crate) fn tilt(most_deg: f32, rng: &mut Rng) -> Quat {
    let axis = Vec2::from_angle(rng.between(0.0, TAU)).extend(0.0);
    Quat::from_axis_angle(axis, (most_deg * rng.f32().sqrt()).to_radians())
}

fn add_tripod(camera: Vec3, set: &mut Set, rng: &mut Rng) {
    let surface = set.surface(Class::Objects, "screen", Look::paint(rng, 0.03, 0.1));
    let hub = camera.with_z(0.6 * camera.z);
    let top = camera.z - 0.15;
    set.mesh.add_box(surface, hub.with_z((hub.z + top) / 2.0), vec3(0.04, 0.04, top - hub.z), 0.0);
    let heading = rng.between(0.0, TAU);
    for leg in 0..3 {
        let outward = Vec2::from_angle(heading + leg as f32 * TAU / 3.0);
        let (foot, across) = ((camera.truncate() + 0.45 * outward).extend(0.0), 0.015 * outward.perp().extend(0.0));
        set.mesh.add_polygon(surface, &[hub - across, hub + across, foot + across, foot - across], &[]);
    }
}

/// From light to the picture that a camera stores.
pub(crate) fn develop(light: Rgb32FImage, gain: Vec3, flaws: &Flaws, rng: &mut Rng) -> RgbImage {
    let light = if flaws.blur > 0.0 { image::imageops::blur(&light, flaws.blur) } else { light };
    let mut photo = RgbImage::new(light.width(), light.height());
    let (row_length, seed) = (3 * light.width() as usize, rng.u64(..));
    photo.par_chunks_mut(row_length).zip(light.par_chunks(row_length)).enumerate().for_each(
        |(row, (stored, light))| {
            let mut rng = Rng::with_seed(seed ^ (row as u64).wrapping_mul(0xd6e8_feb8_6659_fd93));
            for (at, (stored, light)) in stored.iter_mut().zip(light).enumerate() {
                let grey = 255.0 * (light * gain[at % 3]).max(0.0).powf(1.0 / 2.2);
                *stored = (grey + flaws.noise * rng.normal()).round() as u8;
            }
        },
    );
    let Some(quality) = flaws.jpeg_quality else { return photo };
    let mut file = Vec::new();
    JpegEncoder::new_with_quality(&mut file, quality).encode_image(&photo).expect("encoding to memory succeeds");
    image::load_from_memory(&file).expect("what was just encoded decodes").into_rgb8()
}
