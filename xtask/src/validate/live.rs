//! What the real-time mixer plays, against the response that `auralize` convolves with.

use std::path::Path;

use glam::{Vec3, vec3};
use panaural::acoustics::Directivity;
use panaural::acoustics::live::{Live, Setup};
use panaural::response::{Request, respond};
use panaural::room::{Room, RoomFile};
use panaural::signal::Audio;
use panaural::signal::analysis::Analysis;
use panaural::soundscape::staged_room;
use panaural::spatial::Microphone;

use crate::figures::Figures;
use crate::fit::MIDDLE_OCTAVES;
use crate::statistics::{mean, worst};
use crate::workshop::Workshop;

const HALL: &str = "[geometry]\nshoebox = [14, 9, 5]\n[surfaces]\nfloor = 'parquet'\nceiling = 'acoustic_plaster'\n'*' = 'furnished_wall'";
const RATE: u32 = 48_000;
const BLOCK: usize = 256;
/// So many of the sources are listened to.
const HEARD: usize = 4;

pub fn measure(workshop: &Workshop, figures: &mut Figures) -> anyhow::Result<()> {
    // Which sources share a tail depends on the threads' timing.
    if workshop.quick {
        return Ok(());
    }
    let rooms =
        [RoomFile::parse(HALL, Path::new("hall.toml"))?.room, staged_room(1003, Some("ordinary"), Some("l-shaped"))?];
    for count in [HEARD, 64] {
        let (mut levels_db, mut times) = (Vec::new(), Vec::new());
        for room in &rooms {
            for [live, offline] in responses(room, count)? {
                levels_db.push(10.0 * (live.energy() / offline.energy()).log10());
                times.push(100.0 * (t30_s(&live) / t30_s(&offline) - 1.0));
            }
        }
        println!("       {levels_db:.2?} dB, {times:.1?} %");
        figures.lower(&format!("among {count} sources, the worst against `auralize`: level"), worst(levels_db), "dB");
        figures.lower(&format!("among {count} sources, the worst against `auralize`: T30"), worst(times), "%");
    }
    Ok(())
}

fn t30_s(ears: &Audio) -> f64 {
    let of_ear = |ear: usize| {
        let analysis = Analysis::new(ears.channel(ear), RATE);
        MIDDLE_OCTAVES.map(|band| analysis.band(band).t30_s.unwrap_or(f64::NAN))
    };
    mean([0, 1].map(of_ear).into_iter().flatten())
}

/// Places in the air, at least a metre from a point.
pub fn places(room: &Room, count: usize, listener: Vec3) -> anyhow::Result<Vec<Vec3>> {
    let (engine, mut random) = (Request::default().engine(room)?, fastrand::Rng::with_seed(1));
    let bounds = room.mesh.bounds();
    let drawn = std::iter::repeat_with(|| bounds.min + bounds.size() * vec3(random.f32(), random.f32(), random.f32()));
    let is_free = |&point: &Vec3| {
        engine.air().contains(point) && engine.air().clearance(point, 1.0) > 0.4 && point.distance(listener) > 1.0
    };
    Ok(drawn.filter(is_free).take(count).collect())
}

fn responses(room: &Room, count: usize) -> anyhow::Result<Vec<[Audio; 2]>> {
    let microphone = Microphone::named("binaural").expect("it is built in");
    let listener = Request::default().engine(room)?.air().place(None, None)?.listener;
    let setup =
        Setup { microphone: microphone.clone(), rate: RATE, block_frames: BLOCK, most_sources: count, budget: 1.0 };
    let ((live, mut mixer), places) = (Live::start(room, &setup)?, places(room, count, listener)?);
    let ids = places.iter().map(|&place| live.add_source(place, Directivity::OMNI)).collect::<Result<Vec<_>, _>>()?;
    live.settle()?;
    let mut pair = |index: usize| {
        let request = Request {
            source: Some(places[index]),
            listener: Some(listener),
            microphone: microphone.clone(),
            ..Request::default()
        };
        let offline = respond(room, &request, &|_, _| Ok(()))?.audio;
        mixer.input(ids[index])?[0] = 1.0;
        let mut heard = Audio::silence(RATE, 2, 0);
        while heard.frames() < 2 * offline.frames() {
            heard.append(&Audio::new(RATE, mixer.render().to_vec()));
        }
        anyhow::Ok([heard, offline])
    };
    (count - HEARD..count).map(&mut pair).collect()
}
