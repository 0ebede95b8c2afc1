//! A recipe as a numbered collection of scenes.

mod catalogue;
mod rooms;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use fastrand::Rng;
use panaural_job::{Answer, heeded};

pub(crate) use self::catalogue::{Catalogue, Pool};
pub(crate) use self::rooms::{RoomEntry, Rooms};
use crate::draw::Draw;
use crate::error::{impossible, unusable};
use crate::render::{Score, Studio};
use crate::scene::{Backdrop, Excerpt, SceneRoom};
use crate::sounds::{self, Shelf};
use crate::splits::Dealer;
use crate::venue::{Ground, Opened, Venue};
use crate::{Mic, Progress, Recipe, Result, Scene, Soundscape, dsp, files};

/// A recipe with its files checked and its splits dealt. Scene N depends on nothing but the recipe, its files and N.
pub struct Dataset {
    pub(crate) recipe: Recipe,
    pub(crate) catalogue: Catalogue,
    pub(crate) rooms: Rooms,
    pub(crate) studio: Studio,
    pub(crate) shelf: Shelf,
    /// Of each scene.
    splits: Vec<u8>,
    warnings: Mutex<Warnings>,
}

#[derive(Default)]
struct Warnings {
    all: BTreeSet<String>,
    unread: Vec<String>,
}

impl Dataset {
    pub fn open(recipe: Recipe, progress: Progress<impl Answer>) -> Result<Self> {
        let progress = &heeded(progress);
        let (plan, mut warnings) = (&recipe.plan, Vec::new());
        let mics = Mic::open_all(&plan.mics, plan.hrtf.as_deref(), &recipe.folder)?;
        let rooms = Rooms::open(&recipe, &mics, &mut warnings, progress)?;
        let has_measured = rooms.entries.iter().any(|entry| matches!(entry.opened, Some(Opened::Measured(_))));
        if has_measured && (plan.video.is_some() || plan.events.iter().any(|group| group.next_room > 0.0)) {
            return Err(impossible(
                "a measured room has no walls to film or to be behind; leave it out, or `video` and `next_room`",
            ));
        }
        let catalogue = Catalogue::survey(&recipe, &mics, &mut warnings, progress)?;
        let mut dealer = Dealer::new(&plan.splits);
        let splits = (0..recipe.scenes).map(|_| dealer.deal(|_| true).unwrap_or(0) as u8).collect();
        let studio = Studio::new(mics, plan.sample_rate);
        let dataset =
            Self { recipe, catalogue, rooms, studio, shelf: Shelf::default(), splits, warnings: Mutex::default() };
        warnings.into_iter().for_each(|warning| dataset.warn(warning));
        Ok(dataset)
    }

    /// Keeps up to 2 GB of decoded clips in a folder, which about halves the cost of a scene. The caller removes it.
    pub fn keep_clips_in(&mut self, folder: Option<PathBuf>) {
        self.shelf.folder = folder;
    }

    /// The scenes are numbered from 1 to this.
    pub fn scene_count(&self) -> usize {
        self.splits.len()
    }

    /// The name of each scene's split.
    pub fn splits(&self) -> impl Iterator<Item = &str> {
        self.splits.iter().map(|&split| self.recipe.plan.splits[usize::from(split)].name.as_str())
    }

    /// By class number. A number that the recipe's map skips has an empty name.
    pub fn classes(&self) -> &[String] {
        &self.catalogue.classes
    }

    /// In the order of a soundscape's mixes.
    pub fn mics(&self) -> impl Iterator<Item = &Mic> {
        self.studio.mics()
    }

    /// What was left out or assumed since the last call. Damage deep in a compressed file shows only when it is drawn.
    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock().expect("no thread panics with the warnings").unread)
    }

    pub(crate) fn warn(&self, warning: String) {
        let mut warnings = self.warnings.lock().expect("no thread panics with the warnings");
        if warnings.all.insert(warning.clone()) {
            warnings.unread.push(warning);
        }
    }

    /// The name of a scene's files, and its split's. It costs next to nothing.
    pub fn names(&self, number: usize) -> Result<(String, &str)> {
        let draw = self.begin(0, number)?;
        Ok((draw.name(), &self.recipe.plan.splits[draw.split].name))
    }

    pub fn render(&self, number: usize) -> Result<Soundscape> {
        self.render_in(0, number)
    }

    /// Each epoch after 0 draws the scene anew, from the rooms and the sounds of the same split.
    pub fn render_in(&self, epoch: u32, number: usize) -> Result<Soundscape> {
        let score = self.begin(epoch, number)?.finish();
        score
            .and_then(|score| self.studio.render(score))
            .map_err(|error| error.after(format!("cannot make scene {number}")))
    }

    fn begin(&self, epoch: u32, number: usize) -> Result<Draw<'_>> {
        let no_such =
            || impossible(format!("there is no scene {number}; the recipe has scenes 1 to {}", self.scene_count()));
        let split = usize::from(*number.checked_sub(1).and_then(|index| self.splits.get(index)).ok_or_else(no_such)?);
        let mut rng =
            Rng::with_seed(Rng::with_seed(self.recipe.plan.seed).u64(..) ^ number as u64 ^ u64::from(epoch) << 32)
                .fork();
        Ok(Draw { dataset: self, number, split, room: self.rooms.draw(split, &mut rng), rng })
    }

    /// Changes with anything that changes a scene, but not with the number of scenes or with where the files lie.
    pub(crate) fn fingerprint(&self) -> Result<String> {
        let Recipe { plan, folder, .. } = &self.recipe;
        let mic_files =
            plan.mics.iter().filter(|name| Mic::named(name).is_none()).map(Path::new).chain(plan.hrtf.as_deref());
        let mic_sums = mic_files.map(|path| files::checksum(&folder.join(path))).collect::<Result<Vec<_>>>()?;
        let room_sums: Vec<_> = self.rooms.entries.iter().map(|entry| &entry.checksum).collect();
        let sounds: Vec<_> = self.catalogue.recordings().map(|sound| (&sound.path, &sound.checksum)).collect();
        let all = format!("{} {plan:?} {mic_sums:?} {room_sums:?} {sounds:?}", env!("CARGO_PKG_VERSION"));
        Ok(files::checksum_of(all.as_bytes()))
    }
}

