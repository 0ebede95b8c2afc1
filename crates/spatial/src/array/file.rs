//! The TOML file that describes an array.

use std::path::Path;
use std::str::FromStr;

use glam::Vec3;
use serde::Deserialize;

use super::{Array, ArrayError, Capsule};
use crate::sphere::direction;

const PATTERNS: [(&str, f32); 6] = [
    ("omni", 1.0),
    ("subcardioid", 0.7),
    ("cardioid", 0.5),
    ("supercardioid", 0.366),
    ("hypercardioid", 0.25),
    ("figure8", 0.0),
];
/// Positions that were typed with few digits miss their sphere by up to this share of its radius.
const SPHERE_TOLERANCE: f32 = 0.05;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ArrayFile {
    format: Option<u32>,
    #[serde(default)]
    rigid: bool,
    radius_m: Option<f32>,
    pattern: Option<Pattern>,
    capsules: Vec<CapsuleEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CapsuleEntry {
    position: Option<Vec<f32>>,
    azimuth_deg: Option<f32>,
    elevation_deg: Option<f32>,
    radius_m: Option<f32>,
    pattern: Option<Pattern>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a pattern is a name such as \"cardioid\", or a number from 0 to 1")]
enum Pattern {
    Named(String),
    OmniShare(f32),
}

impl Array {
    /// Reads a file of capsules; [`from_str`](Self::from_str) shows one.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ArrayError> {
        std::fs::read_to_string(path)?.parse()
    }
}

impl FromStr for Array {
    type Err = ArrayError;

    /// ```
    /// let ortf: panaural_spatial::Array = r#"
    ///     pattern = "cardioid"
    ///     capsules = [
    ///         { position = [0, 0.085, 0], azimuth_deg = 55 },
    ///         { position = [0, -0.085, 0], azimuth_deg = -55 },
    ///     ]
    /// "#.parse().unwrap();
    /// assert_eq!(ortf.capsules().len(), 2);
    /// ```
    fn from_str(text: &str) -> Result<Self, ArrayError> {
        let file: ArrayFile = toml::from_str(text)?;
        if let Some(format) = file.format.filter(|&format| format != 1) {
            return Err(ArrayError::Format(format));
        }
        let at = |index: usize| move |problem| ArrayError::Capsule { number: index + 1, problem };
        let entries = file.capsules.iter().enumerate();
        let capsules: Vec<_> =
            entries.map(|(index, entry)| entry.capsule(&file).map_err(at(index))).collect::<Result<_, _>>()?;
        if !file.rigid || capsules.is_empty() {
            return Self::open(capsules);
        }
        let mean_radius = capsules.iter().map(|capsule| capsule.position.length()).sum::<f32>() / capsules.len() as f32;
        let radius = file.radius_m.unwrap_or(mean_radius);
        let array = Self::rigid(radius, capsules.iter().map(Capsule::outward))?;
        for (index, capsule) in capsules.iter().enumerate() {
            check_on_sphere(capsule, radius).map_err(at(index))?;
        }
        Ok(array)
    }
}

impl CapsuleEntry {
    fn capsule(&self, file: &ArrayFile) -> Result<Capsule, String> {
        let omni_share = self.pattern.as_ref().or(file.pattern.as_ref()).map_or(Ok(1.0), Pattern::omni_share)?;
        let facing = self.facing()?;
        let position = match (self.position.as_deref(), facing, self.radius_m.or(file.radius_m)) {
            (Some(_), ..) if self.radius_m.is_some() => return Err("has both position and radius_m; keep one".into()),
            (Some(&[x, y, z]), ..) => Vec3::new(x, y, z),
            (Some(_), ..) => return Err("needs a position of three numbers, [x, y, z], with decimal points".into()),
            (None, Some(facing), Some(radius)) if radius >= 0.0 => radius * facing,
            (None, Some(_), _) => return Err("needs a position, or a radius_m of 0 or more".into()),
            (None, None, _) => return Err("needs a position, or azimuth_deg and elevation_deg".into()),
        };
        Ok(Capsule { position, aim: facing.unwrap_or(position.normalize_or(Vec3::X)), omni_share })
    }

    fn facing(&self) -> Result<Option<Vec3>, String> {
        match (self.azimuth_deg, self.elevation_deg) {
            (None, None) => Ok(None),
            (_, Some(elevation)) if elevation.abs() > 90.0 => Err(format!(
                "has an elevation of {elevation}°, which runs from -90 (down) to 90 (up); is it a colatitude?"
            )),
            (azimuth, elevation) => Ok(Some(direction(azimuth.unwrap_or(0.0), elevation.unwrap_or(0.0)))),
        }
    }
}

