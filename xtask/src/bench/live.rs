//! What 64 moving sources cost in real time, in a scanned room.

use std::time::{Duration, Instant};

use glam::{Vec2, Vec3};
use panaural::acoustics::Directivity;
use panaural::acoustics::live::{Live, Setup};
use panaural::depth::estimate;
use panaural::scan::{Capture, Materials, ScanOptions, scan};
use panaural::spatial::Microphone;
use panaural::staging::{Flaws, Shot, Stage};

use crate::figures::Figures;
use crate::statistics::{mean, worst};
use crate::validate::live::places;
use crate::workshop::{Workshop, own_cpu_s, thread_cpu_s};

const SEED: u64 = 1002;
const SOURCES: usize = 64;
const BLOCK: usize = 256;
const BLOCK_S: f64 = BLOCK as f64 / 48_000.0;
const LENGTH_S: f64 = 10.0;
/// Everything walks round a circle of this radius, and is moved about 60 times a second.
const RADIUS_M: f32 = 0.35;
const WALK_M_S: f32 = 1.4;

pub fn measure(_: &Workshop, figures: &mut Figures) -> anyhow::Result<()> {
    let pair =
        Stage::from_seed(SEED).photograph(&Shot { width: 1024, baseline_m: 0.2, flaws: Flaws::pole(), seed: SEED });
    let stereo = estimate(&pair.top, &pair.bottom, 0.2, &|_, _| Ok(()))?;
    let options = ScanOptions { materials: Materials::Typical, ..ScanOptions::default() };
    let room = scan(Capture::of_stereo(&stereo, &pair.top), &options, &|_, _| Ok(()))?.room;
    let listener = room.camera.as_ref().expect("a scan has a camera").position;
    let microphone = Microphone::named("binaural").expect("it is built in");
    let (live, mut mixer) = Live::start(
        &room,
        &Setup { microphone, rate: 48_000, block_frames: BLOCK, most_sources: SOURCES, budget: 0.25 },
    )?;
    let centres = places(&room, SOURCES, listener)?;
    let ids =
        centres.iter().map(|&centre| live.add_source(centre, Directivity::OMNI)).collect::<Result<Vec<_>, _>>()?;
    let noise: Vec<f32> =
        std::iter::repeat_with(fastrand::f32).take(BLOCK + SOURCES).map(|sample| sample - 0.5).collect();

    let (start, started_cpu_s, mut loads) = (Instant::now(), own_cpu_s(), Vec::new());
    for block in 0..(LENGTH_S / BLOCK_S) as u32 {
        let time_s = f64::from(block) * BLOCK_S;
        std::thread::sleep(Duration::from_secs_f64(time_s).saturating_sub(start.elapsed()));
        let way = |phase: usize| Vec2::from_angle(WALK_M_S / RADIUS_M * time_s as f32 + phase as f32).extend(0.0);
        if block % 3 == 0 {
            live.move_listener(listener + RADIUS_M * way(0), way(1), Vec3::Z)?;
            (0..SOURCES)
                .try_for_each(|index| live.move_source(ids[index], centres[index] + RADIUS_M * way(index), Vec3::X))?;
        }
        let before_s = thread_cpu_s();
        for (index, &id) in ids.iter().enumerate() {
            mixer.input(id)?.copy_from_slice(&noise[index..][..BLOCK]);
        }
        std::hint::black_box(mixer.render());
        loads.push((thread_cpu_s() - before_s) / BLOCK_S);
    }
    let what = "64 walking binaural sources and a walking listener";
    figures.lower(
        &format!("{what}: audio and simulation together"),
        (own_cpu_s() - started_cpu_s) / LENGTH_S,
        "of a core",
    );
    figures.lower(&format!("{what}: the mean block of 256"), mean(loads.iter().copied()), "of its duration");
    figures.note(
        &format!("{what}: blocks that take over half their duration"),
        loads.iter().filter(|&&load| load > 0.5).count() as f64,
        &format!("of {}", loads.len()),
    );
    figures.note(&format!("{what}: the slowest block"), worst(loads), "of its duration");
    Ok(())
}
