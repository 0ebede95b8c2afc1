//! Labelled scenes, in memory and on disk.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyArray1, PyArray4, PyArrayMethods};
use panaural::job::{Error, Result};
use panaural::signal::ChannelLayout;
use panaural::soundscape::augment::{self as augmenting, Method};
use panaural::soundscape::labels::{Coding, Label, Year, scene_csv};
use panaural::soundscape::{self, Mic, Recipe, Soundscape, Stem, folder, score as scoring};
use pyo3::prelude::*;

use crate::arrays::{Samples, samples};
use crate::job::{self, Watcher, exception};

/// A recipe's text, where it lies, and the part of the sound that is wanted.
type Text = (String, PathBuf, Option<String>);
/// Frame, class, source, azimuth, elevation and distance.
type Row = (usize, usize, usize, f32, f32, Option<f32>);

#[pyclass(frozen, module = "panaural._native")]
pub struct Dataset(Arc<soundscape::Dataset>);

#[pyclass(frozen, module = "panaural._native")]
pub struct Scene(Soundscape);

fn read((text, path, part): Text) -> Result<Recipe> {
    Ok(Recipe::parse(&text, &path)?.with_part(part.map(|name| name.parse()).transpose()?))
}

#[pymethods]
impl Dataset {
    #[new]
    fn new(py: Python, recipe: Text, watcher: Watcher) -> PyResult<Self> {
        job::run(py, watcher, move |progress| Ok(Self(Arc::new(soundscape::Dataset::open(read(recipe)?, progress)?))))
    }

    #[getter]
    fn classes(&self) -> Vec<String> {
        self.0.classes().to_vec()
    }

    #[getter]
    fn is_stereo(&self) -> bool {
        self.0.mics().all(Mic::is_stereo)
    }

    /// Of each scene.
    fn splits(&self) -> Vec<&str> {
        self.0.splits().collect()
    }

    /// The numbers of the scenes that `generate` would make.
    fn selection(&self, shard: Option<String>, scenes: Vec<usize>) -> PyResult<Vec<usize>> {
        Ok(folder::Options { shard: parsed(shard).map_err(exception)?, scenes, ..Default::default() }.numbers(&self.0))
    }

    fn take_warnings(&self) -> Vec<String> {
        self.0.take_warnings()
    }

    fn render(&self, py: Python, epoch: u32, number: usize) -> PyResult<Scene> {
        let dataset = self.0.clone();
        job::run(py, None, move |_| Ok(Scene(dataset.render_in(epoch, number)?)))
    }
}

impl Scene {
    fn padded<'py>(&self, py: Python<'py>, stems: &[Vec<Stem>]) -> PyResult<Vec<Samples<'py>>> {
        stems.iter().take(1).flatten().map(|stem| samples(py, &stem.padded(self.0.mixes[0].frames()))).collect()
    }

    /// The directions of the scene's CSV file, before they are rounded.
    fn audible_labels(&self) -> Vec<Label> {
        let is_stereo = self.0.scene.labels == Year::Y2025;
        self.0.labels.iter().map(|&label| if is_stereo { label.folded() } else { label }).collect()
    }
}

