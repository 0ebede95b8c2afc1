//! A room. It never changes: an edit gives another.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use numpy::{PyArray1, PyArray3, PyArrayMethods};
use panaural::acoustics::{Engine, Quality, Settings};
use panaural::auralize::{self, Cast, Output, Performer, Track};
use panaural::export::{self, ModelFormat};
use panaural::job::Error;
use panaural::measuring::grid::{Grid, GridResponses};
use panaural::measuring::response_plot;
use panaural::output::write_text;
use panaural::report::RoomReport;
use panaural::response::{Request, respond_in, respond_to_each};
use panaural::room::{Change, EditError, EditableRoom, RoomError};
use panaural::scanning::plan_svg;
use panaural::signal::Audio;
use panaural::soundscape::staged_room;
use panaural::spatial::Microphone;
use panaural::{Vec3, saving};
use pyo3::prelude::*;
use serde_json::json;

use crate::arrays::{Given, Samples, samples, with_rate};
use crate::job::{self, Watcher};
use crate::request::{Level, Point, Setup, parse};

#[pyclass(frozen, module = "panaural._native")]
pub struct Room(pub Arc<EditableRoom>);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Lattice {
    sources: Vec<Point>,
    spacing_m: f32,
    height_m: f32,
    counts: Option<[usize; 2]>,
    speech_db: Option<Level>,
    noise_db: Option<Level>,
}

/// Rows of the time, the position and any angles.
type Rows = Vec<Vec<f64>>;

#[derive(FromPyObject)]
enum Paths {
    File(PathBuf),
    /// Those of the sources, each with its start, and the listener's.
    Arrays(Vec<(Rows, f64)>, Rows),
}

impl Paths {
    fn cast(self, names: Vec<PathBuf>) -> panaural::job::Result<Cast> {
        let (sources, listener) = match self {
            Self::File(path) => return Ok(Cast::read(&path, &names)?),
            Self::Arrays(sources, listener) => (sources, listener),
        };
        let performer = |(index, (rows, start_s)): (usize, (Rows, f64))| {
            job::require((0.0..=86_400.0).contains(&start_s), "a start is from 0 to 86400 s")?;
            let track = Track::of_rows(&rows, &format!("recording {index}"))?;
            Ok(Performer { dry: format!("of recording {index}").into(), start_s, track })
        };
        let sources = sources.into_iter().enumerate().map(performer).collect::<panaural::job::Result<_>>()?;
        Ok(Cast { sources, listener: Track::of_rows(&listener, "the listener")? })
    }
}

fn check_svg(path: Option<&PathBuf>) -> panaural::job::Result<()> {
    let is_svg = |path: &PathBuf| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg"));
    job::require(path.is_none_or(is_svg), "the plot is SVG; give it the ending .svg")
}

impl Room {
    fn made(py: Python, make: impl FnOnce() -> Result<EditableRoom, RoomError> + Send + 'static) -> PyResult<Self> {
        job::run(py, None, |_| Ok(Self(Arc::new(make()?))))
    }

    fn edited(
        &self,
        py: Python,
        edit: impl FnOnce(&EditableRoom) -> Result<EditableRoom, EditError> + Send + 'static,
    ) -> PyResult<Self> {
        let room = self.0.clone();
        job::run(py, None, move |_| Ok(Self(Arc::new(edit(&room)?))))
    }
}

