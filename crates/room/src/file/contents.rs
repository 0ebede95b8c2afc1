//! `[[objects]]` and `[[sources]]`: what is in a room without being part of its mesh.

use std::fmt::{self, Write};
use std::ops::RangeInclusive;

use panaural_signal::{Band, PerBand, Spectrum};
use panaural_table::document::{Fault, Fields, Node};

use super::Reading;
use super::materials::implied_bands;
use super::save::{list, quoted};
use crate::material::into_octaves;
use crate::objects::{KINDS, MOST_OBJECTS};
use crate::{Objects, SoundSource};

const MOST_TABLES: usize = 256;
const AREAS_M2: RangeInclusive<f32> = 0.0..=1000.0;
const LEVELS_DB: RangeInclusive<f32> = -100.0..=160.0;
const NORMAL_VOICE_DBA: f32 = panaural_signal::analysis::SpeechLevels::NORMAL_VOICE_DBA as f32;

pub(super) fn tables<'a>(file: &Fields<'a>, key: &str) -> Result<Vec<Node<'a>>, Fault> {
    let Some(node) = file.get(key) else { return Ok(Vec::new()) };
    let items = node.list().map_err(|_| node.expected(&format!("written [[{key}]], once for each")))?;
    if items.len() > MOST_TABLES { Err(node.expected(&format!("at most {MOST_TABLES}"))) } else { Ok(items) }
}

/// Six values from 125 Hz, seven from 125 Hz or nine from 63 Hz, each with its frequency.
fn by_octave(node: Node, range: RangeInclusive<f32>) -> Result<(Vec<f32>, Vec<f32>), Fault> {
    let values = node.list()?.into_iter().map(|item| item.number(range.clone())).collect::<Result<Vec<_>, _>>()?;
    let seven = || (values.len() == 7).then(|| Band::ALL[1..8].iter().map(|band| band.nominal_hz() as f32).collect());
    let wrong = || node.expected("one number, or by octave six or seven from 125 Hz, or nine from 63 Hz");
    Ok((implied_bands(values.len()).or_else(seven).ok_or_else(wrong)?, values))
}

pub(super) fn objects(file: &Fields) -> Result<Vec<Objects>, Fault> {
    let read = |item: Node| {
        let fields = item.fields(&["name", "kind", "absorption_m2", "people", "count", "present"])?;
        let count = fields.require("count")?.whole(0.0..=MOST_OBJECTS.into())? as u32;
        let mut objects = match fields.one_of(&["kind", "absorption_m2"])? {
            Some(node) if node.key == "kind" => {
                node.choice(&KINDS.each_ref().map(|kind| (kind.name, kind)))?.times(count)
            }
            Some(node) => {
                let (frequencies_hz, areas_m2) = if node.is_list() {
                    by_octave(node, AREAS_M2)?
                } else {
                    (vec![1000.0], vec![node.number(AREAS_M2)?])
                };
                let absorption_m2 = into_octaves(&frequencies_hz, &areas_m2);
                Objects { name: "objects".into(), count, present: 1.0, absorption_m2, are_people: false }
            }
            None => return Err(item.fault("objects need a `kind`, such as \"pupil\", or the `absorption_m2` of each")),
        };
        objects.name = fields.optional("name", Node::text)?.map_or(objects.name, str::to_owned);
        objects.are_people = fields.optional("people", Node::flag)?.unwrap_or(objects.are_people);
        objects.present = fields.optional("present", |node| node.number(0.0..=1.0))?.unwrap_or(1.0);
        Ok(objects)
    };
    tables(file, "objects")?.into_iter().map(read).collect()
}

