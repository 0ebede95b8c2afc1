//! Parts, presets and epochs.

use panaural_soundscape::{Dataset, Recipe, remake};
use panaural_spatial::Part;

use crate::support::*;

const EVENTS: &str = "[[events]]\nfolder = 'sounds'\ncount = 2\nmoving = 0.5\ndirectivity = 'talker'";

#[test]
fn the_parts_sum_to_each_stem_and_to_the_mix() {
    let (kitchen, recipe) = (Kitchen::new(), format!("duration_s = 3\nparts = true\n{LIVE}{EVENTS}"));
    let whole = kitchen.render(&recipe);
    let assert_sum = |whole: &[f32], parts: Vec<Vec<f32>>| {
        assert!(
            whole
                .iter()
                .enumerate()
                .all(|(at, sample)| (parts.iter().map(|part| part[at]).sum::<f32>() - sample).abs() < 1e-5)
        );
    };
    let length = whole.mixes[0].frames();
    for (index, stem) in whole.stems[0].iter().enumerate() {
        let parts: Vec<_> =
            whole.parts.iter().map(|(_, stems)| stems[0][index].padded(length).channel(1).to_vec()).collect();
        assert!(parts.len() == 3 && (index == 0 || parts.iter().all(|part| dot(part, part) > 0.0)));
        assert_sum(stem.padded(length).channel(1), parts);
    }
    let alone = |part| {
        let recipe = Recipe::parse(&recipe, &kitchen.path("recipe.toml")).unwrap().with_part(Some(part));
        Dataset::open(recipe, &|_, _| {}).unwrap().render(1).unwrap()
    };
    assert_sum(whole.mixes[0].channel(0), Part::ALL.map(|part| alone(part).mixes[0].channel(0).to_vec()).into());
    assert!(remake(alone(Part::Early).scene).unwrap().mixes == alone(Part::Early).mixes);
}

#[test]
fn a_preset_keeps_all_its_class_numbers_whatever_folders_there_are() {
    let kitchen = Kitchen::new();
    kitchen.clip("sounds/Water tap/a.wav", hum(1.0, 2));
    let recipe = |top: &str| format!("duration_s = 2\n{top}\n{DRY}[[events]]\nfolder = 'sounds'");
    let dataset = kitchen.open(&recipe("preset = 'dcase2024'")).unwrap();
    assert_eq!((dataset.classes().len(), dataset.classes()[7].as_str()), (13, "doorCupboard"));
    assert_says(&dataset.take_warnings().concat(), "`hum`");
    let scene = dataset.render(1).unwrap().scene;
    assert_eq!((scene.events[0].class, scene.sample_rate, scene.mics.len()), (Some(10), 24_000, 2));
    let early = kitchen.render(&recipe("preset = 'dcase2019'\nclasses = { hum = 3 }")).scene;
    assert_eq!((early.events[0].class, early.sample_rate), (Some(3), 48_000));
    assert_says(&kitchen.refusal(&recipe("preset = 'dcase2021'\nclasses = { hum = 12 }")), "from 0 to 11");
}

#[test]
fn an_epoch_draws_a_scene_anew_and_alike_each_time() {
    let kitchen = Kitchen::new();
    let dataset = kitchen.open(&format!("duration_s = 3\n{DRY}{EVENTS}")).unwrap();
    let [first, second, again] = [0, 1, 1].map(|epoch| dataset.render_in(epoch, 1).unwrap().scene);
    assert!(first == dataset.render(1).unwrap().scene && first.events != second.events && second == again);
}