#[pymethods]
impl Room {
    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        Self::made(py, move || EditableRoom::open(&path))
    }

    #[staticmethod]
    fn parse(py: Python, text: String, path: PathBuf) -> PyResult<Self> {
        Self::made(py, move || EditableRoom::parse(text, &path))
    }

    /// It is written into `folder`.
    #[staticmethod]
    fn staged(py: Python, seed: u64, size: Option<String>, shape: Option<String>, folder: PathBuf) -> PyResult<Self> {
        job::run(py, None, move |_| {
            staged_room(seed, size.as_deref(), shape.as_deref())?.save(&folder)?;
            Ok(Self(Arc::new(EditableRoom::open(&folder)?)))
        })
    }

    #[getter]
    fn blueprint(&self) -> String {
        job::json(&self.0.file.blueprint.clone().unwrap_or_default())
    }

    #[getter]
    fn text(&self) -> Option<&str> {
        self.0.text.as_deref()
    }

    #[getter]
    fn path(&self) -> PathBuf {
        self.0.file.inputs[0].clone()
    }

    #[getter]
    fn name(&self) -> String {
        self.0.file.name()
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.file.warnings.clone()
    }

    #[getter]
    fn materials(&self) -> Vec<(String, String)> {
        self.0.file.room.surfaces.iter().map(|surface| (surface.name.clone(), surface.material.name.clone())).collect()
    }

    fn with_value(&self, py: Python, heading: Option<String>, key: String, json: &str) -> PyResult<Self> {
        let value: Option<toml::Value> = parse(json)?;
        self.edited(py, move |room| room.with_value(heading.as_deref(), &key, value.as_ref()))
    }

    fn with_addition(&self, py: Python, key: String, json: &str) -> PyResult<Self> {
        let addition = parse(json)?;
        self.edited(py, move |room| room.with_addition(&key, &addition))
    }

    fn with_change(&self, py: Python, json: &str) -> PyResult<Self> {
        let change: Change = parse(json)?;
        self.edited(py, move |room| room.with_change(&change))
    }

    fn with_material(&self, py: Python, surfaces: String, material: String) -> PyResult<Self> {
        self.edited(py, move |room| room.with_material(&surfaces, &material))
    }

    fn save(&self, py: Python, path: PathBuf, force: bool) -> PyResult<()> {
        let room = self.0.clone();
        job::run(py, None, move |_| saving::save(&room, &path, force))
    }

    fn export(&self, py: Python, path: PathBuf, force: bool) -> PyResult<Vec<PathBuf>> {
        let file = self.0.file.clone();
        job::run(py, None, move |_| {
            let format = ModelFormat::of(&path).ok_or_else(|| Error::malformed("name a .glb or an .obj file"))?;
            export::write_model(
                &export::model(&Engine::new(&file.room, Quality::Reference, Settings::default())?),
                format,
                &path,
                &file.inputs,
                force,
            )
        })
    }

    fn info(&self, py: Python, plot: Option<PathBuf>) -> PyResult<String> {
        let room = self.0.clone();
        job::run(py, None, move |_| {
            check_svg(plot.as_ref())?;
            let report = RoomReport::of(&room.file.room)?;
            if let Some(path) = plot {
                write_text(&path, &plan_svg(&room.file, &report, &[])?)?;
            }
            Ok(job::json(&report))
        })
    }

    fn modes(&self, py: Python, source: Option<Point>, listener: Option<Point>) -> PyResult<String> {
        let room = self.0.clone();
        job::run(py, None, move |_| {
            let engine = Request::default().engine(&room.file.room)?;
            let places = engine.air().place(source.map(Vec3::from), listener.map(Vec3::from))?;
            Ok(job::json(&engine.modes(places.source, places.listener)))
        })
    }

    fn rir<'py>(
        &self,
        py: Python<'py>,
        setup: Setup,
        plot: Option<PathBuf>,
        watcher: Watcher,
    ) -> PyResult<(Samples<'py>, Vec<String>)> {
        let room = self.0.clone();
        let mic = setup.usual_mic();
        let response = job::run(py, watcher, move |progress| {
            check_svg(plot.as_ref())?;
            let request = setup.request(mic)?;
            let engine = request.engine(&room.file.room)?;
            let response = respond_in(&engine, &request, progress)?;
            if let Some(path) = plot {
                let modes =
                    request.settings.waves.map(|_| engine.modes(response.report.source, response.report.listener));
                write_text(&path, &response_plot::svg(&response, &modes.unwrap_or_default()))?;
            }
            Ok(response)
        })?;
        Ok((samples(py, &response.audio)?, response.report.warnings))
    }

    /// As pairs × channels × samples.
    fn rirs<'py>(
        &self,
        py: Python<'py>,
        pairs: Vec<[Point; 2]>,
        frames: Option<usize>,
        setup: Setup,
        watcher: Watcher,
    ) -> PyResult<(Bound<'py, PyArray3<f32>>, Vec<String>)> {
        let room = self.0.clone();
        let (values, shape, warnings) = job::run(py, watcher, move |progress| {
            let (request, pairs) =
                (setup.request("omni")?, Vec::from_iter(pairs.iter().map(|pair| pair.map(Vec3::from))));
            let engine = request.engine(&room.file.room)?;
            let (responses, warnings) =
                respond_to_each(&engine, &request, &pairs, frames, &|done| progress("simulating", done))?;
            let shape = [pairs.len(), request.microphone.channel_count(), responses.first().map_or(0, Audio::frames)];
            let mut values = Vec::with_capacity(shape.iter().product());
            responses.into_iter().flat_map(Audio::into_channels).for_each(|channel| values.extend(channel));
            Ok((values, shape, warnings))
        })?;
        Ok((PyArray1::from_vec(py, values).reshape(shape)?, warnings))
    }

    fn auralize<'py>(
        &self,
        py: Python<'py>,
        recordings: Vec<Given>,
        paths: Option<Paths>,
        setup: Setup,
        watcher: Watcher,
    ) -> PyResult<(Samples<'py>, Vec<String>)> {
        let (room, sounds) = (self.0.clone(), recordings.into_iter().map(Given::owned).collect::<PyResult<Vec<_>>>()?);
        let (audio, warnings) = job::run(py, watcher, move |progress| {
            let (room, request, output) = (&room.file.room, setup.request("binaural")?, Output::in_memory());
            let files: Vec<PathBuf> = sounds.iter().map(|sound| sound.name().to_owned()).collect();
            let report = match paths {
                Some(paths) => {
                    auralize::sounds_on_paths(room, &paths.cast(files)?, sounds, &request, &output, progress)?
                }
                None => auralize::in_room(room, sounds[0].clone(), &request, &output, progress)?.0,
            };
            Ok((report.audio, report.warnings))
        })?;
        Ok((with_rate(py, audio.as_ref())?.0, warnings))
    }

    /// The responses are all as long as the longest.
    fn grid<'py>(
        &self,
        py: Python<'py>,
        lattice: Lattice,
        setup: Setup,
        watcher: Watcher,
    ) -> PyResult<(Bound<'py, PyArray3<f32>>, String)> {
        let room = self.0.clone();
        let (values, shape, report) = job::run(py, watcher, move |progress| {
            let (Lattice { sources, spacing_m, height_m, counts, speech_db, noise_db }, request) =
                (lattice, setup.request("omni")?);
            let sources = sources.into_iter().map(Vec3::from).collect();
            let (speech, noise) = (
                speech_db.map(Level::of_speech).transpose()?,
                noise_db.map(Level::of_noise).transpose()?.unwrap_or_default(),
            );
            let grid = Grid {
                sources,
                spacing_m,
                height_m,
                counts,
                speech,
                noise,
                centre: request.listener,
                ..Grid::default()
            };
            let heard = Mutex::new(HashMap::new());
            let keep = |name: &str, audio: Audio| {
                heard.lock().expect("no thread panics with the responses").insert(name.to_owned(), audio);
                Ok(())
            };
            let responses = grid.simulate(&room.file.room, &request, Some(&keep), progress)?;
            let mut heard = heard.into_inner().expect("no thread panics with the responses");
            let shape =
                [heard.len(), request.microphone.channel_count(), heard.values().map(Audio::frames).max().unwrap_or(0)];
            let mut values = Vec::with_capacity(shape.iter().product());
            for mut audio in responses.points.iter().filter_map(|point| heard.remove(&point.name)) {
                audio.resize(shape[2]);
                values.extend(audio.into_channels().into_iter().flatten());
            }
            let report = json!({ "grid": responses, "layout": layout(&request, &responses) });
            Ok((values, shape, report.to_string()))
        })?;
        Ok((PyArray1::from_vec(py, values).reshape(shape)?, report))
    }
}

