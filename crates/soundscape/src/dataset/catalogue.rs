//! A recipe's sounds: their classes, and what each split may draw.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use panaural_table::spelling::advice;

use crate::error::{impossible, unusable};
use crate::labels::MOST_CLASSES;
use crate::mic::Conversion;
use crate::recipe::{Choice, EventPlan, LayerPlan, class_key};
use crate::scene::Spread;
use crate::sounds::{Check, Collection, Recording, Use};
use crate::{Mic, Progress, Recipe, Result, splits};

/// Classes to draw from, each with its files.
pub type Pool = Choice<(String, Vec<Recording>)>;

pub struct Catalogue {
    /// By number.
    pub classes: Vec<String>,
    /// By folder name.
    pub numbers: BTreeMap<String, usize>,
    /// By group of events, then by split.
    pub events: Vec<Vec<Pool>>,
    /// By layer, then by split. A layer of noise has none.
    pub backgrounds: Vec<Vec<Vec<Backing>>>,
    collections: Vec<Collection>,
}

/// A background's recording, and how it is to be heard.
pub struct Backing {
    pub recording: Recording,
    pub spread: Spread,
    pub mic: Option<String>,
}

impl Catalogue {
    pub fn survey(recipe: &Recipe, mics: &[Mic], warnings: &mut Vec<String>, progress: Progress) -> Result<Self> {
        let plan = &recipe.plan;
        let of_events = plan.events.iter().map(|group| (group.source.path.as_path(), purpose(group)));
        let of_layers = plan.background.iter().filter_map(|layer| Some((layer.source.as_deref()?, Use::Background)));
        let all = of_events.chain(of_layers).collect::<BTreeSet<_>>();
        let (models, mut sources): (Vec<_>, Vec<_>) = all.into_iter().partition(|source| source.1 == Use::Synthesized);
        // Copies matter only where they could fall into different splits.
        let check =
            if matches!(&plan.splits[..], [only] if only.files.is_empty()) { Check::WhenDrawn } else { Check::Ahead };
        let survey =
            |&(source, purpose): &(&Path, Use)| Collection::survey(&recipe.folder, source, purpose, check, progress);
        let mut collections = sources.iter().map(survey).collect::<Result<Vec<_>>>()?;
        sources.extend(&models);
        let place = |source: &Path, purpose| sources.iter().take_while(|&&other| other != (source, purpose)).count();
        // A lone file has no folder of its own to name its class.
        for group in plan
            .events
            .iter()
            .filter(|group| !group.source.is_model && recipe.folder.join(&group.source.path).is_file())
        {
            let classes = &mut collections[place(&group.source.path, purpose(group))].classes;
            if let Some(name) = group.class.iter().flat_map(Choice::items).next() {
                *classes = std::mem::take(classes).into_values().map(|files| (name.clone(), files)).collect();
            }
        }
        splits::deal_recordings(&mut collections, &plan.splits, plan.seed);
        let of_labelled = collections.iter().zip(&sources).filter(|(_, source)| source.1 == Use::Labelled);
        let folders: Vec<&str> = of_labelled.flat_map(|(own, _)| own.classes.keys().map(String::as_str)).collect();
        let mapped: Vec<&str> = plan.classes.iter().flatten().map(|(name, _)| name.as_str()).collect();
        let open = |&(source, _): &(&Path, Use)| Collection::of_model(&recipe.folder, source, &folders, &mapped);
        collections.extend(models.iter().map(open).collect::<Result<Vec<_>>>()?);
        let left_out = collections.iter().flat_map(|collection| &collection.left_out);
        warnings.extend(left_out.map(|reason| format!("left out {reason}")));
        let collection = |source: &Path, purpose| &collections[place(source, purpose)];

        let labelled = plan.events.iter().filter(|group| group.is_labelled);
        let found: BTreeSet<&String> =
            labelled.flat_map(|group| collection(&group.source.path, purpose(group)).classes.keys()).collect();
        let (classes, numbers) = number_classes(&found, plan.classes.as_deref(), warnings)?;
        let known: Vec<&str> = collections.iter().flat_map(|own| own.classes.keys().map(String::as_str)).collect();
        if let Some((name, _)) =
            plan.by_class.iter().find(|own| known.iter().all(|name| class_key(name) != class_key(&own.0)))
        {
            return Err(impossible(format!(
                "[by_class] names `{name}`, which is no class of the events; {}",
                advice(name, &known)
            )));
        }
        let unseen =
            collections.iter().flat_map(|own| own.classes.keys().filter(|class| !own.pictures.contains_key(*class)));
        let unseen: Vec<&str> =
            unseen.filter(|class| plan.video.is_some() && numbers.contains_key(*class)).map(String::as_str).collect();
        if !unseen.is_empty() {
            warnings.push(format!(
                "the video shows a disc for each class with no picture in its folder: {}",
                unseen.join(", ")
            ));
        }
        let mut events = Vec::new();
        for group in &plan.events {
            let sounds = collection(&group.source.path, purpose(group));
            let wanted = wanted(group, sounds, &numbers)?;
            let pool = |split| pool(&wanted, split, &plan.splits[split].name, &group.source.path, warnings);
            events.push((0..plan.splits.len()).map(pool).collect::<Result<_>>()?);
        }
        let backings = |layer: &LayerPlan| {
            let Some(source) = &layer.source else { return Ok(Vec::new()) };
            let of_split = |split: usize| {
                let own = collection(source, Use::Background).recordings().filter(|sound| sound.split == Some(split));
                let own = own.map(|recording| backing(recording, layer, recipe, mics)).collect::<Result<Vec<_>>>()?;
                if own.is_empty() { Err(too_few(source, &plan.splits[split].name)) } else { Ok(own) }
            };
            (0..plan.splits.len()).map(of_split).collect()
        };
        let backgrounds = plan.background.iter().map(backings).collect::<Result<_>>()?;
        Ok(Self { classes, numbers, events, backgrounds, collections })
    }

