//! The recipe: what the scenes of a data set are drawn from.

mod emitter;
mod events;
mod preset;
mod quantity;
mod rooms;
mod settings;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use panaural_acoustics::{CROSSOVERS_HZ, Waves};
use panaural_spatial::Part;
use panaural_table::document::{Dialect, Fault, Fields, Node};

pub(crate) use self::emitter::Emitter;
pub(crate) use self::events::{EventPlan, Whereabouts};
use self::preset::PRESETS;
pub(crate) use self::quantity::{Choice, Quantity, standard_normal};
pub(crate) use self::rooms::{RoomKind, RoomPlan, SHAPES, SIZES};
pub(crate) use self::settings::{ArrayPlan, LayerPlan};
use crate::error::{unreadable, unusable};
use crate::labels::year::Year;
use crate::scene::{Encoding, FORMAT, Filming, limits};
pub(crate) use crate::splits::SplitPlan;
use crate::{Mic, Result, files};

const DIALECT: Dialect = Dialect { name: "a recipe", format: FORMAT, home_of };
const MOST_SCENES: f64 = 1e6;
/// Larger whole numbers do not survive the trip through a double.
const LARGEST_SEED: f64 = 9e15;
#[rustfmt::skip]
const TOP_VALUES: [&str; 21] = [
    "format", "scenes", "duration_s", "sample_rate", "sample_format", "mic", "hrtf", "labels", "seed", "max_overlap",
    "min_gap_s", "activity_db", "stems", "rooms", "classes", "splits", "fold", "waves_hz", "preset", "parts", "video",
];
const TOP_TABLES: [&str; 4] = ["array", "background", "events", "by_class"];

/// A recipe whose keys and values have been checked. No file that it names has been opened, but the microphones'.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// Paths are relative to this, which is absolute.
    pub(crate) folder: PathBuf,
    pub(crate) scenes: usize,
    pub(crate) plan: Plan,
}

/// All that decides how scene N sounds.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub duration_s: Quantity,
    pub sample_rate: u32,
    pub sample_format: Encoding,
    pub mics: Vec<String>,
    pub hrtf: Option<PathBuf>,
    pub labels: Year,
    pub seed: u64,
    pub max_overlap: Quantity,
    pub min_gap_s: Quantity,
    pub activity_db: f64,
    pub stems: bool,
    pub parts: Vec<Part>,
    pub part: Option<Part>,
    pub video: Option<Filming>,
    pub waves: Option<Waves>,
    pub rooms: Vec<RoomPlan>,
    /// Folder names and their class numbers. `None` numbers the folders in sorted order.
    pub classes: Option<Vec<(String, usize)>>,
    pub by_class: Vec<(String, Emitter)>,
    pub splits: Vec<SplitPlan>,
    pub array: ArrayPlan,
    pub background: Vec<LayerPlan>,
    pub events: Vec<EventPlan>,
}

impl Recipe {
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path.is_dir() {
            return Err(unusable(path, "this is a folder; give the recipe's TOML file"));
        }
        Self::parse(&files::read_text(path)?, path)
    }

    /// Reads the text of a recipe as though it lay at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let beside = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let folder = beside.canonicalize().map_err(unreadable(beside))?;
        let read = |root: Node| {
            let file = root.fields(&[&TOP_VALUES[..], &TOP_TABLES].concat())?;
            let scenes = file.optional("scenes", |node| node.whole(1.0..=MOST_SCENES))?.unwrap_or(1);
            Ok((scenes as usize, Plan::read(&file, &folder)?))
        };
        let (scenes, plan) = DIALECT.read(text, path, read)?;
        Ok(Self { folder, scenes, plan })
    }

    /// Its scenes and their stems then hold one part of the sound alone, at the level that it has in the whole. The
    /// background counts as late.
    pub fn with_part(mut self, part: Option<Part>) -> Self {
        self.plan.part = part;
        self
    }
}