pub(super) fn sources(file: &Fields, reading: &mut Reading) -> Result<Vec<SoundSource>, Fault> {
    let mut sources: Vec<SoundSource> = Vec::new();
    for (item, number) in tables(file, "sources")?.into_iter().zip(1..) {
        let keys =
            ["name", "position", "yaw_deg", "pitch_deg", "directivity", "level_db", "level_dba", "spectrum", "noise"];
        let fields = item.fields(&keys)?;
        let name = fields.optional("name", Node::text)?.map_or_else(|| format!("source {number}"), str::to_owned);
        if sources.iter().any(|other| other.name == name) {
            return Err(item.fault(format!("the room already has a source `{name}`")));
        }
        let angle = |key, most: f32| fields.optional(key, |node| node.number(-most..=most));
        let aim_deg = match (angle("yaw_deg", 360.0)?, angle("pitch_deg", 90.0)?) {
            (None, None) => None,
            (yaw_deg, pitch_deg) => Some([yaw_deg.unwrap_or(0.0), pitch_deg.unwrap_or(0.0)]),
        };
        let mut directivity = fields.optional("directivity", Node::path)?.unwrap_or("omni".into());
        if directivity.extension().is_some() {
            directivity = reading.folder.join(directivity);
            reading.inputs.push(directivity.clone());
        }
        let (spectrum, is_ventilation) = spectrum(&fields)?;
        let is_noise = fields.optional("noise", Node::flag)?.unwrap_or(is_ventilation);
        sources.push(SoundSource {
            name,
            position: fields.require("position")?.point()?,
            aim_deg,
            directivity,
            spectrum,
            is_noise,
        });
    }
    Ok(sources)
}

/// With it comes whether it is that of ventilation.
fn spectrum(fields: &Fields) -> Result<(Spectrum, bool), Fault> {
    let speech = (Spectrum::speech(NORMAL_VOICE_DBA), false);
    let shapes = [
        ("speech", speech),
        ("pink", (Spectrum::pink(0.0), false)),
        ("ventilation", (Spectrum::ventilation(0.0), true)),
    ];
    let (shape, is_ventilation) = fields.optional("spectrum", |node| node.choice(&shapes))?.unwrap_or(speech);
    let spectrum = match fields.one_of(&["level_db", "level_dba"])? {
        Some(node) if node.key == "level_dba" => shape.at_dba(node.number(LEVELS_DB)?),
        Some(node) if node.is_list() => {
            fields.forbid(&["spectrum"], node)?;
            let (frequencies_hz, levels_db) = by_octave(node, LEVELS_DB)?;
            let place = |band: Band| frequencies_hz.iter().position(|&hz| hz == band.nominal_hz() as f32);
            Spectrum::of_db(PerBand::from_fn(|band| place(band).map_or(f32::NEG_INFINITY, |place| levels_db[place])))
        }
        Some(node) => shape.at_db(node.number(LEVELS_DB)?),
        None if shape == speech.0 => shape,
        None => return Err(fields.node.fault("a source that is no voice needs `level_dba` or `level_db`, at 1 m")),
    };
    Ok((spectrum, is_ventilation))
}

pub(super) fn write_objects(out: &mut impl Write, objects: &Objects) -> fmt::Result {
    writeln!(out, "\n[[objects]]")?;
    let kind = KINDS
        .iter()
        .find(|kind| (kind.times(0).absorption_m2, kind.are_people) == (objects.absorption_m2, objects.are_people));
    if kind.is_none_or(|kind| kind.name != objects.name) {
        writeln!(out, "name = {}", quoted(&objects.name))?;
    }
    match kind {
        Some(kind) => writeln!(out, "kind = \"{}\"", kind.name)?,
        None => writeln!(out, "absorption_m2 = {}\npeople = {}", list(&objects.absorption_m2.0), objects.are_people)?,
    }
    writeln!(out, "count = {}", objects.count)?;
    if objects.present != 1.0 {
        writeln!(out, "present = {}  # the share of them that is in the room", objects.present)?;
    }
    Ok(())
}

/// A directivity's file is named by its whole path, so that the room finds it from any folder.
pub(super) fn write_source(out: &mut impl Write, source: &SoundSource) -> fmt::Result {
    writeln!(out, "\n[[sources]]\nname = {}\nposition = {}", quoted(&source.name), list(&source.position.to_array()))?;
    if let Some([yaw_deg, pitch_deg]) = source.aim_deg {
        writeln!(out, "yaw_deg = {yaw_deg}\npitch_deg = {pitch_deg}")?;
    }
    let file = source.directivity.extension().and_then(|_| std::path::absolute(&source.directivity).ok());
    writeln!(out, "directivity = {}", quoted(&file.as_ref().unwrap_or(&source.directivity).to_string_lossy()))?;
    let levels_db =
        source.spectrum.levels_db().map(|level_db| (100.0 * level_db.max(*LEVELS_DB.start())).round() / 100.0);
    writeln!(out, "level_db = {}\nnoise = {}", list(&levels_db.0), source.is_noise)
}