impl Pattern {
    fn omni_share(&self) -> Result<f32, String> {
        match self {
            Self::OmniShare(share) => Ok(*share),
            Self::Named(name) => {
                let known = PATTERNS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
                let names = PATTERNS.map(|(name, _)| name).join(", ");
                known.map(|&(_, share)| share).ok_or(format!("has the pattern \"{name}\"; the patterns are {names}"))
            }
        }
    }
}

fn check_on_sphere(capsule: &Capsule, radius_m: f32) -> Result<(), String> {
    let reach = capsule.position.length();
    if capsule.omni_share != 1.0 {
        Err("is directional, but capsules on a rigid sphere are omnis; remove its pattern, or `rigid`".into())
    } else if (reach / radius_m - 1.0).abs() <= SPHERE_TOLERANCE {
        Ok(())
    } else {
        Err(format!("lies {reach} m from the centre, which is not on the rigid sphere of radius {radius_m} m"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_and_positions_describe_the_same_sphere() {
        let by_angles = "\u{feff}format = 1\r\nrigid = true\r\nradius_m = 0.042\r\ncapsules = [\
            { azimuth_deg = 45, elevation_deg = 35 }, { azimuth_deg = 315, elevation_deg = -35 },\
            { azimuth_deg = 135, elevation_deg = -35 }, { azimuth_deg = -135, elevation_deg = 35 }]";
        let by_positions = "rigid = true\ncapsules = [\
            { position = [0.0243, 0.0243, 0.0241] }, { position = [0.0243, -0.0243, -0.0241] },\
            { position = [-0.0243, 0.0243, -0.0241] }, { position = [-0.0243, -0.0243, 0.0241] }]";
        for text in [by_angles, by_positions] {
            let array: Array = text.parse().unwrap();
            assert!((array.sphere_radius_m().unwrap() - 0.042).abs() < 1e-4);
            for (got, wanted) in array.capsules().iter().zip(Array::tetra().capsules()) {
                assert!(got.position.abs_diff_eq(wanted.position, 1e-4));
            }
        }
    }

    #[test]
    fn a_capsule_overrides_the_arrays_pattern_and_radius() {
        let text = "pattern = 'Cardioid'\nradius_m = 0\n[[capsules]]\nazimuth_deg = 0\n\
            [[capsules]]\nazimuth_deg = 90\npattern = 0\nradius_m = 0.01";
        let array: Array = text.parse().unwrap();
        assert_eq!(array.capsules()[0], Capsule { position: Vec3::ZERO, aim: Vec3::X, omni_share: 0.5 });
        assert!(
            array.capsules()[1].position.abs_diff_eq(0.01 * Vec3::Y, 1e-9) && array.capsules()[1].omni_share == 0.0
        );
    }

    #[test]
    fn mistakes_are_named() {
        for (text, cause) in [
            ("capsules = []", "has 0"),
            ("format = 2\ncapsules = []", "format 2"),
            ("capsules = [{ position = [0, 85, 0] }]", "in metres"),
            ("capsules = [{ position = [0, 0,085, 0] }]", "line 1"),
            ("capsules = [{ position = [0, 0,5, 0] }]", "three numbers"),
            ("capsules = [{ position = [0, nan, 0] }]", "no direction"),
            ("capsules = [{ azimuth = 10 }]", "azimuth_deg"),
            ("capsules = [{ azimuth_deg = 10 }]", "radius_m"),
            ("radius_m = 0.1\ncapsules = [{ elevation_deg = 125 }]", "colatitude"),
            ("capsules = [{ position = [0, 0, 0], pattern = 'shotgun' }]", "hypercardioid"),
            ("capsules = [{ position = [0, 0, 0], pattern = 2 }]", "from 0"),
            ("rigid = true\nradius_m = 4.2\ncapsules = [{ azimuth_deg = 0 }]", "in metres"),
            ("rigid = true\nradius_m = 0.1\ncapsules = [{ position = [0.2, 0, 0] }]", "not on the rigid sphere"),
            ("rigid = true\nradius_m = 0.1\ncapsules = [{ azimuth_deg = 0, pattern = 0.5 }]", "are omnis"),
        ] {
            let message = text.parse::<Array>().unwrap_err().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
