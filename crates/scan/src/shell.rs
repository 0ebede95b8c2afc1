//! The floor, the ceiling and the walls.

use glam::Quat;
use image::RgbImage;

use crate::cloud::Cloud;
use crate::layout::{self, Layout};
use crate::sight::Sight;
use crate::storey::{self, Storey};
use crate::{Capture, ROOM_HEIGHTS_M, ScanError, ScanOptions, roof};

/// Below this share of the view on its floor, ceiling and walls, what was found is not a room.
const LEAST_AGREEMENT: f32 = 0.12;

/// The bare room, and the depth turned and scaled into its frame.
pub(crate) struct Shell {
    pub cloud: Cloud,
    pub storey: Storey,
    pub layout: Layout,
    pub scale: f32,
    pub agreement: f32,
}

pub(crate) fn find_shell(
    capture: Capture,
    options: &ScanOptions,
    progress: &dyn Fn(&str, f32),
) -> Result<Shell, ScanError> {
    progress("finding the floor and ceiling", 0.0);
    let mut cloud = Cloud::new(capture.depth, capture.confidence)?;
    cloud.turn(capture.level_from_camera.map_or_else(|| storey::find_level(&cloud), Ok)?);
    let (storey, scale) = to_scale(storey::find_storey(&cloud)?, options.height_m)?;
    cloud.scale(scale);

    progress("finding the walls", 0.35);
    let mut layout = layout::find_layout(&Sight { cloud: &cloud, storey, photo: capture.photo })?;
    let yaw = layout.squaring_yaw();
    layout.turn(yaw);
    cloud.turn(Quat::from_rotation_z(yaw));
    let sight = Sight { cloud: &cloud, storey, photo: capture.photo };
    let agreement =
        Some(sight.share_on_shell(&layout)).filter(|&share| share >= LEAST_AGREEMENT).ok_or(ScanError::NoWalls)?;
    let storey = storey.with_ceiling(roof::mean_of_sloping_ceiling(&sight, &layout).unwrap_or(storey.above));

    // A taped height is that of the flat ceiling that stands for a sloping one.
    let mut shell = Shell { cloud, storey, layout, scale, agreement };
    if let Some(height_m) = options.height_m.filter(|&height_m| (height_m - storey.height()).abs() > 1e-3) {
        shell.rescale(height_m / storey.height());
    }
    Ok(shell)
}

impl Shell {
    pub fn sight<'a>(&'a self, photo: Option<&'a RgbImage>) -> Sight<'a> {
        Sight { cloud: &self.cloud, storey: self.storey, photo }
    }

    fn rescale(&mut self, factor: f32) {
        self.cloud.scale(factor);
        self.layout.outline.corners.iter_mut().for_each(|corner| *corner *= factor);
        for pillar in &mut self.layout.pillars {
            (pillar.centre, pillar.size) = (pillar.centre * factor, pillar.size * factor);
        }
        (self.storey, self.scale) = (self.storey.scaled(factor), self.scale * factor);
    }
}

fn to_scale(storey: Storey, height_m: Option<f32>) -> Result<(Storey, f32), ScanError> {
    match height_m {
        Some(height) => Ok((storey.scaled(height / storey.height()), height / storey.height())),
        None if ROOM_HEIGHTS_M.contains(&storey.height()) => Ok((storey, 1.0)),
        None => Err(ScanError::Scale(storey.height())),
    }
}
