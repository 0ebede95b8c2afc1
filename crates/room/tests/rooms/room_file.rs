use std::path::{Path, PathBuf};

use glam::{Quat, Vec3, vec3};
use panaural_room::{Class, Material, Room, RoomFile};
use panaural_signal::Band;

use crate::{assert_near, assert_refused, open, parse, survey};

const BOX: &str = "[geometry]\nshoebox = [6, 4, 3]\n";

fn sample_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rooms/samples/format_1")
}

fn open_text(text: &str) -> Result<RoomFile, String> {
    open(&[("room.toml", text.as_bytes())])
}

fn material<'a>(room: &'a Room, surface: &str) -> &'a Material {
    &room.surface(surface).unwrap().material
}

#[test]
fn the_sample_of_format_1_keeps_its_meaning() {
    let RoomFile { room, warnings, inputs, .. } = RoomFile::open(sample_folder()).unwrap();
    assert_eq!(warnings, [""; 0]);
    assert_eq!(inputs, ["room.toml", "measured.csv", "photo.jpg", "depth.exr"].map(|name| sample_folder().join(name)));
    assert_eq!((room.air.temperature_c, room.air.humidity_percent), (22.0, 45.5));
    assert_eq!(room.positions["front row"], vec3(3.0, 3.0, 1.2));
    assert_eq!(room.camera.as_ref().unwrap().world_from_camera, Quat::from_xyzw(0.0, 0.0, 0.6, 0.8));

    assert_eq!(material(&room, "floor").name, "carpet");
    assert_eq!(material(&room, "east").absorption.0, [0.28, 0.28, 0.22, 0.17, 0.09, 0.10, 0.11, 0.11, 0.11]);
    assert_eq!(material(&room, "south").scattering[Band::Hz63], 0.5);
    assert_near(material(&room, "north").absorption[Band::Hz1000], 0.5, 1e-6);
    assert_near(material(&room, "ceiling").absorption[Band::Hz1000], 0.8 * 0.75 + 0.2 * 0.03, 1e-6);
    assert_eq!(room.surface("ceiling").unwrap().confidence, Some(0.8));
    assert_eq!(room.surface("doorway").unwrap().class, Some(Class::Opening));
    assert_eq!(material(&room, "doorway").absorption[Band::Hz125], 1.0);
    assert_eq!(*material(&room, "sofa"), Class::Sofa.default_material());
}

#[test]
fn panels_and_openings_take_their_area_from_the_wall_and_leave_it_closed() {
    let room = parse(&format!(
        "{BOX}[[openings]]\ncentre = [0.1, 1, 1]\nsize = [0.9, 2]\n\
         [[panels]]\ncentre = [3, 2, 3]\nsize = [2, 1]\nyaw_deg = 30\nmaterial = 'acoustic_panel'\n\
         [[panels]]\ncentre = [0, 2, 1]\nsize = [2, 1]\nmaterial = 'curtain'"
    ));
    assert!(room.mesh.is_one_closed_shell());
    let survey = survey(&room);
    let area = |name: &str| survey.exposed_m2[room.surfaces.iter().position(|s| s.name == name).unwrap()];
    for (name, expected) in [("panel_1", 2.0), ("ceiling", 22.0), ("panel_2", 2.0), ("opening_1", 1.35), ("west", 8.65)]
    {
        assert_near(area(name), expected, 1e-3);
    }
    assert_near(survey.volume_m3, 72.0, 1e-3);

    let overhanging = open_text(&format!("{BOX}[[openings]]\ncentre = [0, 1, 0]\nsize = [1, 2]")).unwrap();
    assert!(overhanging.warnings[0].contains("only 1.00 of the 2.00 m²"));
}

#[test]
fn a_saved_room_loads_back_equal() {
    let mut room = Room::load(sample_folder()).unwrap();
    room.t30_s = parse(&format!("t30_s = {{ 250 = 0.9, 2000 = 0.5 }}\n{BOX}")).t30_s;
    room.air.absorbs = false;
    room.surface_mut("floor").unwrap().class = None;
    room.surface_mut("west").unwrap().material = Class::Wall.default_material();
    room.mesh.surface_names[3] = "Wand \"Süd\" #2.001".into();
    room.surfaces[3].name = room.mesh.surface_names[3].clone();
    let folder = tempfile::tempdir().unwrap();
    room.save(folder.path()).unwrap();
    assert_eq!(Room::load(folder.path()).unwrap(), room);
}