impl Plan {
    fn read(file: &Fields, folder: &Path) -> Result<Self, Fault> {
        let preset = file.optional("preset", |node| node.choice(&PRESETS))?;
        let usual_mics =
            preset.map_or(&["foa"][..], |preset| preset.mics).iter().map(|&name| name.to_owned()).collect();
        let mics = file.optional("mic", |node| settings::mics(node, folder))?.unwrap_or(usual_mics);
        let labels = settings::year(file, &mics, preset)?;
        let splits = settings::splits(file, preset)?;
        let parts = file.optional("parts", settings::parts)?.unwrap_or_default();
        let of_class = |entry: Node| Ok((entry.key.to_owned(), Emitter::read(&entry.fields(&Emitter::KEYS)?)?));
        let no_rooms = || file.node.fault("a recipe needs rooms, as in `rooms = [{ staged = true }]`");
        let rate = |node: Node| node.whole(limits::SAMPLE_RATE);
        let usual_rate = if labels == Year::Y2019 { 48_000 } else { 24_000 };
        let usual_duration_s = if labels == Year::Y2025 { 5.0 } else { 60.0 };
        if let Some(hrtf) = file.get("hrtf").filter(|_| !mics.iter().any(|mic| mic.eq_ignore_ascii_case("binaural"))) {
            return Err(hrtf.fault("`hrtf` is for `mic = \"binaural\"`"));
        }
        let overlap = |node| Quantity::read_whole(node, 1.0..=100.0);
        let encodings = [("int16", Encoding::Int16), ("int24", Encoding::Int24), ("float32", Encoding::Float32)];
        Ok(Self {
            duration_s: quantity_or(file, "duration_s", limits::DURATION_S, usual_duration_s)?,
            sample_rate: file.optional("sample_rate", rate)?.unwrap_or(usual_rate) as u32,
            sample_format: file.optional("sample_format", |node| node.choice(&encodings))?.unwrap_or_default(),
            hrtf: file.optional("hrtf", Node::path)?,
            seed: file.optional("seed", |node| node.whole(0.0..=LARGEST_SEED))?.unwrap_or(0),
            max_overlap: file
                .optional("max_overlap", overlap)?
                .unwrap_or(Quantity::Fixed(preset.map_or(3.0, |preset| preset.max_overlap))),
            min_gap_s: quantity_or(file, "min_gap_s", limits::TIME_S, 0.0)?,
            activity_db: file.optional("activity_db", |node| node.within(limits::ACTIVITY_DB))?.unwrap_or(30.0),
            stems: file.optional("stems", Node::flag)?.unwrap_or(false) || !parts.is_empty(),
            parts,
            part: None,
            video: file.optional("video", settings::filming)?.flatten(),
            waves: file.optional("waves_hz", waves)?,
            rooms: rooms::read(file.get("rooms").ok_or_else(no_rooms)?, &splits, folder)?,
            classes: settings::classes(file, preset)?,
            by_class: file
                .optional("by_class", |node| node.entries()?.into_iter().map(of_class).collect())?
                .unwrap_or_default(),
            array: file.optional("array", ArrayPlan::read)?.unwrap_or_default(),
            background: match file.get("background") {
                Some(node) => one_or_many(node, |layer| LayerPlan::read(layer, folder))?,
                None => vec![LayerPlan::default()],
            },
            events: match file.get("events") {
                Some(node) if node.list().is_ok_and(|groups| groups.is_empty()) => Vec::new(),
                Some(node) => one_or_many(node, |group| EventPlan::read(group, labels))?,
                None => Vec::new(),
            },
            mics,
            labels,
            splits,
        })
    }
}

/// The same for every spelling of a class, such as `femaleSpeech` and `Female speech`.
pub(crate) fn class_key(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn waves(node: Node) -> Result<Waves, Fault> {
    match node.text() {
        Ok(text) => text.parse().map_err(|error| node.fault(error)),
        Err(_) => node.number(CROSSOVERS_HZ).map(Waves::UpToHz),
    }
}

fn quantity(fields: &Fields, key: &str, range: RangeInclusive<f64>) -> Result<Option<Quantity>, Fault> {
    fields.optional(key, |node| Quantity::read(node, range))
}

fn quantity_or(fields: &Fields, key: &str, range: RangeInclusive<f64>, usual: f64) -> Result<Quantity, Fault> {
    Ok(quantity(fields, key, range)?.unwrap_or(Quantity::Fixed(usual)))
}

fn triple(node: Node, range: RangeInclusive<f64>) -> Result<[Quantity; 3], Fault> {
    let wrong = || node.expected("[x, y, z] in metres, each a number or a distribution");
    let items = node.list().map_err(|_| wrong())?.into_iter().map(|item| Quantity::read(item, range.clone()));
    items.collect::<Result<Vec<_>, _>>()?.try_into().map_err(|_| wrong())
}

fn one_or_many<T>(node: Node, read: impl Fn(Node) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
    match if node.is_list() { node.list()? } else { vec![node] } {
        items if items.is_empty() => Err(node.expected("at least one item, or be left out")),
        items => items.into_iter().map(read).collect(),
    }
}

/// The name of a microphone that exists.
fn mic_name(node: Node, folder: &Path) -> Result<String, Fault> {
    let name = node.path()?.to_string_lossy().into_owned();
    Mic::open(&name, folder).map_err(|error| node.fault(error))?;
    Ok(name)
}

fn home_of(key: &str) -> Option<&'static str> {
    match key {
        _ if TOP_VALUES.contains(&key) => Some("at the top of the recipe, above every [heading]"),
        "count" | "snr_db" | "moving" => Some("under [[events]]"),
        "level_db" => Some("under [background]"),
        "shoebox" | "measured" | "staged" | "t30_s" => Some("in an item of `rooms`"),
        _ => None,
    }
}
