//! One position's photo as the page gets it, and the dense geometry that its depth gives.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Cursor;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use glam::{Quat, Vec2, Vec3};
use image::{ImageFormat, RgbImage};
use panaural::depth::{DepthMap, read_depth, resize_depth};
use panaural::panorama::{Equirect, resize};
use panaural::pictures::{beside, photo_of, texture_jpeg};
use panaural::room::raycast::Bvh;
use panaural::room::{Camera, Mesh};
use panaural::scanning::numbered;
use panaural_job::{Error, Result};
use serde::Serialize;

use super::Relief;
use super::backdrop::{Sample, backdrop};
use super::scenery::pack_triangles;

/// A tile is 0.56° wide, and a furnished room then has some 100,000 triangles, which a headset draws with ease.
const TILES: Equirect = Equirect { width: 640, height: 320 };
/// Depth that comes this close to the shell is taken to lie on it, where the photo is sharp and the wall flat.
const ON_SHELL_M: f32 = 0.06;
/// The error of stereo depth grows with distance, so that margin does too, by this share of the camera's from the
/// surface's plane.
const ON_SHELL_SHARE: f32 = 0.04;

/// What is read from the disk. It serves for as long as the room file names the same files.
struct Pictures {
    jpeg: Vec<u8>,
    /// The photo and the depth at the size of the tiles.
    tiles: Option<(RgbImage, DepthMap)>,
    hash: u64,
}

pub(super) struct Panorama {
    /// Among the room's cameras.
    index: usize,
    pub camera: Camera,
    pictures: Arc<Pictures>,
    /// The relief and the backdrop. They depend on the walls, so they are made only when a page comes near.
    dense: OnceLock<[Vec<u8>; 2]>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PhotoDescription {
    /// From 1.
    number: usize,
    position: Vec3,
    rotation: Quat,
    is_placed: bool,
    /// The photo's and, if it has depth, the relief's and the backdrop's.
    pub files: Vec<String>,
}

impl Panorama {
    /// `None` if the camera has no photo. Also returns why its depth cannot be used, if so.
    pub fn open(
        index: usize,
        camera: &Camera,
        room_file: &Path,
        earlier: &[Self],
    ) -> Result<Option<(Self, Option<Error>)>> {
        let with = |pictures| Self { index, camera: camera.clone(), pictures, dense: OnceLock::new() };
        if let Some(same) =
            earlier.iter().find(|old| (&old.camera.photo, &old.camera.depth) == (&camera.photo, &camera.depth))
        {
            return Ok(Some((with(same.pictures.clone()), None)));
        }
        let Some(photo) = photo_of(camera, room_file)? else { return Ok(None) };
        let read = |name: &Path| -> Result<_> {
            let depth = resize_depth(&read_depth(&beside(room_file, name)?)?, TILES.width, TILES.height);
            Ok((resize(&photo, TILES.width, TILES.height), depth))
        };
        let (tiles, fault) = camera
            .depth
            .as_deref()
            .map(read)
            .transpose()
            .map_or_else(|fault| (None, Some(fault)), |tiles| (tiles, None));
        let (jpeg, mut hasher) = (texture_jpeg(&photo)?, DefaultHasher::new());
        jpeg.hash(&mut hasher);
        tiles.iter().flat_map(|(_, depth)| depth.iter()).for_each(|distance| distance.to_bits().hash(&mut hasher));
        Ok(Some((with(Pictures { jpeg, tiles, hash: hasher.finish() }.into()), fault)))
    }

    pub fn hash(&self, hasher: &mut impl Hasher) {
        (self.pictures.hash, format!("{:?}", self.camera)).hash(hasher);
    }

    pub fn describe(&self) -> PhotoDescription {
        let &Camera { position, world_from_camera: rotation, is_placed, .. } = &self.camera;
        let names = ["photo.jpg", "relief.bin", "backdrop.png"].into_iter().take(if self.pictures.tiles.is_some() {
            3
        } else {
            1
        });
        let files = names.map(|name| numbered(name, self.index)).collect();
        PhotoDescription { number: self.index + 1, position, rotation, is_placed, files }
    }

    /// One of the files that it describes.
    pub fn file<'a>(&'a self, name: &str, shell: impl FnOnce() -> &'a Mesh) -> Option<&'a [u8]> {
        let Some(place) = self.describe().files.iter().position(|own| own == name)?.checked_sub(1) else {
            return Some(&self.pictures.jpeg);
        };
        let (photo, depth) = self.pictures.tiles.as_ref()?;
        let make = || {
            let (camera, mut depth, mut png) = (&self.camera, depth.clone(), Cursor::new(Vec::new()));
            depth.iter_mut().for_each(|distance| *distance *= camera.depth_scale);
            let (relief, samples) = before_shell(depth, shell(), camera);
            let corners = relief.vertices.iter().map(|&vertex| camera.position + camera.world_from_camera * vertex);
            backdrop(photo, &samples, &relief.is_covered)
                .write_to(&mut png, ImageFormat::Png)
                .expect("it goes to memory");
            [pack_triangles(corners.collect(), &relief.triangles).finish(), png.into_inner()]
        };
        Some(&self.dense.get_or_init(make)[place])
    }
}

/// The relief of what stands in front of the shell, and for each pixel the point of the shell that lies behind it.
fn before_shell(mut depth: DepthMap, shell: &Mesh, camera: &Camera) -> (Relief, Vec<Option<Sample>>) {
    let bvh = Bvh::new(shell);
    let mut samples = Vec::with_capacity(depth.len());
    for (column, row, distance) in depth.enumerate_pixels_mut() {
        let direction = camera.world_from_camera * TILES.direction(Vec2::new(column as f32, row as f32));
        let sample = bvh.nearest(camera.position, direction, f32::MAX).map(|hit| {
            let triangle = &shell.triangles[hit.triangle as usize];
            let squareness = shell.area_vector(triangle).normalize().dot(direction).abs();
            if ((1.0 - ON_SHELL_SHARE) * hit.distance - distance[0]) * squareness < ON_SHELL_M {
                distance[0] = 0.0;
            }
            Sample { surface: triangle.surface, point: camera.position + hit.distance * direction }
        });
        samples.push(sample);
    }
    (Relief::new(&depth, |pixel| TILES.direction(pixel), true), samples)
}
