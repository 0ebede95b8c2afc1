//! The cost of moving sources: in the block renderer alone, and in the whole of `auralize`.

use std::f32::consts::TAU;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use glam::{Quat, Vec3};
use panaural::acoustics::{self, Simulator, Source};
use panaural::room::Room;
use panaural::signal::{Audio, SampleFormat, WavWriter};
use panaural::spatial::Microphone;
use panaural::spatial::block::{BlockRenderer, Settings, TailMaker};

use crate::figures::Figures;
use crate::statistics::{mean, worst};
use crate::workshop::{Usage, Workshop, own_cpu_s, run};

const ROOM: &str = "format = 1\nt30_s = 1.0\n[geometry]\nshoebox = [10.0, 8.0, 4.0]\n";
const SOURCES: usize = 16;
const WALK_M_PER_S: f32 = 1.4;
const LENGTH_S: usize = 8;
/// About as often as `auralize` renews arrivals and tails at a walk. Every source is always in a cross-fade.
const GLIDE_BLOCKS: usize = 8;
const FADE_BLOCKS: usize = 96;
const HOUR_S: usize = 3_600;
/// With these and a low rate an hour takes little time, and what grows with its length shows all the more.
const LEAN: &[&str] = &["--mic", "omni", "--rays", "500", "--image-order", "1"];

pub fn measure(workshop: &Workshop, figures: &mut Figures) -> anyhow::Result<()> {
    let room = workshop.scratch("motion.toml");
    std::fs::write(&room, ROOM)?;
    let auralize = Auralize { workshop, command: workshop.panaural()?, room: &room };
    if !workshop.quick {
        // This comes first, since a child's peak memory reads as no less than this process has ever had.
        for (kind, sources) in [("standing", None), ("moving", Some(1))] {
            let peak_mb = |length_s| {
                auralize.run(length_s, sources.map(|count| (count, HOUR_S)), 8_000, LEAN).map(|usage| usage.peak_mb)
            };
            let (minute_mb, hour_mb) = (peak_mb(60)?, peak_mb(HOUR_S)?);
            figures.note(&format!("memory for a minute, {kind}"), minute_mb, "MB");
            figures.lower(&format!("memory for an hour, {kind}"), hour_mb / minute_mb, "of that");
        }
    }

    let loads = block_loads(&Room::load(&room)?)?;
    let title = "16 moving binaural sources in a 1 s room, blocks of 256";
    figures.lower(title, mean(loads.iter().copied()), "of a core");
    figures.note("the slowest of those blocks", worst(loads), "of its duration");
    let whole = auralize.run(LENGTH_S, Some((SOURCES, LENGTH_S)), 48_000, &[])?;
    let title = "the same in `auralize`, which also simulates, and follows more arrivals";
    figures.lower(title, whole.cpu_s / LENGTH_S as f64, "of a core");
    Ok(())
}

/// Each source walks round a circle of its own.
fn source_at(source: usize, time_s: f32) -> Vec3 {
    let (radius, start) = (1.8 + 0.1 * source as f32, TAU * 0.38 * source as f32);
    let angle = start + WALK_M_PER_S * time_s / radius;
    Vec3::new(5.0 + radius * angle.cos(), 4.0 + radius * angle.sin(), 1.0 + 0.05 * source as f32)
}

/// The listener sways about the middle, and looks from side to side. Returns the position and the yaw.
fn listener_at(time_s: f32) -> (Vec3, f32) {
    (Vec3::new(5.0 + (0.5 * time_s).sin(), 4.2, 1.6), (1.3 * time_s).sin())
}

