//! A simulated response as a picture: its frequency response and its echogram.

use panaural_acoustics::Mode;
use panaural_acoustics::response::Response;
use panaural_plot::{Axis, COLOURS, Chart, Series, sheet};
use panaural_signal::Passband;
use panaural_signal::fourier::Fourier;

const LOWEST_HZ: f64 = 20.0;
/// The bass is drawn at least this far, and half as far again as the waves reach.
const BASS_HZ: f64 = 300.0;
const EARLY_S: f64 = 0.1;
/// Of the whole echogram.
const STEPS: usize = 200;
const SHOWN_DB: f64 = 70.0;

/// SVG, of the first channel. Levels are against the source's at 1 m in a free field. The modes are marked on the bass.
pub fn svg(response: &Response, modes: &[Mode]) -> String {
    let (samples, rate) = (response.audio.channel(0), f64::from(response.audio.rate()));
    let mut fourier = Fourier::spanning(response.audio.duration_s().max(2.0), response.audio.rate());
    let bin_hz = rate / fourier.size() as f64;
    let powers: Vec<f64> = fourier.forward(0, samples).iter().map(|bin| bin.norm_sqr().into()).collect();
    let level_db = |[low_hz, high_hz]: [f64; 2]| {
        let bins = powers.get((low_hz / bin_hz).round() as usize..=(high_hz / bin_hz).round() as usize)?;
        crate::mean(bins.iter().copied().map(Some)).and_then(decibels)
    };

    let waves_hz = response.report.waves_hz.map_or(0.0, f64::from);
    let curve = |name: &str, colour: &str, [from_hz, to_hz]: [f64; 2]| {
        let halves = ((2.0 * from_hz) as u32..=(2.0 * to_hz) as u32).map(|half| f64::from(half) / 2.0);
        Series { points: halves.map(|hz| (hz, level_db([hz; 2]))).collect(), ..Series::over_names(name, colour, []) }
    };
    let top_hz = BASS_HZ.max(1.5 * waves_hz);
    let marks = modes.iter().map(|mode| f64::from(mode.frequency_hz)).filter(|hz| (LOWEST_HZ..top_hz).contains(hz));
    let marks = marks.map(|hz| (hz, level_db([hz; 2]))).collect();
    let bass = [
        curve("waves", COLOURS[0], [LOWEST_HZ, waves_hz]),
        curve("rays, whose peaks and dips are chance", COLOURS[5], [LOWEST_HZ.max(waves_hz), top_hz]),
        Series { points: marks, is_unjoined: true, ..Series::over_names("modes", COLOURS[1], []) },
    ];

    let edges = |third: Passband| [-0.5, 0.5].map(|side| third.centre_hz * (side * third.octaves).exp2());
    let (names, levels): (Vec<String>, Vec<Option<f64>>) =
        Passband::thirds().map(|third| (crate::short_hz(third.nominal_hz), level_db(edges(third)))).unzip();

    let echogram = |title: &str, samples: &[f32], step: usize| {
        let energies =
            samples.chunks(step).map(|chunk| chunk.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>());
        let floor = energies.clone().fold(0.0, f64::max) * 10f64.powf(-SHOWN_DB / 10.0);
        let points = energies.enumerate().map(|(index, energy)| {
            (1000.0 * (index * step) as f64 / rate, decibels(energy).filter(|_| energy > floor))
        });
        let series = Series { points: points.collect(), ..Series::over_names("", COLOURS[0], []) };
        chart(
            &format!("{title} (dB in {:.0} ms)", 1000.0 * step as f64 / rate),
            "time after emission (ms)",
            Axis::Numbers,
            vec![series],
        )
    };
    let millisecond = (rate / 1000.0) as usize;
    let early = ((EARLY_S + f64::from(response.report.distance_m / panaural_spatial::SPEED_OF_SOUND)) * rate) as usize;
    let charts = [
        chart(
            "Bass (dB)",
            "frequency (Hz)",
            Axis::Numbers,
            bass.into_iter().filter(|series| !series.points.is_empty()).collect(),
        ),
        chart(
            "Frequency response (dB)",
            "third octave (Hz)",
            Axis::Names(names),
            vec![Series::over_names("", COLOURS[0], levels)],
        ),
        echogram("Early echogram", &samples[..early.min(samples.len())], millisecond),
        echogram("Echogram", samples, (samples.len() / STEPS).max(1).next_multiple_of(millisecond)),
    ];
    sheet("A simulated response", &charts)
}

fn chart(title: &str, x_label: &str, x: Axis, series: Vec<Series>) -> Chart {
    Chart { title: title.to_owned(), x_label: x_label.to_owned(), x, y_holds: None, series }
}

fn decibels(energy: f64) -> Option<f64> {
    (energy > 0.0).then(|| 10.0 * energy.log10())
}
