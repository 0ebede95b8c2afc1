//! The interface as its hosts call it.

#[path = "../../spatial/tests/heap/mod.rs"]
mod heap;

use std::ffi::{CStr, CString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr::{null, null_mut};

use panaural_c::PanauralStatus::{Argument, Failed, Full, Null, Ok as Done, Stale};
use panaural_c::*;
use tempfile::TempDir;

const FLAT: &str = "[geometry]\nshoebox = [4, 4, 2.6]
[[spaces]]\nname = 'next'\nfloor_plan = [[4.1, 0], [7, 0], [7, 4], [4.1, 4]]\nheight = 2.6
[surfaces]\nfloor = 'carpet'\nceiling = 'acoustic_tile'\n'*' = 'brick'
[[doors]]\nname = 'door'\ncentre = [4, 2, 1]\nsize = [0.9, 2]";
const AHEAD: PanauralVector = at(1.0, 0.0, 0.0);

const fn at(x: f32, y: f32, z: f32) -> PanauralVector {
    PanauralVector { x, y, z }
}

fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("room.toml"), FLAT).unwrap();
    folder
}

fn open(most_sources: u32) -> PanauralRoom {
    let (folder, mut room) = (folder(), 0);
    let setup = PanauralSetup { most_sources, budget: 1.0, ..panaural_default_setup() };
    let path = CString::new(folder.path().to_str().unwrap()).unwrap();
    assert_eq!(unsafe { panaural_open(path.as_ptr(), &setup, &mut room) }, Done);
    assert_eq!(panaural_move_listener(room, at(2.0, 2.0, 1.5), AHEAD, at(0.0, 0.0, 1.0)), Done);
    room
}

fn add(room: PanauralRoom, position: PanauralVector) -> PanauralSource {
    let mut source = 0;
    assert_eq!(unsafe { panaural_add_source(room, position, null(), &mut source) }, Done);
    source
}

/// Of the last half of a second of noise, once the simulation has settled.
fn level_db(room: PanauralRoom, source: PanauralSource) -> f32 {
    assert_eq!(panaural_settle(room), Done);
    let (before, mut ears, mut energy, mut state) = (heap::CALLS.get(), [0.0f32; 512], 0.0, 1u32);
    for block in 0..188 {
        let noise: [f32; 256] = std::array::from_fn(|_| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            state as i32 as f32 / i32::MAX as f32
        });
        assert_eq!(
            unsafe {
                [panaural_feed(room, source, noise.as_ptr(), 256), panaural_render(room, ears.as_mut_ptr(), 256, 2)]
            },
            [Done; 2]
        );
        energy += f32::from(block > 94) * ears.iter().map(|sample| sample * sample).sum::<f32>();
    }
    assert_eq!(heap::CALLS.get(), before, "an audio call has used the heap");
    10.0 * energy.log10()
}

#[test]
fn a_door_lets_the_next_room_in_and_the_audio_calls_never_allocate() {
    let room = open(4);
    let source = add(room, at(6.0, 2.2, 1.5));
    let shut_db = level_db(room, source);
    assert_eq!(unsafe { panaural_open_door(room, c"door".as_ptr(), 1.0) }, Done);
    let open_db = level_db(room, source);
    assert!((12.0..45.0).contains(&(open_db - shut_db)), "{shut_db} and {open_db} dB");
    assert_eq!(panaural_close(room), Done);
}

#[test]
fn what_is_null_stale_or_out_of_range_gets_its_status() {
    let (room, mut block, mut other) = (open(1), [0.0; 512], 0);
    let source = add(room, at(1.0, 1.0, 1.0));
    unsafe {
        assert_eq!(panaural_open(null(), &panaural_default_setup(), &mut 0), Null);
        assert_eq!(panaural_render(room, null_mut(), 256, 2), Null);
        assert_eq!(panaural_render(room, block.as_mut_ptr(), 128, 2), Argument);
        assert_eq!(panaural_move_source(room, source, at(f32::NAN, 0.0, 0.0), AHEAD), Argument);
        assert_eq!(panaural_add_source(room, AHEAD, null(), &mut other), Full);
        assert_eq!(panaural_open_door(room, c"gate".as_ptr(), 1.0), Failed);
        assert!(CStr::from_ptr(panaural_last_error()).to_str().unwrap().contains("`gate`"));
        assert_eq!(panaural_remove_source(room, source), Done);
        assert_ne!(add(room, AHEAD), source);
        assert_eq!(panaural_move_source(room, source, AHEAD, AHEAD), Stale);
        assert_eq!([source, 0, 77].map(|stale| panaural_feed(room, stale, block.as_ptr(), 256)), [Stale; 3]);
        assert_eq!([room, room, 0].map(|room| panaural_close(room)), [Done, Stale, Stale]);
        assert_eq!(panaural_render(room, block.as_mut_ptr(), 256, 2), Stale);
    }
}

