//! Turning and mirroring a recorded sound field.
//!
//! Ambisonics can be turned any way. An array can be turned only in the ways that carry each capsule onto another,
//! which are found from its geometry.

use fastrand::Rng;
use glam::{Mat3, Quat, Vec3};
use panaural_signal::Audio;
use panaural_signal::fourier::add_at;
use panaural_spatial::ambisonics::{Format, Rotation};
use panaural_spatial::{Array, Capsule, Microphone};

use super::Method;
use super::take::Take;
use crate::error::impossible;
use crate::labels::Label;
use crate::{Mic, Result};

/// A capsule may land this many radians from another. The em32's own are up to 1° from symmetric.
const SAME_CAPSULE: f32 = 0.035;

/// A mirror from left to right and a flip from up to down, if any, and then a rotation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turn {
    is_mirrored: bool,
    is_flipped: bool,
    /// Yaw, pitch and roll.
    angles_deg: [f32; 3],
}

/// For each new channel, the old channels that make it, with their gains.
type Mixing = Vec<Vec<(usize, f32)>>;

/// The turns to choose from, none of them the identity. It is empty where the method needs none, or can draw any.
pub fn allowed(mics: &[Mic], method: Method, warnings: &mut Vec<String>) -> Result<Vec<Turn>> {
    let names = mics.iter().map(Mic::name).collect::<Vec<_>>().join(" and ");
    let rigid = mics.iter().find(|mic| mic.ambisonic().is_none() && !matches!(mic.microphone(), Microphone::Omni));
    let mut turns = match (method, rigid) {
        (Method::ChannelSwap, _) | (Method::Rotate { .. }, Some(_)) => symmetries(mics),
        _ => return Ok(Vec::new()),
    };
    if let (Method::Rotate { yaw_deg, tilt_deg }, Some(rigid)) = (method, rigid) {
        turns.retain(|turn| !turn.is_mirrored && !turn.is_flipped);
        let angles: Vec<String> = turns.iter().map(|turn| format!("{}°", turn.angles_deg[0])).collect();
        let limit = match angles.join(", ").as_str() {
            "" => format!("the channels of `{}` cannot be rotated", rigid.name()),
            angles => format!("the channels of `{}` can be rotated only onto each other: by {angles}", rigid.name()),
        };
        turns.retain(|turn| yaw_deg.is_none_or(|yaw_deg| (turn.angles_deg[0] - yaw_deg).rem_euclid(360.0) < 1e-3));
        if turns.is_empty() || tilt_deg > 0.0 {
            return Err(impossible(format!("{limit}; for any other rotation, give a data set of ambisonics alone")));
        }
        warnings.extend(yaw_deg.is_none().then(|| format!("{limit}; ambisonics alone could take any angle")));
    }
    if turns.is_empty() {
        Err(impossible(format!("no turn or mirror only exchanges the channels of {names}")))
    } else {
        Ok(turns)
    }
}

/// The quarter turns, and those that bring an array's first capsule to the azimuth of another, each with and without
/// a mirror and a flip. Of those that give the same channels, the simplest is kept.
fn symmetries(mics: &[Mic]) -> Vec<Turn> {
    let azimuth_deg = |capsule: &Capsule| {
        let outward = [capsule.position, capsule.aim].into_iter().find(|way| way.truncate().length() > 1e-4);
        outward.map(|way| way.y.atan2(way.x).to_degrees())
    };
    let mut yaws = vec![0.0, 180.0, 90.0, 270.0];
    for mic in mics {
        let Microphone::Array(array) = mic.microphone() else { continue };
        let azimuths: Vec<f32> = array.capsules().iter().filter_map(azimuth_deg).collect();
        let differences = azimuths.iter().flat_map(|other| [other - azimuths[0], other + azimuths[0]]);
        yaws.extend(differences.map(|yaw| ((yaw * 10.0).round() / 10.0).rem_euclid(360.0)));
    }
    let (mut turns, mut seen) = (Vec::new(), Vec::new());
    for (is_flipped, (index, &yaw), is_mirrored) in [false, true]
        .into_iter()
        .flat_map(|flip| yaws.iter().enumerate().flat_map(move |yaw| [false, true].map(|mirror| (flip, yaw, mirror))))
    {
        let turn = Turn { is_mirrored, is_flipped, angles_deg: [yaw, 0.0, 0.0] };
        let Some(mixings) = mics.iter().map(|mic| turn.mixing(mic)).collect::<Option<Vec<_>>>() else { continue };
        // A yaw from the capsules may be a listed one again, but for the array's own small flaws.
        let is_near = |other: &Turn| index > 3 && other.matrix().abs_diff_eq(turn.matrix(), 2.0 * SAME_CAPSULE);
        if !seen.contains(&mixings) && !turns.iter().any(is_near) {
            seen.push(mixings);
            turns.push(turn);
        }
    }
    turns.split_off(1)
}