/// The CPU time that an audio thread spends on each block, as a share of the block's duration.
fn block_loads(room: &Room) -> anyhow::Result<Vec<f64>> {
    let simulator = Simulator::new(room, acoustics::Settings::default())?;
    let (microphone, settings) = (Microphone::named("binaural").expect("it is built in"), Settings::default());
    let mut renderer = BlockRenderer::new(&microphone, settings, SOURCES);
    let maker = TailMaker::new(&microphone, settings, Quat::IDENTITY, 0);
    let frames = settings.block_frames;
    let block_s = frames as f32 / settings.rate as f32;
    let (mut random, mut ears) = (fastrand::Rng::with_seed(0), vec![vec![0.0; frames]; 2]);

    let arrivals_after = |block: usize, source: usize| {
        let time_s = (block + GLIDE_BLOCKS) as f32 * block_s;
        simulator.arrivals(&Source::omni(source_at(source, time_s)), listener_at(time_s).0)
    };
    let tail_after = |block: usize, source: usize| {
        let time_s = (block + FADE_BLOCKS) as f32 * block_s;
        let (listener, yaw) = listener_at(time_s);
        maker.make(&simulator.field(&Source::omni(source_at(source, time_s)), listener).0, Quat::from_rotation_z(yaw))
    };
    // What other threads would send for a block. As from one thread that makes them, the tails come in turn.
    let mut prepare = |block: usize| {
        let gliding = (0..SOURCES).filter(|_| block.is_multiple_of(GLIDE_BLOCKS));
        let arrivals: Vec<_> = gliding.map(|source| arrivals_after(block, source)).collect();
        let fading = (0..SOURCES).find(|source| block % FADE_BLOCKS == source * FADE_BLOCKS / SOURCES);
        let inputs: Vec<Vec<f32>> = (0..SOURCES).map(|_| (0..frames).map(|_| random.f32() - 0.5).collect()).collect();
        (block, arrivals, fading.map(|source| (source, tail_after(block, source))), inputs)
    };

    let mut loads = Vec::new();
    for first in (0..(LENGTH_S as f32 / block_s) as usize).step_by(FADE_BLOCKS) {
        let prepared: Vec<_> = (first..first + FADE_BLOCKS).map(&mut prepare).collect();
        for (block, arrivals, tail, inputs) in prepared {
            let started = own_cpu_s();
            let _spent = tail.and_then(|(source, tail)| renderer.fade_to(source, tail, FADE_BLOCKS * frames));
            for (source, arrivals) in arrivals.iter().enumerate() {
                renderer.glide_to(source, arrivals, GLIDE_BLOCKS * frames);
            }
            renderer.turn_to(Quat::from_rotation_z(listener_at((block + 1) as f32 * block_s).1));
            renderer.render(&inputs, &mut ears);
            loads.push((own_cpu_s() - started) / f64::from(block_s));
        }
    }
    Ok(loads)
}

struct Auralize<'a> {
    workshop: &'a Workshop,
    command: PathBuf,
    room: &'a Path,
}

impl Auralize<'_> {
    /// Plays noise from one standing source, or from a number of them on paths that last a number of seconds.
    fn run(
        &self,
        length_s: usize,
        moving: Option<(usize, usize)>,
        rate: u32,
        options: &[&str],
    ) -> anyhow::Result<Usage> {
        let [dry, paths, output] = ["dry.wav", "paths.csv", "wet.wav"].map(|name| self.workshop.scratch(name));
        write_noise(&dry, length_s, rate)?;
        let mut command = Command::new(&self.command);
        command.arg("auralize").arg(self.room).args(vec![&dry; moving.map_or(1, |(sources, _)| sources)]).args(options);
        if let Some((sources, paths_s)) = moving {
            std::fs::write(&paths, paths_table(sources, paths_s)?)?;
            command.arg("--paths").arg(&paths);
        }
        run(command.args(["--rate", &rate.to_string(), "-o"]).arg(output).stderr(std::process::Stdio::null()))
    }
}

fn write_noise(path: &Path, length_s: usize, rate: u32) -> anyhow::Result<()> {
    let mut writer = WavWriter::create(path, rate, 1, SampleFormat::Int16)?;
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..length_s {
        writer.write(&Audio::mono(rate, (0..rate).map(|_| random.f32() - 0.5).collect()))?;
    }
    Ok(writer.finish()?)
}

fn paths_table(sources: usize, length_s: usize) -> anyhow::Result<String> {
    let mut table = String::from("time_s,name,x,y,z,yaw_deg\n");
    for time_s in (0..=2 * length_s).map(|step| step as f32 / 2.0) {
        let (Vec3 { x, y, z }, yaw) = listener_at(time_s);
        writeln!(table, "{time_s},listener,{x},{y},{z},{}", yaw.to_degrees())?;
        for source in 0..sources {
            let Vec3 { x, y, z } = source_at(source, time_s);
            writeln!(table, "{time_s},{},{x},{y},{z}", source + 1)?;
        }
    }
    Ok(table)
}
