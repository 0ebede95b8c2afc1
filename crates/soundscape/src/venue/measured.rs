//! A set of measured responses as a room for scenes.

use std::path::{Path, PathBuf};

use glam::{EulerRot, Vec3};
use panaural_signal::Audio;
use panaural_spatial::ambisonics::Format;
use panaural_spatial::measured::{Measurement, ResponseSet};

use crate::error::unusable;
use crate::mic::Conversion;
use crate::scene::Pose;
use crate::{Mic, Result, dsp};

/// Listener positions this close, and turned this nearly alike in radians, are one.
const SAME_STAND: f32 = 0.01;
/// The direct sound has come when a sample reaches this share of the peak.
const ONSET: f32 = 0.25;
const DIRECT_S: f64 = 0.001;
const MOST_PROBES: usize = 15;
/// Capsules taken for ambisonics, or a mirrored or turned frame, are off by far more in the median.
const AGREEING_DEG: f32 = 25.0;

pub struct MeasuredRoom {
    path: PathBuf,
    set: ResponseSet,
    pub mic: Mic,
    /// To each of the scene's microphones.
    conversions: Vec<Conversion>,
    rate: u32,
    pub warnings: Vec<String>,
}

impl MeasuredRoom {
    /// `mic` is what the set was measured with, and `wanted` are the scene's microphones.
    pub fn open(path: &Path, mic: Option<Mic>, wanted: &[Mic], rate: u32) -> Result<Self> {
        let set = ResponseSet::open(path).map_err(|error| unusable(path, error))?;
        let (count, mut warnings) = (set.channel_count(), Vec::new());
        let error_as = |mic: &Mic| mic.ambisonic().map(|format| direction_error_deg(&set, format, path)).transpose();
        let mic = match mic {
            Some(mic) if mic.channel_count() != count => {
                let (name, own) = (mic.name(), mic.channel_count());
                return Err(unusable(path, format!("its responses have {count} channels, and `{name}` has {own}")));
            }
            Some(mic) => {
                if let Some(error_deg) = error_as(&mic)?.filter(|&error_deg| error_deg > AGREEING_DEG) {
                    warnings.push(format!(
                        "{}: read as `{}`, its direct sounds come from {error_deg:.0}° off their positions, so the \
                         labels would be wrong; check `mic` and the positions",
                        path.display(),
                        mic.name()
                    ));
                }
                mic
            }
            // Files misname their formats, so the sound itself is asked.
            None => {
                let name = if count == 4 { "foa".into() } else { format!("hoa{}", count.isqrt() - 1) };
                let ambisonic = Mic::named(&name).filter(|mic| mic.channel_count() == count);
                let error_deg = ambisonic.as_ref().map(error_as).transpose()?.flatten();
                let agreeing = ambisonic.filter(|_| error_deg.is_some_and(|error_deg| error_deg <= AGREEING_DEG));
                let alike = wanted.iter().find(|mic| mic.ambisonic().is_none() && mic.channel_count() == count);
                agreeing.or(alike.cloned()).ok_or_else(|| {
                    let advice = "say what recorded them, as in { measured = \"…\", mic = \"tetra\" }";
                    unusable(path, format!("its {count} channels do not sound like AmbiX from its positions; {advice}"))
                })?
            }
        };
        if let Some(coarse) = wanted.iter().find(|wanted| Conversion::is_coarse(&mic, wanted)) {
            let (from, to) = (mic.name(), coarse.name());
            return Err(unusable(
                path,
                format!(
                    "`{from}` has too few channels to give true directions in `{to}`; use a set measured in that format"
                ),
            ));
        }
        let conversions =
            wanted.iter().map(|to| Conversion::new(&mic, to, rate).map_err(|error| unusable(path, error)));
        Ok(Self { path: path.to_owned(), conversions: conversions.collect::<Result<_>>()?, set, mic, rate, warnings })
    }

    pub fn measurements(&self) -> &[Measurement] {
        self.set.measurements()
    }

    pub fn files(&self) -> &[PathBuf] {
        self.set.files()
    }

    /// How the array stood for a measurement.
    pub fn pose(&self, index: usize) -> Pose {
        let Measurement { listener, world_from_listener, .. } = self.measurements()[index];
        let (yaw, pitch, roll) = world_from_listener.to_euler(EulerRot::ZYX);
        let [yaw_deg, pitch_deg, roll_deg] =
            [yaw, -pitch, roll].map(|angle| (angle.to_degrees() * 1e3).round() / 1e3 + 0.0);
        Pose { position: listener, yaw_deg, pitch_deg, roll_deg }
    }

    /// The measurements made with the array at this point, and their sources.
    pub fn heard_at(&self, array: Vec3) -> impl Iterator<Item = (usize, Vec3)> {
        let here =
            self.measurements().iter().enumerate().filter(move |(_, one)| one.listener.distance(array) < SAME_STAND);
        here.map(|(index, one)| (index, one.source))
    }

    /// The same, with the array also turned as in the pose.
    pub fn heard_from(&self, pose: Pose) -> impl Iterator<Item = (usize, Vec3)> {
        let turn = pose.world_from_array();
        let is_alike =
            move |index: usize| self.measurements()[index].world_from_listener.angle_between(turn) < SAME_STAND;
        self.heard_at(pose.position).filter(move |&(index, _)| is_alike(index))
    }

    /// A response for one of the scene's microphones, and the sample at which its direct sound comes.
    pub fn response(&self, index: usize, mic: usize) -> Result<(Audio, usize)> {
        let measured = self.set.response(index).map_err(|error| unusable(&self.path, error))?;
        let measured = if measured.rate() == self.rate { measured } else { measured.resampled_response(self.rate) };
        Ok((self.conversions[mic].apply(&measured), onset(&measured)))
    }
}

fn onset(response: &Audio) -> usize {
    let least = ONSET * response.peak();
    response
        .channels()
        .iter()
        .filter_map(|channel| channel.iter().position(|sample| sample.abs() >= least))
        .min()
        .unwrap_or(0)
}

/// The median angle between the sources and the intensity of their direct sounds, if the channels are of this format.
fn direction_error_deg(set: &ResponseSet, format: Format, path: &Path) -> Result<f32> {
    let count = set.measurements().len();
    let error_at = |index: usize| {
        let response = set.response(index).map_err(|error| unusable(path, error))?;
        let (start, reach) = (onset(&response), dsp::samples(DIRECT_S, response.rate()));
        let direct = |acn: usize| {
            let channel = format.channels().position(|(own, _)| own == acn).unwrap_or(0);
            &response.channel(channel)[start.saturating_sub(reach)..(start + reach).min(response.frames())]
        };
        let intensity = Vec3::from([3, 1, 2].map(|acn| direct(0).iter().zip(direct(acn)).map(|(w, v)| w * v).sum()));
        let stated = set.measurements()[index].source_in_listener();
        Ok(intensity.try_normalize().map_or(180.0, |heard| heard.angle_between(stated).to_degrees()))
    };
    let mut errors = (0..count).step_by(count.div_ceil(MOST_PROBES)).map(error_at).collect::<Result<Vec<f32>>>()?;
    errors.sort_by(f32::total_cmp);
    Ok(errors[errors.len() / 2])
}