#[test]
fn any_room_that_is_saved_loads_back_equal() {
    const LETTERS: [char; 16] = ['a', 'Z', '7', ' ', '"', '\'', '\\', '#', '.', '=', '[', '{', ',', 'é', '音', '-'];
    let (folder, rng) = (tempfile::tempdir().unwrap(), &mut fastrand::Rng::with_seed(1));
    let name = |rng: &mut fastrand::Rng, end: usize| {
        let middle: String = (0..rng.usize(..8)).map(|_| LETTERS[rng.usize(..LETTERS.len())]).collect();
        format!("{}{middle}{end}", LETTERS[rng.usize(4..LETTERS.len())])
    };
    for _ in 0..200 {
        let [length, width, height] = [(); 3].map(|()| 2.0 + 20.0 * rng.f32());
        let mut room = parse(&format!("[geometry]\nshoebox = [{length}, {width}, {height}]"));
        room.air.temperature_c = 30.0 * rng.f32();
        room.positions.insert(name(rng, 0), [rng.f32(), rng.f32(), rng.f32()].into());
        for (index, surface) in room.surfaces.iter_mut().enumerate() {
            surface.name = name(rng, index);
            room.mesh.surface_names[index] = surface.name.clone();
            surface.class = rng.choice(Class::ALL).filter(|_| rng.bool());
            surface.confidence = rng.bool().then(|| rng.f32());
            let [absorption, scattering] = [(); 2].map(|()| panaural_signal::PerBand::from_fn(|_| rng.f32()));
            surface.material = Material::new(name(rng, index), absorption, scattering);
        }
        room.save(folder.path()).unwrap();
        assert_eq!(Room::load(folder.path()).unwrap(), room);
    }
}

#[test]
fn a_changed_built_in_material_is_saved_with_its_changes() {
    let mut room = Room::shoebox(vec3(5.0, 4.0, 3.0), &Material::built_in("plaster").unwrap()).unwrap();
    room.surface_mut("floor").unwrap().material.absorption[Band::Hz500] = 0.77;
    let folder = tempfile::tempdir().unwrap();
    room.save(folder.path()).unwrap();
    let loaded = Room::load(folder.path()).unwrap();
    assert_eq!(material(&loaded, "floor").absorption[Band::Hz500], 0.77);
    assert_eq!(material(&loaded, "ceiling"), material(&room, "ceiling"));
}

#[test]
fn files_from_windows_editors_give_the_same_room() {
    let text = format!("# Büro\n{BOX}[surfaces]\n\"*\" = \"brick\"\n");
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.as_bytes(), &utf16] {
        assert_eq!(open(&[("room.toml", bytes)]).unwrap().room, parse(&text));
    }
}

#[test]
fn the_narrowest_key_wins() {
    let room = parse(
        "[geometry]\nfloor_plan = [[0, 0], [8, 0], [8, 3], [4, 3], [4, 6], [0, 6], [0, 0]]\nheight = 3\n\
         [surfaces]\nwall_2 = 'glass'\n'*_3' = 'wood'\nwall = 'brick'\n'*' = 'carpet'",
    );
    let names: Vec<&str> = room.surfaces.iter().map(|surface| surface.material.name.as_str()).collect();
    assert_eq!(names, ["carpet", "carpet", "brick", "glass", "wood", "brick", "brick", "brick"]);
}

#[test]
fn surfaces_left_out_get_their_class_default_or_the_papers() {
    let file = open_text(BOX).unwrap();
    assert_eq!(*material(&file.room, "ceiling"), Class::Ceiling.default_material());
    assert!(file.warnings[0].contains("`floor`"));
    assert_eq!(material(&parse(&format!("class_materials = 'paper'\n{BOX}")), "ceiling").name, "steam_wood");
}

#[test]
fn a_decay_time_covers_the_bands_that_were_given() {
    let times =
        |value: &str| parse(&format!("t30_s = {value}\n{BOX}")).t30_s.unwrap().0.map(|time| time.unwrap_or(0.0));
    assert_eq!(times("1"), [0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0]);
    assert_eq!(times("[6, 5, 4, 3, 2, 1]"), [0.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0, 0.0, 0.0]);
    assert_eq!(times("{ 2000 = 1, 500 = 2 }"), [0.0, 0.0, 0.0, 2.0, 1.5, 1.0, 0.0, 0.0, 0.0]);
}