/// What a SOFA file says of the microphone and the sources. The receivers are in the listener's frame.
fn layout(request: &Request, responses: &GridResponses) -> serde_json::Value {
    /// SOFA's usual figure for a head.
    const EAR: Vec3 = Vec3::new(0.0, 0.09, 0.0);
    let (kind, receivers) = match &request.microphone {
        Microphone::Omni => ("an omnidirectional microphone", vec![Vec3::ZERO]),
        Microphone::Ambisonic(format) => ("ambisonics, ACN and SN3D", vec![Vec3::ZERO; format.channel_count()]),
        Microphone::Array(array) => {
            ("an array of capsules", array.capsules().iter().map(|capsule| capsule.position).collect())
        }
        Microphone::Binaural(_) => ("the left and the right ear", vec![EAR, -EAR]),
    };
    let middle = responses.listeners.iter().sum::<Vec3>() / responses.listeners.len() as f32;
    let view = |source: Vec3| request.source_facing.unwrap_or(middle - source).normalize_or(Vec3::X);
    let views: Vec<Vec3> = responses.points.iter().map(|point| view(point.source)).collect();
    let ups: Vec<Vec3> = views.iter().map(|&view| Vec3::Z.reject_from(view).normalize_or(Vec3::X)).collect();
    json!({
        "microphone": kind,
        "receivers": receivers,
        "listener_view": request.world_from_listener * Vec3::X,
        "listener_up": request.world_from_listener * Vec3::Z,
        "source_views": views,
        "source_ups": ups,
    })
}
