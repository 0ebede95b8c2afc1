//! The floor, the ceiling and the walls.

use glam::{Quat, Vec3};
use image::RgbImage;
use panaural_depth::{find_up, odds_of_up};
use panaural_panorama::rotate;
use panaural_room::{Camera, Section, Thing};

use crate::cloud::Cloud;
use crate::layout::{self, Layout};
use crate::monocular::Boundaries;
use crate::roof::Roof;
use crate::sight::Sight;
use crate::storey::{self, Storey};
use crate::{Capture, ROOM_HEIGHTS_M, ScanError, ScanOptions, adjustment, bay, texture, tilt};

/// Below this share of the view on its floor, ceiling and walls, what was found is not a room.
const LEAST_AGREEMENT: f32 = 0.12;
/// The log odds that the pose which a photo states is true, against what the photo shows.
const STATED_ODDS: f32 = 2.0;

/// The bare room, and the depth turned and scaled into its frame.
pub(crate) struct Shell {
    pub cloud: Cloud,
    pub storey: Storey,
    pub layout: Layout,
    /// Under a roof this is the mean height, and the storey reaches to the ridge.
    pub height_m: f32,
    pub roof: Option<Section>,
    pub bay: Option<Thing>,
    pub scale: f32,
    pub agreement: f32,
}

/// The level depth with its floor and ceiling, before the walls are known.
pub(crate) struct Levelled {
    pub cloud: Cloud,
    storey: Storey,
    /// If there is one, it has flattened the cloud.
    roof: Option<Roof>,
    scale: f32,
    is_stereo: bool,
}

pub(crate) fn find_floor_and_ceiling(capture: Capture, options: &ScanOptions) -> Result<Levelled, ScanError> {
    let mut cloud = level_cloud(capture)?;
    let below = storey::find_floor(&cloud)?;
    // The depth of one photo has a level ceiling.
    let mut roof = capture.evidence.is_none().then(|| Roof::find(&cloud, below)).flatten();
    roof.iter().for_each(|roof| roof.flatten(&mut cloud));
    let (mut storey, scale) = to_scale(storey::find_storey(&cloud, below)?, options.height_m)?;
    cloud.scale(scale);
    roof.iter_mut().for_each(|roof| roof.scale(scale));
    let is_foreign = capture.level_from_camera.is_none() && capture.photo.is_some();
    let is_stereo = cloud.is_matched || (is_foreign && adjustment::is_warped(&storey, &cloud));
    if is_stereo {
        storey.bias = adjustment::LEAST_BIAS;
        // Our own alignment has taken the tilt between the cameras out.
        if is_foreign && roof.is_none() {
            adjustment::remove_tilt(&mut storey, &mut cloud);
        }
    }
    Ok(Levelled { cloud, storey, roof, scale, is_stereo })
}