    pub fn recordings(&self) -> impl Iterator<Item = &Recording> {
        self.collections.iter().flat_map(Collection::recordings)
    }

    pub fn pictures(&self, class: &str) -> Vec<&PathBuf> {
        self.collections.iter().filter_map(|own| own.pictures.get(class)).flatten().collect()
    }

    pub fn sources(&self) -> impl Iterator<Item = &Path> {
        let of_files = self.collections.iter().filter(|own| own.recordings().all(|sound| sound.voice.is_none()));
        of_files.map(|collection| collection.source.as_path())
    }
}

fn purpose(group: &EventPlan) -> Use {
    match (group.source.is_model, group.is_labelled) {
        (true, _) => Use::Synthesized,
        (false, true) => Use::Labelled,
        (false, false) => Use::Interfering,
    }
}

fn too_few(source: &Path, split: &str) -> crate::Error {
    unusable(source, format!("splits share no source file, and none is left for `{split}`; add different recordings"))
}

/// The name of each number, and the number of each name. Folders that share a number lend it the first name.
fn number_classes(
    found: &BTreeSet<&String>,
    map: Option<&[(String, usize)]>,
    warnings: &mut Vec<String>,
) -> Result<(Vec<String>, BTreeMap<String, usize>)> {
    let sorted: Vec<(String, usize)> = found.iter().map(|name| name.to_string()).zip(0..).collect();
    let map = map.unwrap_or(&sorted);
    if map.len() > MOST_CLASSES {
        return Err(impossible(format!("there are {} classes, and the most is {MOST_CLASSES}", map.len())));
    }
    let mut classes = vec![String::new(); map.iter().map(|(_, number)| number + 1).max().unwrap_or(0)];
    map.iter().rev().for_each(|(name, number)| classes[*number].clone_from(name));
    let spelt_otherwise =
        |name: &&String| Some((name.to_string(), map.iter().rfind(|own| class_key(&own.0) == class_key(name))?.1));
    let numbers: BTreeMap<String, usize> =
        found.iter().filter_map(spelt_otherwise).chain(map.iter().cloned()).collect();
    let unmapped = found.iter().filter(|name| !numbers.contains_key(**name));
    warnings
        .extend(unmapped.map(|name| format!("left out the class `{name}`, which is not among the recipe's `classes`")));
    Ok((classes, numbers))
}

/// A class, some of its files, and their weight together.
type Wanted<'a> = (&'a str, Vec<&'a Recording>, f64);