#[pymethods]
impl Scene {
    fn mixes<'py>(&self, py: Python<'py>) -> PyResult<Vec<Samples<'py>>> {
        self.0.mixes.iter().map(|mix| samples(py, mix)).collect()
    }

    /// As `write_audio` names it. The channels of several microphones together have none.
    fn layout(&self) -> Option<&'static str> {
        let [mix] = &self.0.mixes[..] else { return None };
        Some(match mix.layout()? {
            ChannelLayout::AmbiX => "ambix",
            ChannelLayout::FuMa => "fuma",
            ChannelLayout::Capsules | ChannelLayout::Surround => "channels",
            ChannelLayout::TrueStereo => "true-stereo",
        })
    }

    /// Of the first microphone.
    fn stems<'py>(&self, py: Python<'py>) -> PyResult<Vec<Samples<'py>>> {
        self.padded(py, &self.0.stems)
    }

    fn parts<'py>(&self, py: Python<'py>) -> PyResult<Vec<(&'static str, Vec<Samples<'py>>)>> {
        self.0.parts.iter().map(|(part, stems)| Ok((part.name(), self.padded(py, stems)?))).collect()
    }

    fn labels(&self) -> Vec<Row> {
        let labels = self.audible_labels().into_iter();
        labels
            .map(|each| (each.frame, each.class, each.source, each.azimuth_deg, each.elevation_deg, each.distance_m))
            .collect()
    }

    /// Also returns how many labels found no track.
    fn targets<'py>(
        &self,
        py: Python<'py>,
        is_adpit: bool,
        classes: usize,
    ) -> PyResult<(Bound<'py, PyArray4<f32>>, usize)> {
        let scene = &self.0.scene;
        let adpit = if scene.labels == Year::Y2025 { Coding::StereoAdpit } else { Coding::Adpit };
        let coding = if is_adpit { adpit } else { Coding::MultiAccdoa };
        let frames = (scene.duration_s / scene.labels.frame_s() - 1e-6).ceil() as usize;
        let targets = coding.targets(&self.audible_labels(), frames, classes);
        Ok((PyArray1::from_vec(py, targets.values).reshape(targets.shape)?, targets.dropped))
    }

    fn record(&self) -> PyResult<String> {
        folder::json(&self.0.scene).map_err(exception)
    }

    fn csv(&self) -> String {
        scene_csv(&self.0.scene, &self.0.labels, self.0.scene.labels)
    }
}

/// A scene's record as it is to be written at `path`.
#[pyfunction]
pub fn record_at(record: &str, path: PathBuf) -> PyResult<String> {
    let scene: soundscape::Scene = crate::request::parse(record)?;
    scene.for_file(&path).and_then(|scene| folder::json(&scene)).map_err(exception)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Generating {
    output: PathBuf,
    shard: Option<String>,
    scenes: Vec<usize>,
    pictures: bool,
    jobs: Option<usize>,
    skips_summary: bool,
}

fn parsed(shard: Option<String>) -> Result<folder::Shard> {
    Ok(shard.map(|shard| shard.parse()).transpose().map_err(Error::malformed)?.unwrap_or_default())
}

/// Returns the outcome, and the warnings.
#[pyfunction]
pub fn generate(py: Python, recipe: Text, asked: Generating, watcher: Watcher) -> PyResult<(String, Vec<String>)> {
    job::run(py, watcher, move |progress| {
        let Generating { output, shard, scenes, pictures, jobs, skips_summary } = asked;
        let shard = parsed(shard)?;
        let mut dataset = soundscape::Dataset::open(read(recipe)?, progress)?;
        let options = folder::Options { shard, scenes, pictures, jobs, skips_summary };
        let outcome = folder::generate(&mut dataset, &output, &options, progress)?;
        let of_whole = if skips_summary { Vec::new() } else { outcome.summary.warnings() };
        Ok((job::json(&outcome), [dataset.take_warnings(), of_whole].concat()))
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Augmenting {
    method: String,
    copies: Option<usize>,
    seed: u64,
    mic: Option<String>,
    yaw_deg: Option<f32>,
    tilt_deg: Option<f32>,
    max_overlap: Option<u8>,
    all_splits: bool,
}

#[pyfunction]
pub fn augment(py: Python, input: PathBuf, output: PathBuf, asked: Augmenting, watcher: Watcher) -> PyResult<String> {
    job::run(py, watcher, move |progress| {
        let method = Method::named(&asked.method, asked.yaw_deg, asked.tilt_deg, asked.max_overlap)?;
        let mic = asked.mic.map(|name| Mic::open(&name, "".as_ref())).transpose()?;
        let options =
            augmenting::Options { method, copies: asked.copies, seed: asked.seed, mic, all_splits: asked.all_splits };
        Ok(job::json(&augmenting::augment(&input, &output, &options, progress)?))
    })
}

#[pyfunction]
pub fn score(
    py: Python,
    files: [PathBuf; 2],
    classes: Option<usize>,
    is_cartesian: Option<bool>,
    as_baseline: bool,
    watcher: Watcher,
) -> PyResult<String> {
    job::run(py, watcher, move |progress| {
        let layout =
            is_cartesian.map(|is| if is { scoring::Coordinates::Cartesian } else { scoring::Coordinates::Polar });
        let options = scoring::Options { class_count: classes, layout, as_baseline };
        Ok(job::json(&scoring::score(&files[0], &files[1], options, progress)?))
    })
}