/// `boundaries` are those that the photo shows, in the frame of the levelled cloud.
pub(crate) fn find_shell(
    Levelled { mut cloud, mut storey, mut roof, scale, is_stereo }: Levelled,
    photo: Option<&RgbImage>,
    boundaries: Option<&Boundaries>,
    options: &ScanOptions,
) -> Result<Shell, ScanError> {
    // The photo does not show the flattened room.
    let (photo, boundaries) = if roof.is_some() { (None, None) } else { (photo, boundaries) };
    let walls_under = |above: f32| {
        layout::find_walls(&Sight { cloud: &cloud, storey: storey.with_ceiling(above), photo }, boundaries)
    };
    let mut walls = walls_under(storey.above);
    // Depth shows the rails and lamps under a hall's ceiling, and only the photo how far the walls go on.
    let top_m = boundaries.filter(|_| is_stereo && adjustment::is_cluttered(&storey, &cloud)).map(|boundaries| {
        walls = walls_under(walls.top_in_photo(boundaries, storey.above));
        walls.top_in_photo(boundaries, storey.above)
    });
    let is_above_clutter =
        is_stereo && photo.is_some_and(|photo| adjustment::adjust(&mut walls, &mut storey, &mut cloud, photo, top_m));
    let mut layout = walls.closed()?;
    if roof.is_none() && !is_above_clutter {
        layout = bay::walls_round_bay(&Sight { cloud: &cloud, storey, photo }, &layout).unwrap_or(layout);
    }
    let yaw = layout.squaring_yaw();
    layout.turn(yaw);
    cloud.turn(Quat::from_rotation_z(yaw));
    let sight = Sight { cloud: &cloud, storey, photo };
    let agreement = Some(sight.share_on_shell(|point| layout.clearance(point)))
        .filter(|&share| share >= LEAST_AGREEMENT)
        .ok_or(ScanError::NoWalls)?;
    // Rails and panels can pass for a lower ceiling.
    let (low_m, bay) = (roof.is_none() && !is_above_clutter).then(|| bay::find_bay(&sight, &layout)).flatten().unzip();
    let height_m = low_m.unwrap_or(storey.height());
    let storey = low_m.map_or(storey, |low_m| storey.with_ceiling(low_m - storey.below));
    let mut shell = Shell { cloud, storey, layout, height_m, roof: None, bay, scale, agreement };
    if let Some(roof) = &mut roof {
        roof.turn(Quat::from_rotation_z(yaw));
        let (section, mean_m) = roof.section(&shell.layout.outline);
        roof.lift_off(&mut shell.cloud, &shell.layout.outline, section.range().1);
        shell.storey = storey.with_ceiling(section.range().1 - storey.below);
        (shell.roof, shell.height_m) = (Some(section), mean_m);
    }
    if let Some(height_m) = options.height_m.filter(|&height_m| (height_m - shell.height_m).abs() > 1e-3) {
        shell.rescale(height_m / shell.height_m);
    }
    Ok(shell)
}

fn level_cloud(capture: Capture) -> Result<Cloud, ScanError> {
    let Capture { depth, confidence, photo, level_from_camera, stated_up, .. } = capture;
    if let Some(level_from_camera) = level_from_camera {
        let mut cloud = Cloud::new(depth, confidence)?;
        cloud.turn(level_from_camera);
        return Ok(cloud);
    }
    // Depth from elsewhere comes with neither a confidence nor a way up, and its photo tells both.
    let mut brightness = photo.map(texture::brightness);
    let lent = brightness.as_ref().and_then(|brightness| texture::confidence_of_stereo(depth, brightness));
    let mut cloud = Cloud::new(depth, confidence.or(lent.as_ref()))?;
    let is_credible = |&up: &Vec3| {
        brightness.as_ref().is_none_or(|photo| odds_of_up(photo, up) + STATED_ODDS > odds_of_up(photo, Vec3::Z))
    };
    if let Some(turn) = tilt::rough_level(&cloud, stated_up.filter(is_credible).unwrap_or(Vec3::Z))? {
        cloud.turn(turn);
        brightness = photo.map(|photo| texture::brightness(&rotate(photo, turn)));
    }
    cloud.turn(storey::find_level(&cloud, brightness.map(|brightness| find_up(&brightness, None)))?);
    Ok(cloud)
}

impl Shell {
    pub fn sight<'a>(&'a self, photo: Option<&'a RgbImage>) -> Sight<'a> {
        Sight { cloud: &self.cloud, storey: self.storey, photo }
    }

    pub fn camera(&self) -> Camera {
        Camera::new(Vec3::Z * self.storey.below, self.cloud.cloud_from_camera)
    }

    fn rescale(&mut self, factor: f32) {
        self.cloud.scale(factor);
        self.layout.outline.corners.iter_mut().for_each(|corner| *corner *= factor);
        for pillar in &mut self.layout.pillars {
            (pillar.centre, pillar.size) = (pillar.centre * factor, pillar.size * factor);
        }
        self.roof.iter_mut().flat_map(|roof| &mut roof.heights).for_each(|knot| *knot *= factor);
        self.bay.iter_mut().for_each(|bay| (bay.centre, bay.size) = (bay.centre * factor, bay.size * factor));
        (self.storey, self.scale) = (self.storey.scaled(factor), self.scale * factor);
        self.height_m *= factor;
    }
}

fn to_scale(storey: Storey, height_m: Option<f32>) -> Result<(Storey, f32), ScanError> {
    match height_m {
        Some(height) => Ok((storey.scaled(height / storey.height()), height / storey.height())),
        None if ROOM_HEIGHTS_M.contains(&storey.height()) => Ok((storey, 1.0)),
        None => Err(ScanError::Scale(storey.height())),
    }
}
