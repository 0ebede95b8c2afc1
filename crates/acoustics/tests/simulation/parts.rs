//! The direct, the early and the late part.

use panaural_acoustics::motion::{self, Cast, Curve, Performer, Track};
use panaural_acoustics::response::{Request, respond, respond_to_each};
use panaural_signal::{Audio, AudioError, Downmix, Sound};
use panaural_spatial::Part;

use super::*;

const TONES_HZ: [f64; 3] = [310.0, 1270.0, 3900.0];

fn assert_sum(of: impl Fn(Option<Part>) -> Audio) {
    let (whole, parts) = (of(None), Part::ALL.map(|part| of(Some(part))));
    assert!(parts.iter().all(|part| part.frames() == whole.frames() && part.energy() > 0.01 * whole.energy()));
    for (channel, frame) in
        (0..whole.channel_count()).flat_map(|channel| (0..whole.frames()).map(move |frame| (channel, frame)))
    {
        let sum: f32 = parts.iter().map(|part| part.channel(channel)[frame]).sum();
        assert!((sum - whole.channel(channel)[frame]).abs() < 1e-5, "at {frame}");
    }
}

fn chord(time_s: f64) -> f32 {
    TONES_HZ.iter().map(|hz| 0.2 * (std::f64::consts::TAU * hz * time_s).sin()).sum::<f64>() as f32
}

/// A second of the chord, from a source that goes straight from one point to another meanwhile.
fn passing(room: &Room, path: [Vec3; 2], request: &Request) -> Audio {
    let track = Track { position: Curve::new(vec![(0.0, path[0]), (1.0, path[1])]), ..Track::default() };
    let cast = Cast { sources: vec![Performer { dry: "chord".into(), start_s: 0.0, track }], ..Cast::default() };
    let (engine, dry) =
        (request.engine(room).unwrap(), (0..RATE).map(|frame| chord(f64::from(frame) / f64::from(RATE))));
    let recording = Downmix::of(Sound::Memory(Audio::mono(RATE, dry.collect()).into())).unwrap();
    let mut heard = Audio::silence(RATE, request.microphone.channel_count(), 0);
    let mut take = |piece: Audio, _| {
        heard.append(&piece);
        Ok::<_, AudioError>(())
    };
    motion::play(&engine, &cast.placed(request, engine.air()).unwrap(), &[recording], request, &mut take).unwrap();
    heard
}

#[test]
fn the_parts_sum_to_the_whole_standing_and_moving() {
    let (room, microphone) = (shoebox(BOX, 0.2, 0.3), Microphone::named("binaural").unwrap());
    let request = |part| Request {
        source: Some(HERE),
        listener: Some(THERE),
        microphone: microphone.clone(),
        part,
        ..Request::default()
    };
    assert_sum(|part| respond(&room, &request(part), &|_, _| {}).unwrap().audio);
    assert_sum(|part| passing(&room, [HERE, HERE + Vec3::X], &request(part)));
}

#[test]
fn the_direct_part_of_a_moving_source_is_the_analytic_one() {
    let room = shoebox(Vec3::new(14.0, 6.0, 3.0), 0.3, 0.3);
    let (listener, speed_of_sound) = (Vec3::new(7.0, 2.0, 1.5), f64::from(room.air.speed_of_sound()));
    for speed_m_s in [1.4, 8.0] {
        let path = [-0.5, 0.5].map(|side| listener + Vec3::new(side * speed_m_s, 1.2, 0.1));
        let heard =
            passing(&room, path, &Request { listener: Some(listener), part: Some(Part::Direct), ..Request::default() });
        let distance_m = |time_s: f64| f64::from(path[0].lerp(path[1], time_s as f32).distance(listener));
        let analytic = |frame: u32| {
            let time_s = f64::from(frame) / f64::from(RATE);
            let emitted_s = (0..8).fold(time_s, |emitted_s, _| time_s - distance_m(emitted_s) / speed_of_sound);
            (f64::from(heard.channel(0)[frame as usize]), f64::from(chord(emitted_s)) / distance_m(emitted_s))
        };
        let pairs: Vec<(f64, f64)> = (RATE / 10..RATE).map(analytic).collect();
        let sum = |of: &dyn Fn(f64, f64) -> f64| pairs.iter().map(|&(own, exact)| of(own, exact)).sum::<f64>();
        let scale = sum(&|own, exact| own * exact) / sum(&|_, exact| exact * exact);
        let ratio_db = 10.0
            * (sum(&|_, exact| (scale * exact).powi(2)) / sum(&|own, exact| (own - scale * exact).powi(2))).log10();
        println!("{ratio_db:.1} dB SI-SDR at {speed_m_s} m/s");
        assert!(ratio_db > 40.0 && (scale - 1.0).abs() < 0.01, "{ratio_db} dB at {speed_m_s} m/s, scaled by {scale}");
    }
}

#[test]
fn many_responses_are_those_of_one_at_a_time() {
    let (room, request) = (shoebox(BOX, 0.3, 0.3), Request::default());
    let pairs = [[HERE, THERE], [THERE, HERE], [HERE, THERE - Vec3::X]];
    let (all, _) = respond_to_each(&request.engine(&room).unwrap(), &request, &pairs, Some(5000), &|_| Ok(())).unwrap();
    for ([source, listener], response) in pairs.into_iter().zip(all) {
        let alone =
            respond(&room, &Request { source: Some(source), listener: Some(listener), ..request.clone() }, &|_, _| {});
        assert!(response.channel(0).iter().zip(alone.unwrap().audio.channel(0)).all(|(a, b)| (a - b).abs() < 1e-5));
        assert_eq!(response.frames(), 5000);
    }
}
