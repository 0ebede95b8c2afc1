//! Head-related impulse responses as SOFA files (AES69) hold them.

use std::collections::HashMap;
use std::path::Path;

use glam::{Mat3, Vec3};
use hdf5_pure::{AttrValue, File};

use super::measured::{CONVENTION, HeadResponse, HrtfError, MAX_SAMPLES, MeasuredHead, malformed};
use crate::sphere::direction;

impl MeasuredHead {
    /// The first receiver is taken as the left ear, as the convention says. `ReceiverPosition` is not consulted:
    /// many published files have its signs the wrong way round.
    pub fn read_sofa(path: impl AsRef<Path>) -> Result<Self, HrtfError> {
        let sofa = Sofa(File::from_bytes(std::fs::read(path)?).map_err(not_sofa)?);
        match text(&sofa.0.root().attrs().map_err(not_sofa)?, "SOFAConventions") {
            Some(name) if name.eq_ignore_ascii_case(CONVENTION) => {}
            Some(name) => return Err(HrtfError::Convention(name)),
            None => return Err(malformed("it is an HDF5 file that names no SOFA convention")),
        }
        let impulses = sofa.required("Data.IR")?;
        let &[count @ (1..), 2, length @ (1..)] = impulses.shape.as_slice() else {
            return Err(malformed(format!("Data.IR has the shape {:?}, not [directions, 2, samples]", impulses.shape)));
        };
        let rate = sofa.required("Data.SamplingRate")?.rows::<1>(count)?[0][0].round() as u32;
        let delays = sofa.variable("Data.Delay")?.map_or(Ok(vec![[0.0; 2]; count]), |delays| delays.rows(count))?;
        let measurements =
            sofa.sources_in_head_frame(count)?.into_iter().zip(delays).zip(impulses.values.chunks(2 * length));
        let responses = measurements.map(|((position, delays), samples)| HeadResponse {
            position,
            ears: [samples[..length].to_vec(), samples[length..].to_vec()],
            delays,
        });
        Ok(Self { rate, responses: responses.collect() })
    }
}

struct Sofa(File);

struct Variable {
    name: &'static str,
    shape: Vec<usize>,
    values: Vec<f32>,
    /// Cartesian or spherical, for positions.
    kind: Option<String>,
    units: Option<String>,
}

impl Sofa {
    fn variable(&self, name: &'static str) -> Result<Option<Variable>, HrtfError> {
        let Ok(dataset) = self.0.dataset(name) else { return Ok(None) };
        let (shape, attributes) = (dataset.shape().map_err(not_sofa)?, dataset.attrs().map_err(not_sofa)?);
        let size = shape.iter().fold(1u64, |size, &length| size.saturating_mul(length));
        if size > MAX_SAMPLES {
            return Err(HrtfError::TooLarge(size));
        }
        let lower_case = |name| text(&attributes, name).map(|text| text.to_lowercase());
        let (shape, values) =
            (shape.iter().map(|&length| length as usize).collect(), dataset.read_f32().map_err(not_sofa)?);
        Ok(Some(Variable { name, shape, values, kind: lower_case("Type"), units: lower_case("Units") }))
    }

    fn required(&self, name: &'static str) -> Result<Variable, HrtfError> {
        self.variable(name)?.ok_or_else(|| malformed(format!("it has no {name}")))
    }

    fn sources_in_head_frame(&self, count: usize) -> Result<Vec<Vec3>, HrtfError> {
        let sources = self.required("SourcePosition")?.points(count, "spherical")?;
        let points = |variable: Option<Variable>, kind: &str, usual: Vec3| {
            variable.map_or(Ok(vec![usual; count]), |variable| variable.points(count, kind))
        };
        let view = self.variable("ListenerView")?;
        // ListenerUp has no Type of its own.
        let up_kind = view.as_ref().and_then(|view| view.kind.clone()).unwrap_or("cartesian".into());
        let ups = points(self.variable("ListenerUp")?, &up_kind, Vec3::Z)?;
        let views = points(view, "cartesian", Vec3::X)?;
        let heads = points(self.variable("ListenerPosition")?, "cartesian", Vec3::ZERO)?;
        let in_head_frame = |index: usize| {
            let ahead = views[index].normalize_or(Vec3::X);
            let left = ups[index].cross(ahead).normalize_or(Vec3::Z.cross(ahead).normalize_or(Vec3::Y));
            Mat3::from_cols(ahead, left, ahead.cross(left)).transpose() * (sources[index] - heads[index])
        };
        Ok((0..count).map(in_head_frame).collect())
    }
}

impl Variable {
    /// One row for each measurement. The file may hold one that serves them all.
    fn rows<const WIDTH: usize>(&self, count: usize) -> Result<Vec<[f32; WIDTH]>, HrtfError> {
        match self.values.as_chunks::<WIDTH>() {
            (&[row], []) => Ok(vec![row; count]),
            (rows, []) if rows.len() == count && (WIDTH == 1 || self.shape.get(1) == Some(&WIDTH)) => Ok(rows.to_vec()),
            _ => Err(malformed(format!("{} has the shape {:?}, not [{count}, {WIDTH}]", self.name, self.shape))),
        }
    }

    fn points(&self, count: usize, usual_kind: &str) -> Result<Vec<Vec3>, HrtfError> {
        let rows = self.rows::<3>(count)?.into_iter();
        let in_radians = self.units.as_deref().is_some_and(|units| units.starts_with("rad"));
        let degrees = |angle: f32| if in_radians { angle.to_degrees() } else { angle };
        // Some files leave the distance at 0.
        let spherical = |[azimuth, elevation, distance]: [f32; 3]| {
            direction(degrees(azimuth), degrees(elevation)) * if distance > 0.0 { distance } else { 1.0 }
        };
        match self.kind.as_deref().unwrap_or(usual_kind) {
            "cartesian" => Ok(rows.map(Vec3::from).collect()),
            "spherical" => Ok(rows.map(spherical).collect()),
            other => Err(malformed(format!("{} has the type \"{other}\", not cartesian or spherical", self.name))),
        }
    }
}

fn text(attributes: &HashMap<String, AttrValue>, name: &str) -> Option<String> {
    Some(attributes.get(name)?.as_str()?.trim_matches(['\0', ' ']).to_owned()).filter(|text| !text.is_empty())
}

fn not_sofa(error: hdf5_pure::Error) -> HrtfError {
    HrtfError::NotSofa(error.to_string())
}
