//! The analysis of measured responses against what pyrato reads from them.

use std::collections::BTreeMap;

use anyhow::Context;
use panaural::signal::analysis::{Measure, Parameters, analyze};
use panaural::signal::{Audio, Band};
use serde::Deserialize;

use crate::figures::Figures;
use crate::workshop::Workshop;

#[derive(Deserialize)]
struct Reference {
    bands_hz: Vec<u32>,
    #[serde(flatten)]
    files: BTreeMap<String, Values>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
struct Values {
    t30: Vec<f64>,
    t20: Vec<f64>,
    edt: Vec<f64>,
    c80: Vec<f64>,
}

pub fn measure(workshop: &Workshop, figures: &mut Figures) -> anyhow::Result<()> {
    let folder = workshop.data.join("responses");
    let reference: Reference = serde_json::from_slice(&std::fs::read(folder.join("pyrato.json"))?)?;
    let bands: Vec<Band> =
        Band::ALL.into_iter().filter(|band| reference.bands_hz.contains(&band.nominal_hz())).collect();
    for (file, expected) in &reference.files {
        let response = Audio::read_response(folder.join(file))?;
        let found = analyze(response.channel(0), response.rate());
        let worst = |read: fn(Parameters) -> Measure, expected: &[f64], error: fn(f64, f64) -> f64| {
            bands.iter().zip(expected).try_fold(0f64, |worst, (&band, &expected)| {
                let value = read(found[band]).with_context(|| format!("{file} at {} Hz", band.nominal_hz()))?;
                anyhow::Ok(worst.max(error(value, expected).abs()))
            })
        };
        let percent = |value, expected| 100.0 * (value / expected - 1.0);
        let title = |parameter| format!("{}, {parameter} against pyrato, worst octave", file.trim_start_matches("../"));
        figures.at_most(&title("T30"), worst(|band| band.t30_s, &expected.t30, percent)?, 3.0, "%");
        figures.note(&title("T20"), worst(|band| band.t20_s, &expected.t20, percent)?, "%");
        figures.note(&title("EDT"), worst(|band| band.edt_s, &expected.edt, percent)?, "%");
        figures.note(
            &title("C80"),
            worst(|band| band.c80_db, &expected.c80, |value, expected| value - expected)?,
            "dB",
        );
    }
    Ok(())
}
