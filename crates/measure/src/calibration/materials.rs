//! Which materials are free, within which bounds, and what becomes of them.

use std::str::FromStr;

use panaural_acoustics::calibration::{Part, Unknown};
use panaural_job::Result;
use panaural_room::material::CALIBRATED_SUFFIX as FITTED;
use panaural_room::{Class, Material, Room, Surface, Survey};
use panaural_signal::{Band, PerBand};
use serde::Serialize;

use super::CalibrationError;

/// No real surface absorbs less or more. A starting value beyond these widens them.
const USUAL_BOUNDS: [f32; 2] = [0.005, 0.95];
/// The materials that cover most have a factor each; all the others share the last.
const MOST_UNKNOWNS: usize = 16;
/// The doubt of a surface that a scan is sure of, and of one that it only guesses. A material from a table has 1.
const DOUBTS: [f32; 2] = [0.7, 1.3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bounds {
    Fixed,
    /// The least and the most absorption.
    Between(f32, f32),
    /// The share of its starting value by which the absorption may change, as in ODEON's search range.
    Change(f32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Limit {
    /// Of a surface, a material or a class; `*` is all but openings.
    pub name: String,
    pub bounds: Bounds,
}

/// `NAME=0.1..0.6` or `NAME=50%`.
impl FromStr for Limit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse::<f32>().ok().filter(|number| number.is_finite() && *number >= 0.0);
        let bounds = |text: &str| match (text.trim().strip_suffix('%'), text.split_once("..")) {
            (Some(percent), _) => Some(Bounds::Change(number(percent)? / 100.0)),
            (None, Some((low, high))) => Some((number(low)?, number(high)?))
                .filter(|(low, high)| low <= high && *high <= 1.0)
                .map(|(low, high)| Bounds::Between(low, high)),
            _ => None,
        };
        let limit = text
            .rsplit_once('=')
            .and_then(|(name, text)| Some(Self { name: name.trim().to_owned(), bounds: bounds(text)? }));
        limit.ok_or(
            "a limit is a range of absorption within 0 and 1, as in ceiling=0.3..0.9, or a change, as in floor=50%",
        )
    }
}

impl Limit {
    fn names(surface: &Surface) -> impl Iterator<Item = &str> {
        [Some(surface.name.as_str()), Some(&surface.material.name), surface.class.map(Class::name)]
            .into_iter()
            .flatten()
    }

    fn fits(&self, surface: &Surface) -> bool {
        self.name == "*" && surface.class != Some(Class::Opening)
            || Self::names(surface).any(|name| name.eq_ignore_ascii_case(&self.name))
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct FittedMaterial {
    /// In the new room.
    pub name: String,
    /// The material that it was.
    pub was: String,
    pub surfaces: Vec<String>,
    pub area_m2: f32,
    pub before: PerBand,
    pub after: PerBand,
    pub at_limit: PerBand<bool>,
}

struct FreeMaterial {
    part: Part,
    area_m2: f32,
    /// Times the area.
    doubt_m2: f32,
}

/// The materials that may change, the largest first. One with two sets of bounds counts as two.
pub(super) struct Free {
    materials: Vec<FreeMaterial>,
    whole_m2: f32,
}

impl Free {
    pub fn of(room: &Room, survey: &Survey, limits: &[Limit]) -> Result<Self> {
        if let Some(idle) = limits.iter().find(|limit| !room.surfaces.iter().any(|surface| limit.fits(surface))) {
            let known: std::collections::BTreeSet<&str> =
                room.surfaces.iter().flat_map(Limit::names).filter(|name| !name.contains('%')).collect();
            return Err(CalibrationError::UnknownName {
                name: idle.name.clone(),
                known: known.into_iter().take(60).map(str::to_owned).collect(),
            }
            .into());
        }
        let mut materials: Vec<FreeMaterial> = Vec::new();
        for ((index, surface), &area_m2) in room.surfaces.iter().enumerate().zip(&survey.exposed_m2) {
            let Some([lowest, highest]) = bounds_of(surface, limits) else { continue };
            let is_alike = |free: &FreeMaterial| {
                room.surfaces[free.part.surfaces[0]].material == surface.material
                    && [free.part.lowest, free.part.highest] == [lowest, highest]
            };
            let at = materials.iter().position(is_alike).unwrap_or(materials.len());
            if at == materials.len() {
                let part = Part { surfaces: Vec::new(), start: surface.material.absorption, lowest, highest };
                materials.push(FreeMaterial { part, area_m2: 0.0, doubt_m2: 0.0 });
            }
            materials[at].part.surfaces.push(index);
            materials[at].area_m2 += area_m2;
            materials[at].doubt_m2 += area_m2 * doubt(surface);
        }
        materials.retain(|free| free.area_m2 > 0.0);
        materials.sort_by(|a, b| b.area_m2.total_cmp(&a.area_m2));
        if materials.is_empty() {
            Err(CalibrationError::NothingFree.into())
        } else {
            Ok(Self { materials, whole_m2: survey.exposed_m2.iter().sum() })
        }
    }

    pub fn unknowns(&self) -> Vec<Unknown> {
        let (own, rest) = self.materials.split_at(self.materials.len().min(MOST_UNKNOWNS - 1));
        let unknown = |together: &[FreeMaterial]| {
            let area_m2: f32 = together.iter().map(|free| free.area_m2).sum();
            Unknown {
                parts: together.iter().map(|free| free.part.clone()).collect(),
                doubt: together.iter().map(|free| free.doubt_m2).sum::<f32>() / area_m2,
                share_of_area: area_m2 / self.whole_m2,
            }
        };
        own.chunks(1).chain(Some(rest).filter(|rest| !rest.is_empty())).map(unknown).collect()
    }

    /// The room with each surface's `absorption`, rounded as a person would write it.
    pub fn apply(self, mut room: Room, absorption: &[PerBand]) -> (Room, Vec<FittedMaterial>) {
        let mut fitted: Vec<FittedMaterial> = Vec::new();
        for FreeMaterial { part, area_m2, .. } in self.materials {
            let exact = absorption[part.surfaces[0]];
            let rounded =
                |share: f32| if share < 0.1 { (share * 1e4).round() / 1e4 } else { (share * 1e3).round() / 1e3 };
            let after = PerBand::from_fn(|band| rounded(exact[band]).clamp(part.lowest[band], part.highest[band]));
            let surfaces: Vec<&Surface> = part.surfaces.iter().map(|&index| &room.surfaces[index]).collect();
            let (stem, old) = (stem_of(&surfaces), surfaces[0].material.clone());
            let names = (1..)
                .map(|number| if number == 1 { format!("{stem}{FITTED}") } else { format!("{stem}_{number}{FITTED}") });
            let name = names
                .into_iter()
                .find(|name| fitted.iter().all(|other| other.name != *name))
                .expect("the names never end");
            fitted.push(FittedMaterial {
                name: name.clone(),
                was: old.name.clone(),
                surfaces: surfaces.iter().map(|surface| surface.name.clone()).collect(),
                area_m2,
                before: part.start,
                after,
                at_limit: PerBand::from_fn(|band| {
                    exact[band] == part.lowest[band] || exact[band] == part.highest[band]
                }),
            });
            for &index in &part.surfaces {
                // A scan's confidence was in its guess, which is gone.
                let Surface { material, confidence, .. } = &mut room.surfaces[index];
                (*material, *confidence) = (old.refaced(&name, after, old.scattering), None);
            }
        }
        (room, fitted)
    }
}

/// `None` for a surface that stays as it is.
fn bounds_of(surface: &Surface, limits: &[Limit]) -> Option<[PerBand; 2]> {
    let start = surface.material.absorption;
    let usual = [start.map(|share| share.min(USUAL_BOUNDS[0])), start.map(|share| share.max(USUAL_BOUNDS[1]))];
    match limits.iter().rev().find(|limit| limit.fits(surface)).map(|limit| limit.bounds) {
        None if surface.class == Some(Class::Opening) || surface.material.name == "opening" => None,
        None => Some(usual),
        Some(Bounds::Fixed | Bounds::Change(0.0)) => None,
        Some(Bounds::Between(low, high)) => Some([low.min(high), high].map(PerBand::splat)),
        Some(Bounds::Change(share)) => Some([
            (start * (1.0 - share.abs())).zip_with(usual[0], f32::max),
            (start * (1.0 + share.abs())).zip_with(usual[1], f32::min),
        ]),
    }
}

/// A mix may stand for not knowing which of its parts is there, so the more they differ, the less is known.
fn doubt(surface: &Surface) -> f32 {
    let by_scan = surface.confidence.map_or(1.0, |confidence| DOUBTS[1] + confidence * (DOUBTS[0] - DOUBTS[1]));
    let level = |material: &Material| material.absorption[Band::Hz1000].max(0.02).ln();
    let mean = |value: &dyn Fn(&Material) -> f32| {
        surface.material.parts.iter().map(|(part, share)| share * value(part)).sum::<f32>()
    };
    let middle = mean(&level);
    by_scan.hypot(mean(&|part| (level(part) - middle).powi(2)).sqrt())
}

/// The material's name, or where that says nothing, the surface's or its class's.
fn stem_of(surfaces: &[&Surface]) -> String {
    let Surface { name, class, material, .. } = surfaces[0];
    let stem = match class.filter(|_| surfaces.iter().all(|surface| surface.class == *class)) {
        _ if material.parts.is_empty() && material.name != "custom" => &material.name,
        Some(class) if surfaces.len() > 1 => class.name(),
        _ => name,
    };
    stem.trim_end_matches(FITTED).to_owned()
}
