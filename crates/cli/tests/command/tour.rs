//! `scan` from several positions.

use panaural::room::RoomFile;
use panaural::staging::{Building, Flaws, Floor, Shot, Stage};

use crate::support::Desk;

/// Returns the names of its two photos.
fn pair(desk: &Desk, stage: &Stage, seed: u64) -> String {
    let pair = stage.photograph(&Shot { width: 1280, baseline_m: 0.2, flaws: Flaws::camera(), seed });
    let names = ["top", "bottom"].map(|place| format!("{seed}_{place}.jpg"));
    [pair.top, pair.bottom].iter().zip(&names).for_each(|(photo, name)| photo.save(desk.path(name)).unwrap());
    names.join(" ")
}

#[test]
fn pairs_from_two_places_make_one_room_and_a_stranger_is_left_out_or_refused() {
    let (desk, Building { mut stage, rooms, positions }) = (Desk::new(), Building::new(Floor::LShaped, 2, None));
    let mut photos = vec![pair(&desk, &Stage::from_seed(4), 9)];
    for (&position, seed) in positions[..2].iter().zip(1..) {
        stage.camera = position;
        photos.push(pair(&desk, &stage, seed));
    }
    let options = "--baseline 0.2 --materials typical --completion rules";
    let report = desk.json(&format!("scan {} {options} -o flat.room", photos.join(" ")));
    assert!(report["warnings"][0].as_str().unwrap().starts_with("9_top.jpg shares too little"));
    let RoomFile { room, blueprint, .. } = RoomFile::open(desk.path("flat.room")).unwrap();
    let [space] = &blueprint.unwrap().spaces[..] else { panic!("it is one space") };
    assert!((space.outline().area_m2() / rooms[0].area_m2() - 1.0).abs() < 0.08, "{:?}", space.corners);
    let cameras: Vec<_> = room.cameras().collect();
    assert_eq!(cameras.iter().map(|camera| camera.is_placed).collect::<Vec<_>>(), [true, true, false]);
    assert!(
        (cameras[0].position.distance(cameras[1].position) / positions[0].distance(positions[1]) - 1.0).abs() < 0.04
    );
    assert!(
        ["photo_3.jpg", "depth_2.npy", "model_on_photo_2.jpg"]
            .iter()
            .all(|name| desk.path("flat.room").join(name).is_file())
    );

    assert!(
        desk.refusal(&format!("scan {} {options} -o two.room", photos[..2].join(" ")))
            .contains("do not show one place")
    );
    assert!(
        desk.refusal(&format!("scan {} 1_top.jpg {options} -o odd.room", photos[0]))
            .contains("3 photos do not make pairs")
    );
}