impl Turn {
    /// In whole degrees, so that with no tilt the labels need no rounding.
    pub fn draw(yaw_deg: Option<f32>, tilt_deg: f32, rng: &mut Rng) -> Self {
        let yaw_deg = yaw_deg.unwrap_or_else(|| f32::from(rng.u16(1..360)));
        let [pitch_deg, roll_deg] = [(); 2].map(|()| (tilt_deg * (2.0 * rng.f32() - 1.0)).round() + 0.0);
        Self { angles_deg: [yaw_deg, pitch_deg, roll_deg], ..Self::default() }
    }

    fn rotation(&self) -> Quat {
        let [yaw_deg, pitch_deg, roll_deg] = self.angles_deg;
        crate::scene::Pose { position: Vec3::ZERO, yaw_deg, pitch_deg, roll_deg }.world_from_array()
    }

    /// From where a sound was to where it is afterwards.
    fn matrix(&self) -> Mat3 {
        let sign = |is_reversed| if is_reversed { -1.0 } else { 1.0 };
        Mat3::from_quat(self.rotation())
            * Mat3::from_diagonal(Vec3::new(1.0, sign(self.is_mirrored), sign(self.is_flipped)))
    }

    /// `None` if the microphone cannot be turned so.
    fn mixing(&self, mic: &Mic) -> Option<Mixing> {
        let exchange = |order: Vec<usize>| order.into_iter().map(|old| vec![(old, 1.0)]).collect();
        match (mic.ambisonic(), mic.microphone()) {
            (Some(format), _) => Some(self.of_harmonics(format)),
            (_, Microphone::Omni) => Some(exchange(vec![0])),
            (_, Microphone::Array(array)) => self.of_capsules(array).map(exchange),
            // Two ears, or stereo.
            _ if self.is_flipped || self.angles_deg != [0.0; 3] => None,
            _ => Some(exchange(if self.is_mirrored { vec![1, 0] } else { vec![0, 1] })),
        }
    }

    /// A mirror negates the harmonics in the sine of the azimuth, and a flip those that are odd in the elevation.
    fn of_harmonics(&self, format: Format) -> Mixing {
        let (rotation, layout) =
            (Rotation::new(format.order(), self.rotation()), format.channels().collect::<Vec<_>>());
        let sign = |acn: usize| {
            let (order, degree) = (acn.isqrt() as i32, acn as i32 - (acn.isqrt() * (acn.isqrt() + 1)) as i32);
            if (self.is_mirrored && degree < 0) != (self.is_flipped && (order + degree) % 2 != 0) { -1.0 } else { 1.0 }
        };
        let mut mixing = vec![Vec::new(); layout.len()];
        for (old, &(acn, scale)) in layout.iter().enumerate() {
            let (mut alone, mut turned) = (vec![0.0; layout.len()], vec![0.0; layout.len()]);
            alone[acn] = sign(acn) / scale;
            rotation.apply(&alone, &mut turned);
            for (parts, gain) in mixing.iter_mut().zip(layout.iter().map(|&(acn, scale)| turned[acn] * scale)) {
                // Quarter turns are to be exact.
                let gain = if (gain - gain.round()).abs() < 1e-5 { gain.round() } else { gain };
                parts.extend((gain != 0.0).then_some((old, gain)));
            }
        }
        mixing
    }

