//! Time and memory of the commands at ten times the usual size of their input.

use std::fmt::Write;
use std::process::Command;

use panaural::panorama::resize;
use panaural::signal::{Audio, SampleFormat};
use panaural::staging::{Flaws, Pair, Shot, Stage};

use crate::figures::Figures;
use crate::workshop::{Workshop, run};

const BOX: &str = "t30_s = 0.5\n[geometry]\nshoebox = [6, 4, 3]";

/// Writes an input of some multiple of the usual size, and returns the command's arguments.
type Case = fn(&Workshop, usize) -> anyhow::Result<String>;

const CASES: [(&str, Case); 23] = [
    ("`scan`, photos of 15 million pixels", photos),
    ("`rir`, a mesh of 120,000 triangles", mesh),
    ("`rir`, 100 panels", |workshop, times| panelled(workshop, times, "rir panels.toml -o panels.wav")),
    ("`info`, 100 panels", |workshop, times| panelled(workshop, times, "info panels.toml")),
    ("`export` to glTF, 100 panels", |workshop, times| {
        panelled(workshop, times, "export panels.toml --force -o panels.glb")
    }),
    ("`export` to a site, a room of 24 m²", |workshop, times| {
        in_hall(workshop, times, &format!("export hall.toml -o site_{times}"))
    }),
    ("`advise`, a room of 24 m²", |workshop, times| in_hall(workshop, times, "advise hall.toml --target 0.4..0.6")),
    ("`restaurant`, a room of 24 m²", |workshop, times| {
        in_hall(workshop, times, &format!("restaurant hall.toml --people {}", 10 * times))
    }),
    ("`office`, a room of 96 m²", |workshop, times| in_hall(workshop, 4 * times, "office hall.toml --noise-db 38")),
    ("`compare`, two rooms of 24 m²", |workshop, times| in_hall(workshop, times, "compare hall.toml hall.toml")),
    ("`auralize`, 3 minutes", |workshop, times| {
        with_noise(workshop, 1, 180 * times, "auralize box.toml dry.wav -o heard.wav")
    }),
    ("`encode`, 20 s of 4 capsules", |workshop, times| {
        with_noise(workshop, 4, 20 * times, "encode dry.wav --mic tetra --to foa -o heard.wav")
    }),
    ("`convert`, 5 s", |workshop, times| with_noise(workshop, 1, 5 * times, "convert dry.wav --to dog -o heard.wav")),
    ("`reverberate`, 20 s", |workshop, times| with_noise(workshop, 1, 20 * times, "reverberate dry.wav -o heard.wav")),
    ("`synth`, 3 s", |_, times| Ok(format!("synth rain --duration {} -o heard.wav", 3 * times))),
    ("`sweep`, 5 s", |_, times| Ok(format!("sweep --duration {} -o sweep_{times}.wav", 5 * times))),
    ("`deconvolve`, that sweep", |_, times| {
        Ok(format!("deconvolve sweep_{times}.wav --sweep sweep_{times}.wav --force -o heard.wav"))
    }),
    ("`analyze`, 4 channels", channels),
    ("`soundscape`, a minute with 15 events", events),
    ("`augment`, that minute", |_, times| Ok(format!("augment long_{times} --method rotate -o turned_{times}"))),
    ("`reproject`, a photo of 2 million pixels", panorama),
    ("`score`, 60,000 labels", labels),
    ("`listen report`, 20 listeners", ratings),
];

pub fn measure(workshop: &Workshop, figures: &mut Figures) -> anyhow::Result<()> {
    let panaural = workshop.panaural()?;
    std::fs::write(workshop.scratch("box.toml"), BOX)?;
    for (what, case) in CASES {
        let at = |times: usize| {
            let line = case(workshop, times)?;
            run(Command::new(&panaural).current_dir(workshop.scratch("")).args(line.split(' ')))
        };
        let (usual, large) = (at(1)?, at(10)?);
        figures.lower(what, usual.cpu_s, "CPU s");
        figures.lower(&format!("{what}: ten times that"), large.cpu_s, "CPU s");
        figures.lower(&format!("{what}: memory for ten times that"), large.peak_mb, "MB");
    }
    Ok(())
}

fn photos(workshop: &Workshop, times: usize) -> anyhow::Result<String> {
    let shot = Shot { width: 1024, baseline_m: 0.2, flaws: Flaws::pole(), seed: 1001 };
    let Pair { top, bottom, .. } = Stage::from_seed(shot.seed).photograph(&shot);
    let height = (2736.0 * (times as f32).sqrt()) as u32;
    for (photo, name) in [(top, "top.jpg"), (bottom, "bottom.jpg")] {
        resize(&photo, 2 * height, height).save(workshop.scratch(name))?;
    }
    Ok("scan top.jpg bottom.jpg --baseline 0.2 --force -o large.room".into())
}

