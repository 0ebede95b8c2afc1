//! The labels stay true through each augmentation.

use std::path::PathBuf;

use panaural_signal::Audio;
use panaural_soundscape::augment::{Method, Options, Report, augment};
use panaural_soundscape::labels::{Label, read_labels};
use panaural_soundscape::{Error, Mic};

use crate::support::*;

const ROTATE: Method = Method::Rotate { yaw_deg: None, tilt_deg: 0.0 };

fn data_set(mics: &str) -> Kitchen {
    let kitchen = Kitchen::new();
    let events = "[[events]]\nfolder = 'sounds'\ncount = 2\nmoving = 0.5\nsnr_db = 40";
    let recipe = format!("scenes = 2\nduration_s = 5\nmax_overlap = 1\nmic = {mics}\n{DRY}{events}");
    kitchen.generate(&recipe, "data", &Default::default()).unwrap();
    kitchen
}

fn run(kitchen: &Kitchen, method: Method, output: &str) -> Result<Report, Error> {
    augment(
        &kitchen.path("data"),
        &kitchen.path(output),
        &Options { method, copies: None, seed: 1, mic: None, all_splits: false },
        &|_, _| Ok(()),
    )
}

/// The labels and the audio of each recording in one format.
fn recordings(kitchen: &Kitchen, set: &str, format: &str) -> Vec<(Vec<Label>, Audio)> {
    let read = |path: PathBuf| {
        let labels = read_labels(kitchen.path(set).join("metadata_dev").join(path.with_extension("csv")));
        (labels.unwrap(), Audio::read(kitchen.path(set).join(format).join(path)).unwrap())
    };
    contents(&kitchen.path(set).join(format)).into_keys().map(read).collect()
}

#[test]
fn directions_hold_in_foa_and_mic_and_the_input_is_untouched() {
    let kitchen = data_set("['foa', 'tetra']");
    let before = contents(&kitchen.path("data"));
    let methods = [(Method::ChannelSwap, 14), (ROTATE, 2), (Method::Remix { max_overlap: 3 }, 2), (Method::Mask, 2)];
    for (index, (method, count)) in methods.into_iter().enumerate() {
        let set = index.to_string();
        assert_eq!(run(&kitchen, method, &set).unwrap().written, count);
        for (labels, audio) in recordings(&kitchen, &set, "foa_dev") {
            assert!(worst_error_deg(&labels, &audio, heard_in_foa) < 2.0, "{method:?}");
        }
        for (labels, audio) in recordings(&kitchen, &set, "mic_dev") {
            assert!(worst_error_deg(&labels, &audio, heard_in_tetra) < 3.0, "{method:?}");
        }
    }
    assert_says(&refusal(run(&kitchen, Method::Mask, "data/more")), "never changed");
    assert_says(&refusal(run(&kitchen, Method::Mask, "0")), "exists already");
    assert_says(&refusal(run(&kitchen, Method::Rotate { yaw_deg: Some(30.0), tilt_deg: 0.0 }, "x")), "by 180°");
    assert!(contents(&kitchen.path("data")) == before);
}

#[test]
fn ambisonics_alone_swaps_sixteen_ways_exactly_and_turns_any_way() {
    let kitchen = data_set("'foa'");
    run(&kitchen, Method::ChannelSwap, "swapped").unwrap();
    run(&kitchen, Method::Rotate { yaw_deg: None, tilt_deg: 40.0 }, "turned").unwrap();
    let (original, swapped) = (recordings(&kitchen, "data", "foa_dev"), recordings(&kitchen, "swapped", "foa_dev"));
    assert!(swapped.len() == 30 && swapped[..15].iter().all(|(_, audio)| audio.channel(0) == original[0].1.channel(0)));
    for (labels, audio) in swapped.into_iter().chain(recordings(&kitchen, "turned", "foa_dev")) {
        assert!(worst_error_deg(&labels, &audio, heard_in_foa) < 2.0);
    }
}

#[test]
fn a_frame_is_labelled_just_when_it_sounds_after_masking_and_remixing() {
    let kitchen = data_set("'foa'");
    for (set, method) in [
        ("masked", Method::Mask),
        ("single", Method::Remix { max_overlap: 1 }),
        ("double", Method::Remix { max_overlap: 2 }),
    ] {
        run(&kitchen, method, set).unwrap();
        for (labels, audio) in recordings(&kitchen, set, "foa_dev") {
            let count = |frame: usize| labels.iter().filter(|label| label.frame == frame).count();
            assert!(
                (0..50).all(|frame| (count(frame) > 0) == (level_db(&audio.channels()[..1], &[span(frame)]) > -40.0)),
                "{set}"
            );
            assert!((0..50).all(|frame| count(frame) <= 1 + usize::from(set == "double")));
            assert!(if set == "masked" { labels.len() <= 20 } else { labels.len() > 20 });
        }
    }
}