/// What a group of events asks for, whatever the split.
fn wanted<'a>(group: &EventPlan, sounds: &'a Collection, numbers: &BTreeMap<String, usize>) -> Result<Vec<Wanted<'a>>> {
    let is_allowed = |class: &str| !group.is_labelled || numbers.contains_key(class);
    let classes =
        || sounds.classes.iter().filter(|(class, _)| is_allowed(class)).map(|(class, files)| (class.as_str(), files));
    let class_named = |name: &str| {
        let name = sounds.class_meant(name);
        classes().find(|&(class, files)| class == name && !files.is_empty()).ok_or_else(|| {
            let known: Vec<&str> = classes().map(|(class, _)| class).filter(|&class| class != name).collect();
            unusable(
                &group.source.path,
                format!("there is no class `{name}` with usable sounds here; {}", advice(name, &known)),
            )
        })
    };
    if classes().next().is_none() {
        return Err(unusable(
            &group.source.path,
            "none of its folders is named among the `classes` of the recipe or its preset; number them as in `classes = { dog = 2 }`",
        ));
    }
    group.class_weights.keys().try_for_each(|name| class_named(name).map(drop))?;
    match (&group.file, &group.class) {
        (Some(Choice(files)), _) => {
            let file_named = |(file, weight): &(PathBuf, f64)| {
                let path = group.source.path.join(file);
                let find = |(class, files): (&'a str, &'a Vec<Recording>)| {
                    files.iter().find(|sound| sound.path == path).map(|sound| (class, vec![sound], *weight))
                };
                classes().find_map(find).ok_or_else(|| unusable(&path, "this is not among the folder's usable sounds"))
            };
            files.iter().map(file_named).collect()
        }
        (None, Some(Choice(names))) => {
            let of_name = |(name, weight): &(String, f64)| {
                class_named(name).map(|(class, files)| (class, files.iter().collect(), *weight))
            };
            names.iter().map(of_name).collect()
        }
        (None, None) => {
            let weight = |class: &str| {
                let given = group.class_weights.iter().find(|(name, _)| sounds.class_meant(name) == class);
                given.map_or(1.0, |(_, &weight)| weight)
            };
            let wanted: Vec<_> = classes()
                .map(|(class, files)| (class, files.iter().collect(), weight(class)))
                .filter(|wanted| wanted.2 > 0.0)
                .collect();
            if wanted.is_empty() {
                Err(unusable(&group.source.path, "`class_weights` leaves no class any weight"))
            } else {
                Ok(wanted)
            }
        }
    }
}

fn pool(wanted: &[Wanted], split: usize, name: &str, source: &Path, warnings: &mut Vec<String>) -> Result<Pool> {
    let mut classes = Vec::new();
    for &(class, ref files, weight) in wanted {
        let may_serve = |sound: &&Recording| sound.split == Some(split) || sound.voice.is_some();
        let own: Vec<Recording> = files.iter().copied().filter(may_serve).cloned().collect();
        if own.is_empty() {
            warnings.push(format!("the class `{class}` has too few usable recordings to appear in `{name}`"));
        } else {
            classes.push(((class.to_owned(), own), weight));
        }
    }
    Choice::of(classes).ok_or_else(|| too_few(source, name))
}

/// A recording keeps its channels if it has more than two, or as many as a microphone of the scene.
fn backing(recording: &Recording, layer: &LayerPlan, recipe: &Recipe, mics: &[Mic]) -> Result<Backing> {
    let (count, refuse) = (recording.channel_count, |problem: String| unusable(&recording.path, problem));
    let alike: Vec<&Mic> = mics.iter().filter(|mic| mic.channel_count() == count).collect();
    let has_own_channels = count > 2 || count == 2 && alike.len() == 1 && mics.len() == 1;
    let spread = layer.spread.unwrap_or(if has_own_channels { Spread::Channels } else { Spread::Diffuse });
    if spread != Spread::Channels {
        return Ok(Backing { recording: recording.clone(), spread, mic: None });
    }
    let mic = match (&layer.mic, &alike[..]) {
        (Some(name), _) => Mic::open(name, &recipe.folder)?,
        (None, &[only]) => only.clone(),
        _ => {
            let advice =
                "say under [background] what recorded it, as in `mic = \"foa\"`, or give `spread = \"diffuse\"`";
            return Err(refuse(format!("it has {count} channels; {advice}")));
        }
    };
    if mic.channel_count() != count {
        return Err(refuse(format!("it has {count} channels, and `{}` has {}", mic.name(), mic.channel_count())));
    }
    // The least rate makes the check cheap.
    let rate = *panaural_spatial::RATES.start();
    mics.iter()
        .try_for_each(|to| Conversion::new(&mic, to, rate).map(drop).map_err(|error| refuse(error.to_string())))?;
    Ok(Backing { recording: recording.clone(), spread, mic: Some(mic.name().into()) })
}