    /// Each capsule now hears what the one heard that the turn carries onto it.
    fn of_capsules(&self, array: &Array) -> Option<Vec<usize>> {
        let (matrix, capsules) = (self.matrix(), array.capsules());
        let origin = |new: &Capsule| {
            let distance = |old: &Capsule| {
                let aim = if old.omni_share == 1.0 { 0.0 } else { (matrix * old.aim).distance(new.aim) };
                let place = (matrix * old.position).distance(new.position) / array.reach_m().max(1e-3);
                aim.max(place).max((old.omni_share - new.omni_share).abs())
            };
            let nearest = capsules.iter().map(distance).enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
            nearest.filter(|&(_, distance)| distance < SAME_CAPSULE).map(|(old, _)| old)
        };
        capsules.iter().map(origin).collect()
    }

    /// The turned recording, and what was done in words.
    pub fn apply(&self, take: &Take, mics: &[Mic]) -> (Take, String) {
        let turned = |(audio, mic): (&Audio, &Mic)| {
            let channel = |parts: Vec<(usize, f32)>| {
                let mut sum = vec![0.0; audio.frames()];
                parts.into_iter().for_each(|(old, gain)| add_at(&mut sum, 0, audio.channel(old), gain));
                sum
            };
            Audio::new(
                audio.rate(),
                self.mixing(mic).expect("only allowed turns are applied").into_iter().map(channel).collect(),
            )
        };
        let matrix = self.matrix();
        let labels =
            |labels: &Vec<Label>| labels.iter().map(|label| label.toward(matrix * label.direction())).collect();
        let [yaw, pitch, roll] = self.angles_deg;
        let steps = [
            self.is_mirrored.then(|| "mirror".to_owned()),
            self.is_flipped.then(|| "flip".to_owned()),
            (roll != 0.0).then(|| format!("roll {roll}")),
            (pitch != 0.0).then(|| format!("pitch {pitch}")),
            Some(format!("yaw {yaw}")),
        ];
        let audio = take.audio.iter().zip(mics).map(turned).collect();
        let mut turned = take.with(audio, take.labels.iter().map(labels).collect());
        turned.view = Some(matrix);
        (turned, steps.into_iter().flatten().collect::<Vec<_>>().join("; "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(names: &[&str]) -> usize {
        1 + symmetries(&names.iter().filter_map(|name| Mic::named(name)).collect::<Vec<_>>()).len()
    }

    #[test]
    fn each_format_has_the_swaps_of_its_geometry() {
        assert_eq!([count(&["foa"]), count(&["hoa3"]), count(&["tetra"]), count(&["foa", "tetra"])], [16, 16, 8, 8]);
        assert_eq!([count(&["em32"]), count(&["binaural"]), count(&["stereo"]), count(&["omni"])], [8, 2, 2, 1]);
    }

    #[test]
    fn turned_harmonics_are_those_of_the_turned_label() {
        let (rng, format) = (&mut Rng::with_seed(1), Mic::named("hoa3").unwrap().ambisonic().unwrap());
        for _ in 0..300 {
            let turn = Turn { is_mirrored: rng.bool(), is_flipped: rng.bool(), ..Turn::draw(None, 180.0, rng) };
            let (azimuth_deg, elevation_deg) = (360.0 * rng.f32() - 180.0, 180.0 * rng.f32() - 90.0);
            let label =
                Label { frame: 0, class: 0, source: 0, azimuth_deg, elevation_deg, distance_m: None, onscreen: false };
            let before = label.direction();
            let (mut old, mut expected) = ([0.0; 16], [0.0; 16]);
            format.encode(before, &mut old);
            format.encode(label.toward(turn.matrix() * before).direction(), &mut expected);
            for (parts, expected) in turn.of_harmonics(format).iter().zip(expected) {
                assert!((parts.iter().map(|&(index, gain)| gain * old[index]).sum::<f32>() - expected).abs() < 1e-4);
            }
        }
    }
}