#[test]
fn triangles_make_a_room() {
    let vertices = [at(0.0, 0.0, 0.0), at(9.0, 0.0, 0.0), at(0.0, 9.0, 0.0), at(0.0, 0.0, 9.0)];
    let (setup, mut room) = (panaural_default_setup(), 0);
    let mut open = |corners: [u32; 12]| unsafe {
        panaural_open_triangles(
            vertices.as_ptr(),
            4,
            corners.as_ptr(),
            [c"carpet".as_ptr(); 4].as_ptr(),
            4,
            &setup,
            &mut room,
        )
    };
    assert_eq!(open([0, 1, 2, 0, 1, 3, 0, 2, 3, 1, 2, 4]), Argument);
    assert_eq!(open([0, 1, 2, 0, 1, 3, 0, 2, 3, 1, 2, 3]), Done);
    assert!(level_db(room, add(room, at(1.0, 1.0, 1.0))) > 20.0);
    assert_eq!(panaural_close(room), Done);
}

fn run(command: &mut Command) -> Vec<u8> {
    let output = command.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Where this build's libraries lie.
fn libraries() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("")
}

/// The source starts on the left and ends on the right.
fn assert_passes(bytes: &[u8]) {
    let samples: Vec<f32> = bytes.as_chunks().0.iter().map(|&sample| f32::from_ne_bytes(sample)).collect();
    let fifth = samples.len() / 10 * 2;
    let left_db = |part: &[f32]| {
        let [left, right] = [0, 1].map(|ear| part[ear..].iter().step_by(2).map(|sample| sample * sample).sum::<f32>());
        10.0 * (left / right).log10()
    };
    let (first_db, last_db) = (left_db(&samples[..fifth]), left_db(&samples[4 * fifth..]));
    assert!(first_db > 1.5 && last_db < -1.5, "{first_db} and {last_db} dB");
}

#[test]
#[ignore = "needs cbindgen"]
fn the_header_is_that_of_the_source() {
    let header = Path::new(env!("CARGO_MANIFEST_DIR")).join("include/panaural.h");
    assert!(run(Command::new("sh").arg("header.sh")) == std::fs::read(header).unwrap());
}

#[test]
#[ignore = "needs a C compiler and valgrind"]
fn the_c_example_links_both_ways_and_leaks_nothing() {
    let folder = folder();
    let program = folder.path().join("walk");
    let build = |library: &str| {
        let options = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-Iinclude", "examples/walk.c", "-o"];
        run(Command::new("cc").args(options).arg(&program).arg(libraries().join(library)).args([
            "-lm",
            "-lpthread",
            "-ldl",
        ]))
    };
    build("libpanaural_c.a");
    assert_passes(&run(Command::new(&program).arg(folder.path()).args(["150", "door"])));
    build("libpanaural_c.so");
    let checks = [
        "--quiet",
        "--leak-check=full",
        "--errors-for-leak-kinds=definite,indirect",
        "--undef-value-errors=no",
        "--error-exitcode=9",
    ];
    // Valgrind is a hundred times slower, so it gets a dead room and two blocks.
    let booth = folder.path().join("booth.toml");
    std::fs::write(&booth, "surfaces.'*' = 0.95\n[geometry]\nshoebox = [3, 3.5, 2.2]").unwrap();
    assert_eq!(run(Command::new("valgrind").args(checks).arg(&program).arg(booth).arg("2")).len(), 2 * 256 * 2 * 4);
}

#[test]
#[ignore = "needs Mono"]
fn the_binding_runs_as_unity_would_call_it() {
    let folder = folder();
    let program = folder.path().join("Walk.exe");
    run(Command::new("mcs").args([
        "-warnaserror",
        "csharp/Panaural.cs",
        "csharp/Walk.cs",
        &format!("-out:{}", program.display()),
    ]));
    assert_passes(&run(Command::new("mono").arg(program).arg(folder.path()).env("LD_LIBRARY_PATH", libraries())));
}
