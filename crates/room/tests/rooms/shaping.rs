//! Sections, spaces and doors, and changes to a room's shape.

use glam::{Vec2, Vec3};
use panaural_room::{Change, Class, EditableRoom};

use super::*;

const FLAT: &str = "# Our flat
[geometry]
floor_plan = [
  [0, 0],  # by the stairs
  [5, 0],
  [5, 4],
  [0, 4],
]
height = 2.5

[[spaces]]
name = 'study'
floor_plan = [[-3.1, 0], [-0.1, 0], [-0.1, 4], [-3.1, 4]]
height = 2.5

[surfaces]
'*' = 'plaster'

[[doors]]
name = 'door'
centre = [0, 2, 1]
size = [0.9, 2]

# From grandmother
[[boxes]]
name = 'sofa_1'
class = 'sofa'
centre = [4.5, 2, 0.4]
size = [1, 2, 0.8]

[[panels]]
name = 'picture'
centre = [5, 2, 1.8]
size = [1, 0.6]
material = 'wood_panel'
";

fn after(changes: &[Change]) -> EditableRoom {
    let flat = EditableRoom::parse(FLAT.into(), Path::new("flat.toml")).unwrap();
    changes.iter().fold(flat, |room, change| room.with_change(change).unwrap())
}

fn centre_of(room: &EditableRoom, name: &str) -> Vec3 {
    room.file.blueprint.as_ref().unwrap().things.iter().find(|thing| thing.name == name).unwrap().centre
}

fn closed_rooms(room: &EditableRoom) -> usize {
    FreeAir::new(&room.file.room, &Bvh::new(&room.file.room.mesh)).unwrap().closed_room_count()
}

#[test]
fn sections_and_bays_enclose_their_volumes_tightly() {
    for (shape, volume_m3) in [
        ("ceiling = { along = 0, heights = [[0, 2], [6, 4]] }", 72.0),
        ("ceiling = { along = 90, heights = [[0, 1], [2, 3], [4, 1]] }", 48.0),
        ("ceiling = { along = 0, heights = [[2, 2], [2, 3]] }", 64.0),
        ("ceiling = 4\nfloor = { along = 0, heights = [[2, 0], [4, 1], [5, 1], [5, 2]] }", 80.0),
        ("height = 3\n[[bays]]\ncentre = [3, 2, 3]\nsize = [2, 2, 1.5]", 78.0),
    ] {
        let room =
            parse(&format!("surfaces.'*' = 0.2\n[geometry]\nfloor_plan = [[0, 0], [6, 0], [6, 4], [0, 4]]\n{shape}"));
        assert_near(survey(&room).volume_m3, volume_m3, 0.01 * volume_m3);
        assert_eq!(room.closed_holes_m2, 0.0, "{shape}");
    }
}

#[test]
fn a_door_parts_two_spaces_until_it_is_open() {
    let rooms = [0.0, 0.2, 1.0].map(|open| closed_rooms(&after(&[Change::Open { name: "door".into(), open }])));
    assert_eq!(rooms, [2, 1, 1]);
    assert_refused(open(&[("flat.toml", FLAT.replace("-0.1", "0.5").as_bytes())]), "`study`");
    assert_refused(open(&[("flat.toml", FLAT.replace("-0.1", "0.5").as_bytes())]), "line 11");
}

#[test]
fn a_door_leads_through_a_thick_wall() {
    let thick = FLAT.replace("-0.1", "-1.2").replace("size = [0.9, 2]", "size = [0.9, 2]\nopen = 1");
    let room = open(&[("flat.toml", thick.as_bytes())]).unwrap().room;
    let is_blocked =
        panaural_room::raycast::Bvh::new(&room.mesh).is_blocked(Vec3::new(1.0, 2.0, 1.0), Vec3::new(-2.0, 2.0, 1.0));
    assert!(!is_blocked && room.surface("door_gap").is_none());
    assert_refused(open(&[("flat.toml", FLAT.replace("[0.9, 2]", "[90, 200]").as_bytes())]), "is the unit right?");
}

#[test]
fn a_wall_takes_along_what_is_on_it_and_comments_stay() {
    let moved = after(&[Change::MoveWall { wall: "wall_2".into(), outward_m: 0.5 }]);
    assert_eq!([centre_of(&moved, "sofa_1").x, centre_of(&moved, "picture").x], [5.0, 5.5]);
    let bare = after(&[
        Change::MoveCorner { wall: "wall_1".into(), to: Vec2::new(0.0, -1.0) },
        Change::Remove { name: "sofa_1".into() },
    ]);
    assert!(bare.file.room.surface("sofa_1").is_none() && bare.file.room.mesh.bounds().min.y == -1.0);
    assert!(
        ["# Our flat", "# by the stairs", "# From grandmother"].iter().all(|comment| bare
            .text
            .as_ref()
            .unwrap()
            .contains(comment))
    );
}

#[test]
fn a_taped_length_scales_it_all_and_a_thing_can_be_resized_and_reclassed() {
    let taped = after(&[Change::Tape { wall: Some("wall_1".into()), length_m: 6.0 }]);
    assert!(
        taped.file.room.mesh.bounds().size().abs_diff_eq(1.2 * Vec3::new(8.1, 4.0, 2.5), 0.01)
            && closed_rooms(&taped) == 2
    );
    let name = || "sofa_1".to_owned();
    let bed = after(&[
        Change::Resize { name: name(), size: vec![1.0, 2.0, 0.5] },
        Change::Reclass { name: name(), class: Class::Bed },
    ]);
    assert_eq!(
        (centre_of(&bed, "sofa_1").z, &bed.file.room.surface("sofa_1").unwrap().material),
        (0.25, &Class::Bed.default_material())
    );
    let refusal = |change: Change| after(&[]).with_change(&change).map_err(|error| error.to_string());
    assert_refused(refusal(Change::Remove { name: "floor".into() }), "`floor` is no box");
    assert_refused(refusal(Change::Tape { wall: None, length_m: f32::NAN }), "finite");
}