#[test]
fn masking_spares_the_band_of_a_weak_event_under_a_strong_one() {
    let kitchen = Kitchen::new();
    let whistle: Vec<f32> = (0..10 * FRAME).map(|index| 0.005 * (0.8 * index as f64).sin() as f32).collect();
    let hiss = noise(10 * FRAME, 1);
    let mix = hum(1.0, 1).into_iter().enumerate().map(|(index, hum)| hum + whistle[index] + 0.002 * hiss[index]);
    kitchen.audio("data/foa_dev/a.wav", &Audio::new(RATE, vec![mix.collect(); 4]));
    let rows: String = (0..10).map(|frame| format!("{frame},0,0,30,0\n{frame},1,1,-60,0\n")).collect();
    kitchen.text("data/metadata_dev/a.csv", &rows);
    let options = Options { method: Method::Mask, copies: Some(40), seed: 1, mic: None, all_splits: false };
    augment(&kitchen.path("data"), &kitchen.path("out"), &options, &|_, _| Ok(())).unwrap();
    for (labels, audio) in recordings(&kitchen, "out", "foa_dev") {
        for frame in labels.iter().map(|label| label.frame) {
            let own = &whistle[span(frame)];
            assert!(dot(&audio.channel(0)[span(frame)], own) > 0.4 * dot(own, own), "frame {frame}");
        }
    }
    assert_eq!(std::fs::read_to_string(kitchen.path("out/augmented.csv")).unwrap().matches(" Hz").count(), 80);
}

#[test]
fn a_ring_of_six_capsules_has_twelve_symmetries() {
    let kitchen = Kitchen::new();
    let capsule = |index: usize| {
        format!("[[capsules]]\nposition = {}\n", 0.05 * panaural_spatial::sphere::direction(60.0 * index as f32, 0.0))
    };
    kitchen.text("ring.toml", &(0..6).map(capsule).collect::<String>());
    kitchen.audio("data/a.wav", &Audio::new(RATE, (0..6).map(|index| vec![0.125 * index as f32; FRAME]).collect()));
    kitchen.text("data/a.csv", "0,3,0,60,10\n");
    assert_says(&refusal(run(&kitchen, Method::ChannelSwap, "out")), "‹mic›");
    let options = Options {
        method: Method::ChannelSwap,
        copies: None,
        seed: 0,
        mic: Mic::open("ring.toml", &kitchen.path("")).ok(),
        all_splits: false,
    };
    assert_eq!(augment(&kitchen.path("data"), &kitchen.path("out"), &options, &|_, _| Ok(())).unwrap().written, 11);
    for number in 1..=11 {
        let path = kitchen.path(&format!("out/a_swap{number:02}.wav"));
        let label = read_labels(path.with_extension("csv")).unwrap()[0];
        // The capsule that faces the sound has what the second one had.
        let facing = (label.azimuth_deg.rem_euclid(360.0) / 60.0) as usize;
        assert_eq!(
            (Audio::read(path).unwrap().channel(facing)[0], label.elevation_deg, label.distance_m),
            (0.125, 10.0, None)
        );
    }
}

#[test]
fn a_distance_stays_as_it_was_written_in_metres_too() {
    let kitchen = Kitchen::new();
    kitchen.audio("data/foa_dev/a.wav", &Audio::new(RATE, vec![noise(3 * FRAME, 1); 4]));
    kitchen.text("data/metadata_dev/a.csv", "0,1,0,10,5,1.53\n1,1,0,10,5,0.42\n2,1,0,10,5,317\n");
    run(&kitchen, Method::Rotate { yaw_deg: Some(30.0), tilt_deg: 0.0 }, "out").unwrap();
    let written = std::fs::read_to_string(kitchen.path("out/metadata_dev/a_rotate01.csv")).unwrap();
    assert_eq!(written, "0,1,0,40,5,1.53\n1,1,0,40,5,0.42\n2,1,0,40,5,317\n");
}

#[test]
fn held_out_splits_are_left_alone_unless_asked_and_videos_are_named() {
    let kitchen = Kitchen::new();
    for name in
        ["dev-train-sony/fold3_a", "dev-train-tau/fold4_b", "dev-test-sony/fold4_c", "dev-val/fold5_d", "fold4_e"]
    {
        kitchen.audio(&format!("data/foa_dev/{name}.wav"), &Audio::new(RATE, vec![noise(FRAME, 1); 4]));
        kitchen.text(&format!("data/metadata_dev/{name}.csv"), "0,1,0,10,5,150\n");
        kitchen.text(&format!("data/video_dev/{name}.mp4"), "");
    }
    let report = run(&kitchen, ROTATE, "out").unwrap();
    let made: Vec<PathBuf> = contents(&kitchen.path("out/foa_dev")).into_keys().collect();
    assert_eq!(made, ["dev-train-sony/fold3_a_rotate01.wav", "dev-train-tau/fold4_b_rotate01.wav"].map(PathBuf::from));
    assert_eq!(report.held_out, 3);
    assert_says(&report.warnings[0], "2 of the copies have no video");
    let options = Options { method: ROTATE, copies: None, seed: 1, mic: None, all_splits: true };
    assert_eq!(augment(&kitchen.path("data"), &kitchen.path("all"), &options, &|_, _| Ok(())).unwrap().written, 5);

    for split in ["dev-train-sony", "dev-train-tau"] {
        std::fs::remove_dir_all(kitchen.path("data/foa_dev").join(split)).unwrap();
    }
    assert_says(&refusal(run(&kitchen, ROTATE, "none")), "add ‹all_splits=true›");
}
