//! Events that are drawn from a sound model.

use panaural_soundscape::{Scene, remake};

use crate::support::*;

const EVENTS: &str = "[[events]]\nmodel = 'spectral'\nlength_s = 0.4\n";

#[test]
fn each_event_is_new_labelled_and_made_again_from_the_record() {
    let kitchen = Kitchen::new();
    let dataset =
        kitchen.open(&format!("duration_s = 3\n{DRY}{EVENTS}class = 'rain'\ncount = 2\ntime_stretch = 1.3")).unwrap();
    let made = dataset.render(1).unwrap();
    let [first, second] = &made.scene.events[..] else { panic!("two were asked for") };
    assert_ne!(first.synthesis.as_ref().unwrap().seed, second.synthesis.as_ref().unwrap().seed);
    assert!((first.length_s - 0.4).abs() < 0.05, "{}", first.length_s);
    assert_eq!(dataset.classes().len(), 10);
    assert!(made.labels.len() >= 8 && made.labels.iter().all(|label| dataset.classes()[label.class] == "rain"));

    let record = kitchen.text("record.json", &serde_json::to_string(&made.scene).unwrap());
    assert_eq!(remake(Scene::read(record).unwrap()).unwrap().mixes, made.mixes);
}

#[test]
fn labels_join_the_classes_of_folders_and_of_the_recipe() {
    let kitchen = Kitchen::new();
    kitchen.clip("sounds/001 - Dog bark/a.wav", hum(0.5, 2));
    let both = format!("duration_s = 2\n{DRY}[[events]]\nfolder = 'sounds'\ncount = 0\n{EVENTS}class = 'dog'");
    assert_eq!(kitchen.open(&both).unwrap().classes().len(), 11);
    assert_eq!(kitchen.render(&both).scene.events[0].class_name, "001 - Dog bark");

    let mapped = kitchen.render(&format!("duration_s = 2\nclasses = {{ waves = 4 }}\n{DRY}{EVENTS}"));
    assert_eq!((mapped.scene.events[0].class, mapped.scene.events[0].class_name.as_str()), (Some(4), "waves"));
}

#[test]
fn a_wrong_label_or_model_is_named() {
    let kitchen = Kitchen::new();
    assert_says(&kitchen.refusal(&format!("{DRY}{EVENTS}class = 'zebra'")), "`dog_bark`");
    assert_says(&kitchen.refusal(&format!("{DRY}{EVENTS}folder = 'sounds'")), "model");
    assert_says(&kitchen.refusal(&format!("{DRY}[[events]]\nmodel = 'sounds/hum/a.wav'")), "a.wav is damaged");
}
