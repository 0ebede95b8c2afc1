//! Sets of measured responses as a room for scenes.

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
    /// Of the same positions, each with another microphone.
    sets: Vec<Set>,
    /// For each of the scene's microphones, its set and the way from that to it.
    routes: Vec<(usize, Conversion)>,
    rate: u32,
    pub warnings: Vec<String>,
}

struct Set {
    path: PathBuf,
    responses: ResponseSet,
    mic: Mic,
}

impl Set {
    /// Files misname their formats, so the sound itself is asked what recorded it.
    fn open(path: PathBuf, named: Option<Mic>, wanted: &[Mic], warnings: &mut Vec<String>) -> Result<Self> {
        let responses = ResponseSet::open(&path).map_err(|error| unusable(&path, error))?;
        let count = responses.channel_count();
        if let Some(mic) = named.as_ref().filter(|mic| mic.channel_count() != count) {
            let (name, own) = (mic.name(), mic.channel_count());
            return Err(unusable(&path, format!("its responses have {count} channels, and `{name}` has {own}")));
        }
        let ambix = if count == 4 { "foa".into() } else { format!("hoa{}", count.isqrt() - 1) };
        let likely = named.clone().or_else(|| Mic::named(&ambix).filter(|mic| mic.channel_count() == count));
        let format = likely.as_ref().and_then(Mic::ambisonic);
        let error_deg = format.map(|format| direction_error_deg(&responses, format, &path)).transpose()?;
        let wrong_by_deg = error_deg.filter(|&error_deg| error_deg > AGREEING_DEG);
        if let (Some(mic), Some(error_deg)) = (&named, wrong_by_deg) {
            warnings.push(format!(
                "{}: read as `{}`, its direct sounds come from {error_deg:.0}° off their positions, so the labels \
                 would be wrong; check `mic` and the positions",
                path.display(),
                mic.name()
            ));
        }
        let alike = wanted.iter().find(|mic| mic.ambisonic().is_none() && mic.channel_count() == count);
        let mic = named.or(likely.filter(|_| wrong_by_deg.is_none())).or(alike.cloned()).ok_or_else(|| {
            let advice = "say what recorded them, as in { measured = \"…\", mic = \"tetra\" }";
            unusable(&path, format!("its {count} channels do not sound like AmbiX from its positions; {advice}"))
        })?;
        Ok(Self { path, responses, mic })
    }

    fn is_placed_like(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|set| set.responses.measurements());
        let is_same =
            |(a, b): (&Measurement, &Measurement)| a.source_in_listener().distance(b.source_in_listener()) < SAME_STAND;
        own.len() == others.len() && own.iter().zip(others).all(is_same)
    }
}

impl MeasuredRoom {
    /// `given` is one or more sets, each with what it was measured with. `wanted` are the scene's microphones.
    pub fn open(given: Vec<(PathBuf, Option<Mic>)>, wanted: &[Mic], rate: u32) -> Result<Self> {
        let mut warnings = Vec::new();
        let sets = given.into_iter().map(|(path, mic)| Set::open(path, mic, wanted, &mut warnings));
        let sets = sets.collect::<Result<Vec<_>>>()?;
        if let Some(odd) = sets.iter().find(|set| !set.is_placed_like(&sets[0])) {
            let first = sets[0].path.display();
            return Err(unusable(&odd.path, format!("it does not have the positions of {first}, in the same order")));
        }
        let route = |to: &Mic| {
            let fitness = |&(_, set): &(usize, &Set)| {
                (set.mic.name() == to.name(), !Conversion::is_coarse(&set.mic, to), set.mic.channel_count())
            };
            let (index, set) = sets.iter().enumerate().max_by_key(fitness).expect("a measured room has a set");
            if Conversion::is_coarse(&set.mic, to) {
                let problem =
                    format!("`{}` has too few channels for true directions in `{}`", set.mic.name(), to.name());
                return Err(unusable(&set.path, format!("{problem}; list a set in that format under `measured`")));
            }
            Ok((index, Conversion::new(&set.mic, to, rate).map_err(|error| unusable(&set.path, error))?))
        };
        Ok(Self { routes: wanted.iter().map(route).collect::<Result<_>>()?, sets, rate, warnings })
    }

    pub fn measurements(&self) -> &[Measurement] {
        self.sets[0].responses.measurements()
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.sets.iter().flat_map(|set| set.responses.files()).cloned().collect()
    }

    /// What recorded each set.
    pub fn mic_names(&self) -> impl Iterator<Item = &str> {
        self.sets.iter().map(|set| set.mic.name())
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
        let (set, conversion) = (&self.sets[self.routes[mic].0], &self.routes[mic].1);
        let measured = set.responses.response(index).map_err(|error| unusable(&set.path, error))?;
        let measured = if measured.rate() == self.rate { measured } else { measured.resampled_response(self.rate) };
        Ok((conversion.apply(&measured), onset(&measured)))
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
