//! What a room looks like from the array.

use glam::{Quat, Vec3};
use image::RgbImage;
use panaural_panorama::{Equirect, read_panorama};
use panaural_room::export::colour_of;
use panaural_room::{Camera, FreeAir, ROOM_FILE_NAME};

use crate::error::unusable;
use crate::scene::SceneRoom;
use crate::{Result, Scene, files, venue};

/// A photo sees a point unless something is more than this before it.
const SLACK_M: f32 = 0.05;

pub(super) struct Backdrop<'a> {
    air: &'a FreeAir,
    eye: Vec3,
    /// The nearest to the eye first.
    photos: Vec<(Camera, RgbImage)>,
}

impl<'a> Backdrop<'a> {
    /// A staged room is photographed from the array, and a scanned one has its own photos.
    pub fn new(scene: &Scene, air: &'a FreeAir, width: u32) -> Result<Self> {
        let (eye, mut photos) = (scene.array.position, Vec::new());
        match &scene.room {
            SceneRoom::Staged { seed, size, shape, .. } => {
                let stage = venue::stage(*seed, size.as_deref(), shape.as_deref())?;
                photos.push((Camera::new(eye, Quat::IDENTITY), stage.photo_from(eye, width)));
            }
            SceneRoom::File { path, .. } => {
                let path = scene.folder.join(path);
                let folder = if path.is_dir() { path.join(ROOM_FILE_NAME) } else { path }.with_file_name("");
                for camera in air.room().cameras().filter(|camera| camera.is_placed) {
                    let Some(photo) = camera.photo.as_ref().map(|name| folder.join(name)) else { continue };
                    // A room file may come from anyone, and a data set is published.
                    if !files::lies_in(&photo, &folder) {
                        return Err(unusable(&photo, "it lies outside the room's folder; move it in"));
                    }
                    photos.push((camera.clone(), read_panorama(&photo)?));
                }
            }
            _ => {}
        }
        photos.sort_by(|a, b| a.0.position.distance(eye).total_cmp(&b.0.position.distance(eye)));
        Ok(Self { air, eye, photos })
    }

    /// The colour and the distance. What no photo shows is the plain model, in the colours of its classes.
    pub fn toward(&self, direction: Vec3) -> ([u8; 3], f32) {
        let (room, bvh) = (self.air.room(), self.air.bvh());
        let Some(hit) = bvh.nearest(self.eye, direction, f32::MAX) else { return ([200, 220, 240], f32::INFINITY) };
        let (point, triangle) = (self.eye + hit.distance * direction, &room.mesh.triangles[hit.triangle as usize]);
        let in_photo = |(camera, photo): &(Camera, RgbImage)| {
            let (ray, distance) = (point - camera.position).normalize_and_length();
            let (grid, pixels) = (Equirect::new(photo.width(), photo.height()), photo.as_chunks::<3>().0);
            let around = grid.neighbours(grid.pixel(camera.world_from_camera.inverse() * ray));
            let is_seen =
                camera.position == self.eye || bvh.nearest(camera.position, ray, distance - SLACK_M).is_none();
            is_seen.then(|| {
                around.into_iter().map(|(index, share)| share * Vec3::from(pixels[index].map(f32::from))).sum()
            })
        };
        let plain = || {
            let light = room.mesh.area_vector(triangle).normalize().abs().dot(Vec3::new(0.7, 0.82, 0.95)).min(1.0);
            light * Vec3::from(colour_of(room.surfaces[triangle.surface as usize].class).map(f32::from))
        };
        let colour: Vec3 = self.photos.iter().find_map(in_photo).unwrap_or_else(plain);
        (colour.round().to_array().map(|level| level as u8), hit.distance)
    }
}
