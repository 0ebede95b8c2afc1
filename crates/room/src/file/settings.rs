//! The small parts of a room file: air, positions and their sounds, the camera and a decay time.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use glam::{DQuat, Quat, Vec3};
use panaural_signal::{Band, PerBand};

use super::Reading;
use super::materials::implied_bands;
use crate::material::into_octaves;
use crate::{Air, Camera};
use panaural_table::document::{Fault, Fields, Node};

const T30_RANGE_S: RangeInclusive<f32> = 0.01..=60.0;

pub(super) fn air(node: Node) -> Result<Air, Fault> {
    let fields = node.fields(&["temperature_c", "humidity_percent", "pressure_kpa", "absorbs"])?;
    let number = |key, range, default| Ok(fields.optional(key, |node| node.number(range))?.unwrap_or(default));
    let usual = Air::default();
    let humidity_percent = number("humidity_percent", Air::HUMIDITIES_PERCENT, usual.humidity_percent)?;
    if humidity_percent > 0.0 && humidity_percent < 1.0 {
        return Err(fields.require("humidity_percent")?.expected("in percent, such as 50, and not a fraction"));
    }
    Ok(Air {
        temperature_c: number("temperature_c", Air::TEMPERATURES_C, usual.temperature_c)?,
        humidity_percent,
        pressure_kpa: number("pressure_kpa", Air::PRESSURES_KPA, usual.pressure_kpa)?,
        absorbs: fields.optional("absorbs", Node::flag)?.unwrap_or(usual.absorbs),
    })
}

pub(super) fn positions(node: Node) -> Result<BTreeMap<String, Vec3>, Fault> {
    let position = |entry: Node| {
        // Any name is allowed, but a slip in one of these two would quietly move the source or the listener.
        let is_slip = |name: &&str| entry.key != *name && is_one_slip_from(entry.key, name);
        match ["source", "listener"].into_iter().find(is_slip) {
            Some(name) => Err(entry.fault(format!("did you mean `{name}`? If not, choose a name less like it"))),
            None => Ok((entry.key.to_owned(), entry.point()?)),
        }
    };
    node.entries()?.into_iter().map(position).collect()
}

/// `source2` and `sourceB` are names of their own.
fn is_one_slip_from(typed: &str, name: &str) -> bool {
    !typed.starts_with(name) && strsim::damerau_levenshtein(&typed.to_lowercase(), name) <= 1
}

pub(super) fn sounds(node: Node, reading: &mut Reading) -> Result<BTreeMap<String, String>, Fault> {
    let sound = |entry: Node| {
        let path = entry.path()?;
        reading.inputs.extend(path.extension().map(|_| reading.folder.join(&path)));
        Ok((entry.key.to_owned(), path.to_string_lossy().into_owned()))
    };
    node.entries()?.into_iter().map(sound).collect()
}

pub(super) fn camera(node: Node, reading: &mut Reading) -> Result<Camera, Fault> {
    let fields = node.fields(&["position", "rotation", "photo", "depth", "depth_scale", "placed"])?;
    let (photo, depth) = (fields.optional("photo", Node::path)?, fields.optional("depth", Node::path)?);
    reading.inputs.extend(photo.iter().chain(&depth).map(|name| reading.folder.join(name)));
    let world_from_camera = fields.optional("rotation", rotation)?.unwrap_or(Quat::IDENTITY);
    let depth_scale = fields.optional("depth_scale", |node| node.number(1e-3..=1e3))?.unwrap_or(1.0);
    let is_placed = fields.optional("placed", Node::flag)?.unwrap_or(true);
    Ok(Camera {
        position: fields.require("position")?.point()?,
        world_from_camera,
        photo,
        depth,
        depth_scale,
        is_placed,
    })
}

pub(super) fn more_cameras(file: &Fields, reading: &mut Reading) -> Result<Vec<Camera>, Fault> {
    if let (Some(list), None) = (file.get("cameras"), file.get("camera")) {
        return Err(list.fault("[[cameras]] are those after the first, which is [camera]"));
    }
    super::contents::tables(file, "cameras")?.into_iter().map(|node| camera(node, reading)).collect()
}

fn rotation(node: Node) -> Result<Quat, Fault> {
    let typed = DQuat::from_array(node.array("the quaternion [x, y, z, w]")?);
    match (typed.length() - 1.0).abs() {
        ..1e-5 => Ok(typed.as_quat()),
        ..0.05 => Ok(typed.normalize().as_quat()),
        _ => Err(node.expected("a quaternion [x, y, z, w] of length 1")),
    }
}

/// One number, a list by octave, or a table from frequency to time. Bands outside those given are left free.
pub(super) fn t30_s(node: Node) -> Result<PerBand<Option<f32>>, Fault> {
    let time = |node: Node| node.number(T30_RANGE_S);
    let mut given: Vec<(f32, f32)> = Vec::new();
    if node.is_table() {
        for entry in node.entries()? {
            let frequency_hz = entry.key.parse().ok().filter(|hz| (20.0..=20_000.0).contains(hz));
            let wrong = || entry.fault("the keys of `t30_s` are frequencies in Hz, as in { 125 = 0.8, 4000 = 0.5 }");
            given.push((frequency_hz.ok_or_else(wrong)?, time(entry)?));
        }
        given.sort_by(|a, b| a.0.total_cmp(&b.0));
    } else if node.is_list() {
        let items = node.list()?;
        let form = "one time, six for 125 Hz to 4 kHz, nine for 63 Hz to 16 kHz, or as in { 125 = 0.8, 4000 = 0.5 }";
        for (frequency_hz, item) in
            implied_bands(items.len()).ok_or_else(|| node.expected(form))?.into_iter().zip(items)
        {
            given.push((frequency_hz, time(item)?));
        }
    } else {
        given.extend([(125.0, time(node)?), (4000.0, time(node)?)]);
    }
    let (frequencies_hz, times): (Vec<f32>, Vec<f32>) = given.into_iter().unzip();
    let (Some(lowest), Some(highest)) = (frequencies_hz.first(), frequencies_hz.last()) else {
        return Err(node.expected("at least one time"));
    };
    let covered = lowest / 2f32.sqrt()..=highest * 2f32.sqrt();
    let times = into_octaves(&frequencies_hz, &times);
    Ok(PerBand::from_fn(|band: Band| covered.contains(&(band.centre_hz() as f32)).then_some(times[band])))
}
