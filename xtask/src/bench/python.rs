//! What calls cost from Python, beside pyroomacoustics too, and how two threads fare. The package must be installed for
//! `python3`, built in this program's profile.

use std::path::Path;
use std::process::Command;

use panaural::response::{Request, respond};
use panaural::room::RoomFile;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::figures::Figures;
use crate::workshop::{Workshop, own_cpu_s, repository, run};

const ROOM: &str = "[geometry]\nshoebox = [6, 4, 3]\n[surfaces]\n'*' = 'furnished_wall'";
const RUNS: usize = 40;
const BOXES: usize = 40;

#[derive(Deserialize)]
struct Timings {
    cpu_s: f64,
    two_threads_gain: f64,
}

pub fn measure(workshop: &Workshop, figures: &mut Figures) -> anyhow::Result<()> {
    if workshop.quick {
        return Ok(());
    }
    let path = workshop.scratch("timed.toml");
    std::fs::write(&path, ROOM)?;
    let room = RoomFile::parse(ROOM, Path::new("timed.toml"))?.room;
    let timed = |_| -> anyhow::Result<f64> {
        let started_s = own_cpu_s();
        std::hint::black_box(respond(&room, &Request::default(), &|_, _| Ok(()))?);
        Ok(own_cpu_s() - started_s)
    };
    let rust_s = (0..RUNS).map(timed).try_fold(f64::MAX, |least, time| time.map(|time| time.min(least)))?;
    let python = |threads: Option<&str>| -> anyhow::Result<Timings> {
        answer(
            script("from_python.py")
                .arg(&path)
                .arg(RUNS.to_string())
                .envs(threads.map(|count| ("RAYON_NUM_THREADS", count))),
        )
    };
    figures.note("a response from Rust", 1e3 * rust_s, "CPU ms");
    figures.lower("the same from Python", python(None)?.cpu_s / rust_s, "×");
    figures.higher(
        "responses by two Python threads against one, each on one core",
        python(Some("1"))?.two_threads_gain,
        "×",
    );
    for (microphones, what) in [(1, "one microphone"), (8, "an array of 8")] {
        let request =
            |is_peer: bool| json!({ "is_peer": is_peer, "boxes": BOXES, "microphones": microphones, "runs": 3 });
        let ours_s: f64 = answer(script("random_boxes.py").arg(request(false).to_string()))?;
        let peer_s: f64 = workshop.peer("random_boxes.py", &request(true))?;
        figures.note(&format!("a new random box and {what}"), 1e3 * ours_s, "CPU ms");
        figures.higher(
            &format!("a new random box and {what}, against pyroomacoustics"),
            peer_s / ours_s,
            "times as fast",
        );
    }
    for (what, [usual_s, large_s]) in answer::<Vec<(String, [f64; 2])>>(&mut script("python_calls.py"))? {
        figures.lower(&what, usual_s, "CPU s");
        figures.lower(&format!("{what}: ten times that"), large_s, "CPU s");
    }
    Ok(())
}

fn script(name: &str) -> Command {
    let mut command = Command::new("python3");
    command.arg(repository().join("xtask/peers").join(name));
    command
}

fn answer<T: DeserializeOwned>(command: &mut Command) -> anyhow::Result<T> {
    Ok(serde_json::from_str(&run(command)?.stdout)?)
}
