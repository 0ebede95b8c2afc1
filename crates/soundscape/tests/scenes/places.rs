//! How high events are, which way they face, and in which room.

use crate::support::*;

#[test]
fn a_class_has_its_height_and_its_directivity() {
    let kitchen = Kitchen::new();
    for (seed, class) in (2..).zip(["maleSpeech", "footsteps"]) {
        kitchen.clip(&format!("sounds/{class}/a.wav"), hum(0.5, seed));
    }
    let events = "[[events]]\nfolder = 'sounds'\ncount = 24\nmoving = 0.5";
    let scene = kitchen.render(&format!("duration_s = 20\nby_class.hum.height_m = 3.5\n{DRY}{events}")).scene;
    for event in &scene.events {
        let (heights, is_aimed) = match event.class_name.as_str() {
            "maleSpeech" => (1.1..=1.8, true),
            "footsteps" => (0.049..=0.101, false),
            _ => (3.499..=3.501, false),
        };
        assert!(
            event.track.positions().all(|point| heights.contains(&point.z)) && event.aim.is_some() == is_aimed,
            "{event:?}"
        );
    }
    assert_says(&kitchen.refusal(&format!("by_class.humm.height_m = 1\n{DRY}{events}")), "did you mean `hum`");
}

#[test]
fn a_source_that_faces_away_is_heard_more_through_the_room() {
    let kitchen = Kitchen::new();
    let events = "[[events]]\nfolder = 'sounds'\nposition = [4, 2, 1.5]\ndirectivity = 'cardioid'";
    let scene =
        kitchen.render(&format!("duration_s = 2\nparts = true\narray.position = [2, 2, 1.5]\n{LIVE}{events}")).scene;
    let direct_db = |yaw_deg: f32| {
        let mut turned = scene.clone();
        turned.events[0].aim.as_mut().unwrap().yaw_deg = yaw_deg;
        let parts = panaural_soundscape::remake(turned).unwrap().parts;
        10.0 * (parts[0].1[0][1].audio.energy() / parts[2].1[0][1].audio.energy()).log10()
    };
    assert!((direct_db(180.0) - direct_db(90.0) - 6.0).abs() < 1.5);
}

#[test]
fn events_can_be_in_the_next_room() {
    let kitchen = Kitchen::new();
    let next = "[[spaces]]\nname = 'next'\nfloor_plan = [[4.1, 0], [7, 0], [7, 4], [4.1, 4]]\nheight = 3";
    kitchen.text("flat.toml", &format!("[geometry]\nshoebox = [4, 4, 3]\n{next}\n[surfaces]\n'*' = 'plasterboard'"));
    let events = "[[events]]\nfolder = 'sounds'\ncount = 3\nnext_room = true";
    let scene =
        kitchen.render(&format!("duration_s = 4\nrooms = ['flat.toml']\narray.position = [2, 2, 1.5]\n{events}")).scene;
    assert!(scene.events.len() == 3 && scene.events.iter().all(|event| event.track.at(0.0).x > 4.1));
    assert_says(&kitchen.refusal(&format!("{LIVE}{events}")), "behind a wall");
}