/// Renders a scene from its record alone. The files that it names must be as they were.
pub fn remake(mut scene: Scene) -> Result<Soundscape> {
    scene.check().map_err(impossible)?;
    let (folder, rate) = (&scene.folder.clone(), scene.sample_rate);
    let located = |path: &Path| {
        let advice = "set the record's `folder` to the recipe's folder, as a path from the record or an absolute one";
        let missing = format!("it is not there; if the data set or its sounds have moved, {advice}");
        Some(folder.join(path)).filter(|path| path.exists()).ok_or_else(|| unusable(&folder.join(path), missing))
    };
    let mic_files = scene.mics.iter().filter(|name| Mic::named(name).is_none()).map(Path::new);
    mic_files.chain(scene.hrtf.as_deref()).try_for_each(|path| located(path).map(drop))?;
    let mics = Mic::open_all(&scene.mics, scene.hrtf.as_deref(), folder)?;
    let verify = |path: &Path, recorded: &Option<String>, found: &str| match recorded {
        Some(recorded) if recorded != found => Err(unusable(
            &folder.join(path),
            "it has changed since the scene was made; to use it all the same, delete its `checksum` from the record",
        )),
        _ => Ok(()),
    };
    let verify_sound =
        |Excerpt { file, checksum, .. }: &Excerpt| verify(file, checksum, &files::checksum(&located(file)?)?);

    let file = match &scene.room {
        SceneRoom::File { path, checksum, .. } => Some((path, checksum, rooms::open_model(&located(path)?)?)),
        SceneRoom::Measured { sets, checksum } => {
            located(&sets[0].path)?;
            let given: Vec<_> = sets.iter().map(|set| (set.path.clone(), Some(set.mic.clone()))).collect();
            Some((&sets[0].path, checksum, rooms::open_measured(&given, folder, &mics, rate, false)?))
        }
        SceneRoom::Shoebox { .. } | SceneRoom::Staged { .. } => None,
    };
    file.iter().try_for_each(|(path, recorded, file)| verify(path, recorded, &file.checksum))?;
    let opened = file.map(|(.., file)| file.opened);
    if let Some(Opened::Measured(room)) = &opened {
        room.restate(&mut scene)?;
    }
    let (venue, ()) =
        Venue::new(&scene.room, opened.as_ref(), scene.seed, scene.waves_hz, |ground| check_positions(&scene, ground))?;

    for layer in &scene.background {
        if let Backdrop::Recording { excerpt, .. } = &layer.sound {
            verify_sound(excerpt)?;
        }
    }
    let dry = scene.events.iter().map(|event| {
        let Excerpt { file, checksum, .. } = &event.excerpt;
        let clip = if let Some(synthesis) = &event.synthesis {
            let (model, found) = sounds::open_model(folder, file)?;
            verify(file, checksum, &found)?;
            synthesis.clip(&*model, rate)?
        } else {
            verify_sound(&event.excerpt)?;
            sounds::read_mono(&folder.join(file), rate)?
        };
        Ok(sounds::performed(clip.get(dsp::samples(event.excerpt.offset_s, rate)..).unwrap_or_default(), event, rate))
    });
    let dry = dry.collect::<Result<_>>()?;
    Studio::new(mics, rate).render(Score { scene, venue, dry })
}

fn check_positions(scene: &Scene, ground: Ground) -> Result<()> {
    let Ground::Air(air) = ground else { return Ok(()) };
    air.check(scene.array.position, "array")?;
    scene.tracks().flat_map(|track| track.positions()).try_for_each(|point| Ok(air.check(point, "sound")?))
}
