//! The recipe's microphones, array, classes, splits, outputs and background.

use std::path::{Path, PathBuf};

use panaural_spatial::Part;
use panaural_table::document::{Fault, Fields, Node};

use super::preset::Preset;
use super::quantity::weight;
use super::{Choice, Quantity, mic_name, one_or_many, quantity, quantity_or, triple};
use crate::Mic;
use crate::labels::{MOST_CLASSES, Year};
use crate::scene::{Colour, Filming, Spread, limits};
use crate::splits::{self, Role, SplitPlan, TRAINING_FOLD};

const MOST_SPLITS: usize = 9;
const USUAL_LEVEL_DB: f64 = -60.0;

#[derive(Clone, Debug)]
pub struct ArrayPlan {
    pub position: Option<[Quantity; 3]>,
    /// Yaw, pitch and roll.
    pub angles_deg: [Quantity; 3],
}

#[derive(Clone, Debug)]
pub struct LayerPlan {
    pub level_db: Quantity,
    pub noise: Choice<Colour>,
    /// A file or a folder of recordings, in place of the noise.
    pub source: Option<PathBuf>,
    /// In the file; `None` is anywhere.
    pub offset_s: Option<Quantity>,
    /// `None` goes by the file's number of channels.
    pub spread: Option<Spread>,
    pub position: Option<[Quantity; 3]>,
    /// What a multichannel recording was made with.
    pub mic: Option<String>,
}

pub fn mics(node: Node, folder: &Path) -> Result<Vec<String>, Fault> {
    let names = one_or_many(node, |item| mic_name(item, folder))?;
    let mut folders: Vec<String> = names.iter().map(|name| Mic::folder_for(name)).collect();
    folders.sort();
    match folders.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(node.fault(format!("two of these microphones would share the folder {}", pair[0]))),
        None => Ok(names),
    }
}

pub fn year(file: &Fields, mics: &[String], preset: Option<&Preset>) -> Result<Year, Fault> {
    let is_stereo = mics.iter().all(|name| Mic::is_stereo_name(name));
    let usual = preset.map(|preset| preset.labels).filter(|&year| year != Year::Y2025).unwrap_or_default();
    let Some(node) = file.get("labels") else { return Ok(if is_stereo { Year::Y2025 } else { usual }) };
    let year = Year::try_from(node.whole(2019.0..=2025.0)? as u16).map_err(|why| node.fault(why))?;
    match (year == Year::Y2025, is_stereo) {
        (true, false) => Err(node.fault("the labels of 2025 are for `mic = \"stereo\"`, which always gets them")),
        (false, true) => Err(node.fault("stereo cannot tell front from back or up from down; use `labels = 2025`")),
        _ => Ok(year),
    }
}

pub fn parts(node: Node) -> Result<Vec<Part>, Fault> {
    if let Ok(has_all) = node.flag() {
        return Ok(if has_all { Part::ALL.into() } else { Vec::new() });
    }
    let asked = one_or_many(node, |item| item.choice(&Part::ALL.map(|part| (part.name(), part))))?;
    Ok(Part::ALL.into_iter().filter(|part| asked.contains(part)).collect())
}

pub fn filming(node: Node) -> Result<Option<Filming>, Fault> {
    let usual = Filming::default();
    if !node.is_table() {
        return Ok(node.flag()?.then_some(usual));
    }
    let fields = node.fields(&["width", "frame_rate"])?;
    let width = fields.optional("width", |node| node.whole(limits::VIDEO_WIDTH))?.map(|width| width as u32);
    let frame_rate = fields.optional("frame_rate", |node| node.within(limits::FRAME_RATE))?;
    Ok(Some(Filming { width: width.unwrap_or(usual.width), frame_rate: frame_rate.unwrap_or(usual.frame_rate) }))
}

/// With a preset, the recipe's own map adds folders to the preset's classes.
pub fn classes(file: &Fields, preset: Option<&Preset>) -> Result<Option<Vec<(String, usize)>>, Fault> {
    let own = file.optional("classes", class_map)?;
    let Some(preset) = preset else { return Ok(own) };
    let is_beyond = own.iter().flatten().any(|(_, number)| *number >= preset.class_count());
    match file.get("classes").filter(|node| is_beyond || !node.is_table()) {
        Some(node) => Err(node.expected(&format!(
            "folders with the preset's numbers, from 0 to {}, as in {{ applause = 2 }}",
            preset.class_count() - 1
        ))),
        None => Ok(Some(preset.classes().chain(own.into_iter().flatten()).collect())),
    }
}

fn class_map(node: Node) -> Result<Vec<(String, usize)>, Fault> {
    let mut classes: Vec<(String, usize)> = Vec::new();
    if node.is_table() {
        for entry in node.entries()? {
            classes.push((entry.key.into(), entry.whole(0.0..=(MOST_CLASSES - 1) as f64)? as usize));
        }
        return Ok(classes);
    }
    for item in node.list()? {
        let name = item.text()?;
        if classes.iter().any(|(known, _)| known == name) {
            return Err(item.fault(format!("the class `{name}` is listed twice")));
        }
        classes.push((name.into(), classes.len()));
    }
    if classes.len() > MOST_CLASSES {
        Err(node.expected(&format!("at most {MOST_CLASSES} names")))
    } else {
        Ok(classes)
    }
}