#[test]
fn slips_are_refused_with_their_line_and_the_remedy() {
    for (addition, expected) in [
        ("[surfaces]\nfloor = 'carpt'", "line 4: there is no material `carpt`; did you mean `carpet`?"),
        ("[surfaces]\n\ncieling = 'wood'", "line 5: there is no surface `cieling` here; did you mean `ceiling`?"),
        ("[surfaces]\nfloor = { mix = { Carpet = 1 } }", "did you mean `carpet`?"),
        ("[surfaces]\nfloor = { class = 'flor' }", "did you mean `floor`?"),
        ("[surfaces]\nfloor = { mix = { carpet = 0 } }", "materials with their shares"),
        ("[surfaces]\nfloor = { mix = { carpet = 1 }, material = 'wood' }", "not both"),
        ("[surfaces]\nt30_s = 1", "it belongs at the top of the file"),
        ("[surface]\nfloor = 'wood'", "line 3: there is no key `surface` here; did you mean `surfaces`?"),
        ("[air]\ntemperature = 20", "did you mean `temperature_c`?"),
        ("[air]\ntemperature_c = 293", "from -20 to 50, not 293"),
        ("[air]\ntemperature_c = nan", "a finite number"),
        ("[air]\nhumidity_percent = 0.5", "not a fraction"),
        ("[air]\nhumidity_percent = '50 %'", "no quotes and no unit"),
        ("[materials.a]\nabsorption = [0.1, 0.2]", "`bands_hz`"),
        ("[materials.a]\nbands_hz = [125, 250]\nabsorption = [0.1]", "1 coefficients for 2 frequencies"),
        ("[materials.a]\nbands_hz = [250, 125]\nabsorption = [0.1, 0.1]", "line 4: the frequencies"),
        ("[materials.a]\nabsorption = 30", "from 0 to 1, not 30"),
        ("[materials.a]\nfile = 'absent.csv'", "absent.csv"),
        ("[positions]\nlistner = [1, 1, 1]", "did you mean `listener`?"),
        ("[positions]\nsource = [1,5, 2, 1]", "3 numbers"),
        ("[camera]\nposition = [1, 1, 1]\nrotation = [0, 0, 90, 0]", "length 1"),
        ("[boxes]\ncentre = [1, 1, 1]", "[[boxes]]"),
        ("[[boxes]]\ncenter = [1, 1, 1]", "did you mean `centre`?"),
        ("[[boxes]]\ncentre = [1, 1, 1]\nsize = [1, 1, 1]", "needs a `material` or a `class`"),
        ("[[boxes]]\ncentre = [9, 1, 1]\nsize = [1, 1, 1]\nclass = 'bed'", "must be in the room"),
        ("[[openings]]\ncentre = [3, 2, 1.5]\nsize = [1, 1]", "within 0.3 m of a surface"),
        ("[[openings]]\nname = 'floor'", "already has a surface `floor`"),
        ("height = 3", "`height` does not go with `shoebox`"),
        ("[surfaces]\nfloor = carpet", "line 4: this is not valid TOML"),
    ] {
        assert_refused(open_text(&format!("{BOX}{addition}")), expected);
    }
}

#[test]
fn a_height_in_centimetres_is_asked_about() {
    let file = open_text("[geometry]\nshoebox = [6, 4, 250]").unwrap();
    assert!(file.warnings.iter().any(|warning| warning.contains("is the unit right?")));
}

#[test]
fn impossible_geometry_is_refused() {
    for (geometry, expected) in [
        ("shoebox = [6, -4, 3]", "above zero"),
        ("shoebox = [6000, 4000, 3000]", "is the unit right?"),
        ("shoebox = [6, 4]", "3 numbers"),
        ("floor_plan = [[0, 0], [4, 0], [4, 3]]", "needs `height`"),
        ("floor_plan = [[0, 0], [4, 3], [4, 0], [0, 3]]\nheight = 3", "walls 1 and 3 of the floor plan cross"),
        ("floor_plan = [[0, 0], [1, 1], [2, 2]]\nheight = 3", "no area"),
        ("mesh = 'absent.obj'", "absent.obj"),
        ("mesh = 'room.mesh'", "must be an .obj"),
        ("", "one of `shoebox`"),
    ] {
        assert_refused(open_text(&format!("[geometry]\n{geometry}")), expected);
    }
    assert_refused(open_text(""), "needs `[geometry]`");
    assert_refused(open(&[("photo.png", b"\x89PNG\0\0")]), "is not a room");
    assert!(Room::shoebox(Vec3::NAN, &Material::uniform(0.1, 0.1)).is_err());
}

#[test]
fn a_newer_format_is_refused_before_its_unknown_keys() {
    assert_refused(open_text("portals = 3\nformat = 2"), "format 2, which is newer");
}

#[test]
fn absorption_a_little_above_one_is_taken_as_one() {
    let file = open_text(&format!("{BOX}[surfaces]\n'*' = [0.3, 0.8, 1.05, 1.12, 1.05, 0.9]")).unwrap();
    assert_eq!(material(&file.room, "floor").absorption.0[2..7], [0.8, 1.0, 1.0, 1.0, 0.9]);
    assert!(file.warnings[0].contains("above 1 (1.05, 1.12) are taken as 1"));
}

#[test]
fn a_decimal_comma_is_named() {
    assert_refused(open_text("[air]\ntemperature_c = 22,5\n"), "a point for decimals");
}
