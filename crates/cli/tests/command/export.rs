use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const ROOM: &str = "[geometry]\nshoebox = [4, 3, 2.5]\n[surfaces]\n'*' = 'steam_carpet'\n\
                    [[boxes]]\nclass = 'furniture'\ncentre = [1, 0.75, 1.1]\nsize = [2, 1.5, 2.2]\n";

fn folder(room: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("room.toml"), room).unwrap();
    folder
}

fn export(folder: &TempDir, line: &str) -> Result<Value, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_panaural"));
    let output = command.current_dir(folder).args(["export", "--json"]).args(line.split(' ')).output().unwrap();
    serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8(output.stderr).unwrap())
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The folder that holds a site's room.
fn room_of(site: &Path) -> PathBuf {
    site.join(read_json(&site.join("viewer.json"))["room"]["folder"].as_str().unwrap())
}

#[test]
fn none_of_a_models_files_is_replaced_unasked() {
    let folder = folder(ROOM);
    for (output, file) in [("a.obj", "a.obj"), ("b.obj", "b.mtl"), ("c.glb", "c.glb"), ("d.glb", "d.materials.json")] {
        let (path, count) = (folder.path().join(file), || fs::read_dir(&folder).unwrap().count());
        fs::write(&path, "edited").unwrap();
        let (before, message) = (count(), export(&folder, &format!(". -o {output}")).unwrap_err());
        assert!(message.contains(file) && message.contains("--force"), "{message}");
        assert_eq!((fs::read(&path).unwrap(), count()), (b"edited".into(), before));
        export(&folder, &format!(". -o {output} --force")).unwrap();
        assert_ne!(fs::read(&path).unwrap(), b"edited");
    }
    export(&folder, ". -o a.glb").unwrap();
}

#[test]
fn a_sites_files_are_named_for_their_content() {
    let folder = folder(ROOM);
    let named = || {
        export(&folder, ". --spacing 9 -o rooms.example/ --force").unwrap();
        room_of(&folder.path().join("rooms.example"))
    };
    let first = named();
    assert_eq!(named(), first);
    fs::write(folder.path().join("room.toml"), ROOM.replace("steam_carpet", "thick_carpet")).unwrap();
    assert!(named().is_dir() && !first.exists());
}

#[test]
fn a_model_comes_with_its_classes_and_materials() {
    let folder = folder(ROOM);
    assert_eq!(export(&folder, ". -o a.OBJ").unwrap()["files"], json!(["a.OBJ", "a.mtl", "a.materials.json"]));
    let floor = &read_json(&folder.path().join("a.materials.json"))["surfaces"][0];
    assert_eq!([&floor["class"], &floor["material"]], ["floor", "steam_carpet"]);
    assert_eq!(floor["steam_audio"]["absorption"], json!([0.24, 0.69, 0.73]));
}

#[test]
fn a_room_that_asks_for_a_decay_is_exported_with_the_absorption_that_gives_it() {
    let folder = folder("t30_s = 2\n[geometry]\nshoebox = [6, 4, 3]");
    export(&folder, ". -o a.glb").unwrap();
    let floor = &read_json(&folder.path().join("a.materials.json"))["surfaces"][0];
    let absorption = floor["absorption"][3].as_f64().unwrap();
    assert!((0.04..0.065).contains(&absorption), "{absorption}");
}

#[test]
fn a_site_has_a_response_for_each_source_and_free_point_and_names_no_path() {
    let folder = folder(ROOM);
    let report = export(&folder, ". --spacing 2 --source 3,1,1 --source 1,2.5,2 -o site").unwrap();
    // The start, and three of the four squares: the cupboard fills the other.
    assert_eq!([&report["listeners"], &report["responses"]], [4, 16]);
    let site = folder.path().join("site");
    assert!(room_of(&site).join("bare/1-3.bin").is_file() && site.join("index.html").is_file());
    let index = fs::read_to_string(site.join("viewer.json")).unwrap();
    assert!(!index.contains(folder.path().to_str().unwrap()));
}

#[test]
fn a_site_with_waves_has_other_responses() {
    let folder = folder(ROOM);
    let response = |options: &str, site: &str| {
        export(&folder, &format!(". --spacing 9{options} -o {site}")).unwrap();
        fs::read(room_of(&folder.path().join(site)).join("bare/0-0.bin")).unwrap()
    };
    let by_rays = response("", "rays");
    assert!(by_rays == response("", "again") && by_rays != response(" --waves 100", "waves"));
}

#[test]
fn a_site_goes_into_the_empty_folder_that_one_works_in() {
    let (room, here) = (folder(ROOM), tempfile::tempdir().unwrap());
    let mut command = Command::new(env!("CARGO_BIN_EXE_panaural"));
    command.current_dir(&here).arg("export").arg(room.path()).args(["--spacing", "9", "-o", "."]);
    assert!(command.output().unwrap().status.success() && here.path().join("index.html").is_file());
}

#[test]
fn a_site_is_replaced_only_when_asked_and_other_files_stay() {
    let folder = folder(ROOM);
    export(&folder, ". --spacing 2 -o site").unwrap();
    fs::write(folder.path().join("site/CNAME"), "rooms.example").unwrap();
    assert!(export(&folder, ". --spacing 9 -o site").unwrap_err().contains("--force"));
    export(&folder, ". --spacing 9 -o site --force").unwrap();
    assert!(folder.path().join("site/CNAME").exists());
    assert_eq!(fs::read_dir(folder.path().join("site/room")).unwrap().count(), 1);
}

#[test]
fn wrong_requests_are_refused_and_write_nothing() {
    let folder = folder(ROOM);
    export(&folder, ". -o hall.obj").unwrap();
    fs::File::create(folder.path().join("long.wav")).unwrap().set_len(200_000_001).unwrap();
    let lecture = panaural::signal::Audio::mono(1000, vec![0.1; 1000 * 21 * 60]);
    fs::write(folder.path().join("lecture.wav"), lecture.to_wav()).unwrap();
    let listing = || fs::read_dir(&folder).unwrap().count();
    let before = listing();
    for (line, expected) in [
        ("hall.obj -o hall.obj", "is an input"),
        (". -o . --force", "not an exported site"),
        (". -o a.fbx", ".glb or .obj"),
        (". -o a.sofa", "cannot write .sofa"),
        (". -o a.3DS", "write a.3DS/"),
        (". -o a.glb --spacing 1", "for a site"),
        (". -o site --spacing 0", "spacing must be"),
        (". -o site --source 1,1,1", "inside `box_1`"),
        (". -o site --sound room.toml", "room.toml"),
        (". -o site --sound long.wav", "over 200 MB"),
        (". -o site --sound lecture.wav", "over 20 minutes"),
    ] {
        let message = export(&folder, line).unwrap_err();
        assert!(message.contains(expected), "{line}: {message}");
    }
    assert_eq!(listing(), before);
}