/// A box whose faces are cut into squares, each a little dented, as a scanner's are.
fn mesh(workshop: &Workshop, times: usize) -> anyhow::Result<String> {
    let (side, mut obj, mut first) = ((10_000.0 * times as f32).sqrt() as usize, String::new(), 1);
    let mut rng = fastrand::Rng::with_seed(0);
    for (axis, end) in (0..3).flat_map(|axis| [(axis, 0.0), (axis, 1.0)]) {
        for (u, v) in (0..=side).flat_map(|u| (0..=side).map(move |v| (u, v))) {
            let is_rim = u % side == 0 || v % side == 0;
            let dent = if is_rim { 0.0 } else { 0.1 * rng.f32() / side as f32 };
            let mut shares = [end + dent, u as f32 / side as f32, v as f32 / side as f32];
            shares.rotate_right(axis);
            writeln!(obj, "v {} {} {}", 6.0 * shares[0], 4.0 * shares[1], 3.0 * shares[2])?;
        }
        for at in (0..side).flat_map(|u| (0..side).map(move |v| first + u * (side + 1) + v)) {
            writeln!(obj, "f {at} {} {} {}", at + 1, at + side + 2, at + side + 1)?;
        }
        first += (side + 1).pow(2);
    }
    std::fs::write(workshop.scratch("dense.obj"), obj)?;
    let room = "[geometry]\nmesh = 'dense.obj'\nup = 'z'\n[surfaces]\n'*' = 'furnished_wall'";
    std::fs::write(workshop.scratch("dense.toml"), room)?;
    Ok("rir dense.toml -o dense.wav".into())
}

fn noise(frames: usize, decay_per_s: f32) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(0);
    (0..frames).map(|frame| (rng.f32() - 0.5) * (-decay_per_s * frame as f32 / 48e3).exp()).collect()
}

fn with_noise(workshop: &Workshop, channels: usize, length_s: usize, line: &str) -> anyhow::Result<String> {
    let audio = Audio::new(48_000, vec![noise(48_000 * length_s, 0.0); channels]);
    audio.write_wav(workshop.scratch("dry.wav"), SampleFormat::Int16)?;
    Ok(line.into())
}

fn panelled(workshop: &Workshop, times: usize, line: &str) -> anyhow::Result<String> {
    let mut room = String::from("[geometry]\nshoebox = [40, 30, 4]\n[surfaces]\n'*' = 'furnished_wall'\n");
    for (x, y) in (0..100 * times).map(|panel| (1 + panel % 38, 1 + panel / 38)) {
        writeln!(room, "[[panels]]\ncentre = [{x}, {y}, 4]\nsize = [0.6, 0.6]\nmaterial = 'acoustic_panel'")?;
    }
    std::fs::write(workshop.scratch("panels.toml"), room)?;
    Ok(line.into())
}

fn in_hall(workshop: &Workshop, times: usize, line: &str) -> anyhow::Result<String> {
    let size = [6.0, 4.0].map(|side| side * (times as f32).sqrt());
    let surfaces = "[surfaces]\nfloor = 'parquet'\nceiling = 'plaster'\n'*' = 'furnished_wall'";
    std::fs::write(
        workshop.scratch("hall.toml"),
        format!("[geometry]\nshoebox = [{}, {}, 3]\n{surfaces}", size[0], size[1]),
    )?;
    Ok(line.into())
}

fn panorama(workshop: &Workshop, times: usize) -> anyhow::Result<String> {
    let height = (1024.0 * (times as f32).sqrt()) as u32;
    resize(&image::open(workshop.scratch("top.jpg"))?.into_rgb8(), 2 * height, height)
        .save(workshop.scratch("whole.jpg"))?;
    Ok("reproject whole.jpg --to cubemap -o cube.jpg".into())
}

fn channels(workshop: &Workshop, times: usize) -> anyhow::Result<String> {
    let response = Audio::new(48_000, vec![noise(3 * 48_000, 4.0); 4 * times]);
    response.write_wav(workshop.scratch("array.wav"), SampleFormat::Float32)?;
    Ok("analyze array.wav --response-layout channels".into())
}

fn events(workshop: &Workshop, times: usize) -> anyhow::Result<String> {
    let events = crate::validate::soundscape::esc10(workshop);
    let recipe =
        format!("duration_s = {}\nrooms = ['box.toml']\n{events}count = {}\nmoving = 0.5", 60 * times, 15 * times);
    std::fs::write(workshop.scratch("long.toml"), recipe)?;
    Ok(format!("soundscape long.toml -o long_{times}"))
}

fn labels(workshop: &Workshop, times: usize) -> anyhow::Result<String> {
    let rows: String = (0..1200).map(|row| format!("{},{},0,{},10,150\n", row / 2, row % 13, row % 180)).collect();
    std::fs::create_dir_all(workshop.scratch("labels"))?;
    for file in 0..50 * times {
        std::fs::write(workshop.scratch(&format!("labels/mix{file}.csv")), &rows)?;
    }
    Ok("score labels labels".into())
}

fn ratings(workshop: &Workshop, times: usize) -> anyhow::Result<String> {
    let mut rng = fastrand::Rng::with_seed(0);
    let row = |row: usize| format!("{},t{},c{},{}\n", row / 100, row / 10 % 10, row % 10, rng.u8(..=100));
    let rows: String = (0..2000 * times).map(row).collect();
    std::fs::write(workshop.scratch("ratings.csv"), format!("listener,trial,condition,score\n{rows}"))?;
    Ok("listen report ratings.csv".into())
}
