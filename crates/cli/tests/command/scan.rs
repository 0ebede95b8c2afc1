use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::LazyLock;

use panaural::depth::write_depth;
use panaural::staging::{Flaws, Pair, Shot, Stage};
use serde_json::Value;
use tempfile::TempDir;

const SEED: u64 = 4;
static PAIR: LazyLock<Pair> = LazyLock::new(|| photograph(SEED));

fn photograph(seed: u64) -> Pair {
    Stage::from_seed(seed).photograph(&Shot { width: 768, baseline_m: 0.2, flaws: Flaws::pole(), seed })
}

fn folder_with_photos() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    PAIR.top.save(folder.path().join("top.png")).unwrap();
    PAIR.bottom.save(folder.path().join("bottom.png")).unwrap();
    write_depth(&PAIR.depth, &folder.path().join("depth.npy")).unwrap();
    folder
}

fn panaural(folder: &Path, line: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_panaural"));
    command.env("HF_HUB_OFFLINE", "1").env("HF_HUB_CACHE", folder.join("models"));
    command.current_dir(folder).args(line.split(' ')).output().unwrap()
}

fn json(folder: &Path, line: &str) -> Value {
    let output = panaural(folder, &format!("{line} --json"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn refusal(folder: &Path, line: &str) -> String {
    let output = panaural(folder, line);
    assert_eq!(output.status.code(), Some(1), "{line}");
    String::from_utf8(output.stderr).unwrap()
}

fn assert_size(report: &Value, truth: [f32; 3]) {
    for (axis, truth) in truth.into_iter().enumerate() {
        let found = report["size_m"][axis].as_f64().unwrap() as f32;
        assert!((found / truth - 1.0).abs() < 0.03, "{found} for {truth}");
    }
}

#[test]
fn a_pair_becomes_a_room_that_info_reads_back() {
    let folder = folder_with_photos();
    let report = json(folder.path(), "scan top.png bottom.png --baseline 0.2 --materials typical -o a.room");
    assert_size(&report, Stage::from_seed(SEED).size_m().into());
    let read_back = json(folder.path(), "info a.room");
    for key in ["size_m", "volume_m3", "camera", "source", "listener", "surfaces", "t30_range_s"] {
        assert_eq!(report[key], read_back[key], "{key}");
    }
    for name in ["plan.svg", "depth_picture.png", "model_on_photo.jpg", "photo.jpg", "depth.npy"] {
        assert!(folder.path().join("a.room").join(name).exists(), "{name}");
    }
}

#[test]
fn a_height_stands_in_for_the_baseline_with_the_photos_in_either_order() {
    let (folder, stage) = (folder_with_photos(), Stage::from_seed(SEED));
    let report = json(
        folder.path(),
        &format!("scan bottom.png top.png --height {} --materials typical -o a.room", stage.height_m),
    );
    assert_size(&report, stage.size_m().into());
    assert!(report["warnings"][0].as_str().unwrap().contains("lower"));
}

#[test]
fn a_room_is_replaced_only_when_asked_and_other_files_stay() {
    let folder = folder_with_photos();
    let (room_file, notes) = (folder.path().join("a.room/room.toml"), folder.path().join("a.room/notes.txt"));
    assert_size(
        &json(folder.path(), "scan top.png --depth depth.npy --materials paper -o a.room"),
        Stage::from_seed(SEED).size_m().into(),
    );
    fs::write(&room_file, "edited").unwrap();
    fs::write(&notes, "mine").unwrap();

    assert!(refusal(folder.path(), "scan --depth depth.npy -o a.room").contains("--force"));
    assert!(refusal(folder.path(), "scan --depth a.room/depth.npy -o a.room --force").contains("is an input"));
    assert!(refusal(folder.path(), "scan --depth depth.npy -o . --force").contains("not a room"));
    assert_eq!(fs::read_to_string(&room_file).unwrap(), "edited");

    let report = json(folder.path(), "scan --depth depth.npy -o a.room --force");
    assert!(report["warnings"].to_string().contains("without a photo"));
    assert!(fs::read_to_string(&room_file).unwrap().contains("[surfaces]"));
    assert_eq!(fs::read_to_string(&notes).unwrap(), "mine");
}

#[test]
fn bad_input_names_its_cause_and_leaves_nothing() {
    let folder = folder_with_photos();
    let path = |name: &str| folder.path().join(name);
    image::imageops::crop_imm(&PAIR.top, 0, 0, 500, 375).to_image().save(path("flat.png")).unwrap();
    photograph(SEED + 1).bottom.save(path("elsewhere.png")).unwrap();
    PAIR.bottom.save(path("cut.jpg")).unwrap();
    let whole = fs::read(path("cut.jpg")).unwrap();
    fs::write(path("cut.jpg"), &whole[..whole.len() / 2]).unwrap();
    let files = fs::read_dir(folder.path()).unwrap().count();

    for (arguments, cause) in [
        ("flat.png bottom.png --baseline 0.2", "panorama"),
        ("top.png top.png --baseline 0.2", "same"),
        ("top.png elsewhere.png --baseline 0.2", "room"),
        ("top.png cut.jpg --baseline 0.2", "cut off"),
        ("top.png bottom.png --baseline 20", "metres"),
        ("top.png bottom.png --baseline 0.05", "scale"),
        ("top.png bottom.png --height 270", "metres"),
        ("top.png --depth depth.npy", "--materials typical"),
        ("top.png --depth depth.npy --pretrained flat.png", "checksum"),
        ("flat.png --size 600,400,280", "height"),
        ("flat.png cut.jpg --size 6x4x2.8", "cut off"),
        ("flat.png --size 6,4,2.8 --materials typical", "recogniser"),
        ("flat.png top.png bottom.png --size 6,4,2.8", "--pretrained"),
        ("top.png --depth depth.npy --materials tipical", "`typical`"),
        ("top.png --depth depth.npy --materials flat.png", "not a weights file"),
    ] {
        let message = refusal(folder.path(), &format!("scan {arguments} -o a.room"));
        assert!(message.contains(cause), "{arguments}: {message}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), files, "{arguments}");
    }
    for wrong_usage in ["top.png bottom.png", "flat.png --size 6,5,4,2,8"] {
        assert_eq!(panaural(folder.path(), &format!("scan {wrong_usage} -o a.room")).status.code(), Some(2));
    }
}

#[test]
fn the_demo_finds_its_room_and_makes_it_ring() {
    let folder = tempfile::tempdir().unwrap();
    let demo = json(folder.path(), "demo");
    assert_size(&demo, serde_json::from_value(demo["true_size_m"].clone()).unwrap());
    let read = |key: &str| panaural::signal::Audio::read(folder.path().join(demo[key].as_str().unwrap())).unwrap();
    let (dry, binaural) = (read("dry"), read("binaural"));
    assert_eq!(binaural.channel_count(), 2);
    assert_ne!(binaural.channel(0), binaural.channel(1));
    assert!(binaural.duration_s() > dry.duration_s() + 0.2 && (0.05..=1.0).contains(&binaural.peak()));
    assert!(refusal(folder.path(), "demo -o demo").contains("--force"));
}
