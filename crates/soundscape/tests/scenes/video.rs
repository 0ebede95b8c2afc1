//! Pictures are where the labels and the sound say.

use std::path::Path;

use glam::{Vec3, vec2};
use image::{Rgb, RgbImage};
use panaural_panorama::Equirect;
use panaural_panorama::video::{Pixels, Reader, Video};
use panaural_signal::Audio;
use panaural_soundscape::augment::{Method, Options, augment};
use panaural_soundscape::labels::read_labels;

use crate::support::*;

const VIDEO: &str = "video = { width = 720, frame_rate = 10 }\n";

fn kitchen() -> Kitchen {
    let kitchen = Kitchen::new();
    RgbImage::from_pixel(40, 40, Rgb([255, 0, 255])).save(kitchen.path("sounds/hum/picture.png")).unwrap();
    kitchen
}

/// In each frame, the direction of the picture's middle, if it shows.
fn sightings(path: &Path) -> Vec<Option<Vec3>> {
    let video = Video::open(path).unwrap();
    let (mut reader, (width, height)) = (Reader::new(&video, 0, video.size, Pixels::Rgb).unwrap(), video.size);
    let ray = |x: u32, y: u32| {
        let pixel = vec2(x as f32, y as f32);
        let aside = (vec2(width as f32, height as f32) - 2.0 * pixel - 1.0) / width as f32 * 50f32.to_radians().tan();
        let round = Equirect::new(width, height).direction(pixel);
        if width == 2 * height {
            round * round.truncate().length()
        } else {
            Vec3::new(1.0, aside.x, aside.y) / (1.0 + aside.length_squared()).powi(2)
        }
    };
    let middle = |frame: RgbImage| {
        let shown =
            frame.enumerate_pixels().filter(|(.., Rgb([red, green, blue]))| *red > 180 && *green < 90 && *blue > 180);
        shown.map(|(x, y, _)| ray(x, y)).sum::<Vec3>().try_normalize()
    };
    std::iter::from_fn(|| reader.picture().unwrap()).map(middle).collect()
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_picture_is_at_its_label_and_its_sound_before_and_after_each_augmentation() {
    let kitchen = kitchen();
    let events = "[[events]]\nfolder = 'sounds'\nmoving = 1\nsnr_db = 40\ndistance_m = 2\nstart_s = 0.2";
    kitchen
        .generate(&format!("duration_s = 1.5\n{VIDEO}array.yaw_deg = 40\n{DRY}{events}"), "data", &Default::default())
        .unwrap();
    let methods = [
        ("swapped", Method::ChannelSwap, 5),
        ("turned", Method::Rotate { yaw_deg: None, tilt_deg: 40.0 }, 2),
        ("masked", Method::Mask, 1),
    ];
    for (set, method, copies) in methods {
        let options = Options { method, copies: Some(copies), seed: 1, mic: None, all_splits: false };
        augment(&kitchen.path("data"), &kitchen.path(set), &options, &|_, _| Ok(())).unwrap();
    }
    let mut worst_deg = Vec::new();
    for set in ["data", "swapped", "turned", "masked"].map(|set| kitchen.path(set)) {
        for name in contents(&set.join("video_dev")).into_keys() {
            let labels = read_labels(set.join("metadata_dev").join(name.with_extension("csv"))).unwrap();
            let (seen, audio) = (
                sightings(&set.join("video_dev").join(&name)),
                Audio::read(set.join("foa_dev").join(name.with_extension("wav"))).unwrap(),
            );
            let inner = labels
                .iter()
                .filter(|label| (3..11).contains(&label.frame) && !set.ends_with("masked") || label.frame == 6);
            let errors = inner.flat_map(|label| {
                [label.direction(), heard_in_foa(&audio, label.frame)]
                    .map(|way| seen[label.frame].unwrap().angle_between(way))
            });
            worst_deg.push(errors.fold(0.0, f32::max).to_degrees());
            assert!(seen[0].is_none() && seen.len() == 15);
        }
    }
    println!("{worst_deg:.2?}°");
    assert!(worst_deg.len() == 9 && worst_deg.iter().all(|&error| error < 2.0), "{worst_deg:?}");
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_perspective_view_shows_what_is_labelled_onscreen() {
    let kitchen = kitchen();
    kitchen.text("room.toml", "surfaces.'*' = 0.5\n[geometry]\nshoebox = [8, 6, 3]\n[[boxes]]\ncentre = [4, 4, 1.2]\nsize = [0.2, 1.4, 2.4]\nclass = 'furniture'");
    let event =
        |(start_s, position)| format!("[[events]]\nfolder = 'sounds'\nstart_s = {start_s}\nposition = {position}\n");
    let events: String = [(0, "[6, 2, 1.2]"), (1, "[6, 5, 1.5]"), (2, "[1, 3, 1.5]")].map(event).concat();
    let recipe = format!(
        "duration_s = 3\npreset = 'dcase2025'\nclasses.hum = 8\n{VIDEO}rooms = ['room.toml']\narray.position = [2, 3, 1.5]\n{events}"
    );
    kitchen.generate(&recipe, "data", &Default::default()).unwrap();
    let seen = sightings(&kitchen.path("data/video_dev/dev-train-synth/fold3_room1_mix001.mp4"));
    let labels = kitchen.render(&recipe).labels;
    let onscreen = [5, 15, 25].map(|frame| labels.iter().find(|label| label.frame == frame).unwrap().onscreen);
    assert_eq!([onscreen, [5, 15, 25].map(|frame| seen[frame].is_some())], [[true, false, false]; 2]);
    assert!(seen[5].unwrap().angle_between(labels[0].direction()).to_degrees() < 2.0);
}