pub fn splits(file: &Fields, preset: Option<&Preset>) -> Result<Vec<SplitPlan>, Fault> {
    let Some(node) = file.get("splits") else {
        return Ok(vec![SplitPlan {
            fold: file
                .optional("fold", fold)?
                .unwrap_or(preset.map_or(TRAINING_FOLD, |preset| preset.fold(Role::Training))),
            ..SplitPlan::whole()
        }]);
    };
    if let Some(stray) = file.get("fold") {
        return Err(stray.fault("with `splits`, each has its own fold, as in `test = { share = 0.2, fold = 4 }`"));
    }
    let entries = node.entries()?;
    if entries.is_empty() || entries.len() > MOST_SPLITS {
        return Err(node.expected(&format!("1 to {MOST_SPLITS} names with their shares, as in `train = 0.8`")));
    }
    let roles: Vec<Option<Role>> = entries.iter().map(|entry| Role::of(entry.key)).collect();
    let of_preset =
        |(role, usual): (&Option<Role>, u8)| preset.zip(*role).map_or(usual, |(preset, role)| preset.fold(role));
    let folds = roles.iter().zip(splits::usual_folds(&roles)).map(of_preset);
    entries.into_iter().zip(folds).map(|(entry, fold)| SplitPlan::read(entry, fold)).collect()
}

/// The baselines read it from one digit.
fn fold(node: Node) -> Result<u8, Fault> {
    Ok(node.whole(0.0..=9.0)? as u8)
}

impl SplitPlan {
    /// The one split of a recipe that names none.
    pub fn whole() -> Self {
        Self { name: "train".into(), share: 1.0, fold: TRAINING_FOLD, files: Vec::new() }
    }

    fn read(node: Node, usual_fold: u8) -> Result<Self, Fault> {
        if !crate::scene::is_plain_name(node.key) {
            return Err(node.fault("a split's name becomes a folder's, so use only letters, digits, - and _"));
        }
        let (share, given_fold, files) = if node.is_table() {
            let fields = node.fields(&["share", "fold", "files"])?;
            let patterns = fields.optional("files", |files| one_or_many(files, |item| Ok(item.text()?.to_owned())))?;
            (weight(fields.require("share")?)?, fields.optional("fold", fold)?, patterns.unwrap_or_default())
        } else {
            (weight(node)?, None, Vec::new())
        };
        if share == 0.0 {
            return Err(node.expected("a share above 0, or be left out"));
        }
        Ok(Self {
            name: node.key.into(),
            share,
            fold: given_fold.or(splits::fold_in(node.key)).unwrap_or(usual_fold),
            files,
        })
    }
}

impl Default for ArrayPlan {
    fn default() -> Self {
        Self { position: None, angles_deg: [0.0; 3].map(Quantity::Fixed) }
    }
}

impl ArrayPlan {
    pub fn read(node: Node) -> Result<Self, Fault> {
        let fields = node.fields(&["position", "yaw_deg", "pitch_deg", "roll_deg"])?;
        let angle = |key| quantity_or(&fields, key, limits::ANGLE_DEG, 0.0);
        Ok(Self {
            position: fields.optional("position", |node| triple(node, limits::COORDINATE_M))?,
            angles_deg: [angle("yaw_deg")?, angle("pitch_deg")?, angle("roll_deg")?],
        })
    }
}

impl Default for LayerPlan {
    fn default() -> Self {
        let (level_db, noise) = (Quantity::Fixed(USUAL_LEVEL_DB), Choice(vec![(Colour::Pink, 1.0)]));
        Self { level_db, noise, source: None, offset_s: None, spread: None, position: None, mic: None }
    }
}

impl LayerPlan {
    pub fn read(node: Node, folder: &Path) -> Result<Self, Fault> {
        let fields = node.fields(&["level_db", "noise", "folder", "file", "offset_s", "spread", "position", "mic"])?;
        let source = fields.one_of(&["noise", "folder", "file"])?.filter(|source| source.key != "noise");
        let detail = fields.one_of(&["position", "mic"])?;
        if let (None, Some(stray)) = (source, detail.or(fields.get("spread")).or(fields.get("offset_s"))) {
            return Err(stray.fault(format!("`{}` is for recordings; name them with `folder` or `file`", stray.key)));
        }
        let spreads = [("diffuse", Spread::Diffuse), ("placed", Spread::Placed), ("channels", Spread::Channels)];
        let asked = fields.optional("spread", |node| node.choice(&spreads))?;
        let implied = detail.map(|detail| if detail.key == "mic" { Spread::Channels } else { Spread::Placed });
        if let Some(detail) = detail.filter(|_| asked.is_some() && asked != implied) {
            return Err(detail.fault(format!("`{}` does not go with this `spread`", detail.key)));
        }
        let colours =
            [("white", Colour::White), ("pink", Colour::Pink), ("brown", Colour::Brown), ("none", Colour::None)];
        let noise = fields.optional("noise", |node| Choice::read(node, |item| item.choice(&colours)))?;
        Ok(Self {
            level_db: quantity_or(&fields, "level_db", limits::LEVEL_DB, USUAL_LEVEL_DB)?,
            noise: noise.unwrap_or(Self::default().noise),
            source: source.map(Node::path).transpose()?,
            offset_s: quantity(&fields, "offset_s", limits::TIME_S)?,
            spread: asked.or(implied),
            position: fields.optional("position", |node| triple(node, limits::COORDINATE_M))?,
            mic: fields.optional("mic", |node| mic_name(node, folder))?,
        })
    }
}
