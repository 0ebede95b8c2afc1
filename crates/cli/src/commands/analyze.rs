use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::ensure;
use panaural::signal::analysis::{Analysis, Measure, Parameters};
use panaural::signal::{Audio, Band, PerBand};
use serde::Serialize;

use crate::terminal::Terminal;

/// Measure the ISO 3382 parameters of an impulse response, by octave
#[derive(clap::Args)]
#[command(after_help = "Example:\n  panaural analyze response.wav")]
pub struct Args {
    /// The response: WAV, AIFF, FLAC or another audio file, with any number of channels
    file: PathBuf,
    /// Analyze only this channel, counted from 1 [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    channel: Option<u16>,
}

struct Row {
    key: &'static str,
    title: &'static str,
    decimals: usize,
    read: fn(Parameters) -> Measure,
}

const ROWS: [Row; 8] = [
    Row { key: "edt_s", title: "EDT (s)", decimals: 2, read: |band| band.edt_s },
    Row { key: "t20_s", title: "T20 (s)", decimals: 2, read: |band| band.t20_s },
    Row { key: "t30_s", title: "T30 (s)", decimals: 2, read: |band| band.t30_s },
    Row { key: "c50_db", title: "C50 (dB)", decimals: 1, read: |band| band.c50_db },
    Row { key: "c80_db", title: "C80 (dB)", decimals: 1, read: |band| band.c80_db },
    Row { key: "d50", title: "D50", decimals: 2, read: |band| band.d50 },
    Row { key: "centre_time_s", title: "centre time (s)", decimals: 3, read: |band| band.centre_time_s },
    Row { key: "decay_range_db", title: "decay range (dB)", decimals: 0, read: |band| band.decay_range_db },
];

#[derive(Serialize)]
struct Report {
    sample_rate: u32,
    duration_s: f64,
    bands_hz: PerBand<u32>,
    channels: Vec<Channel>,
}

#[derive(Serialize)]
struct Channel {
    channel: usize,
    onset_s: Option<f64>,
    #[serde(flatten)]
    values: BTreeMap<&'static str, PerBand<Option<f64>>>,
    /// For each parameter that lacks a value in some band.
    reasons: BTreeMap<&'static str, PerBand<Option<String>>>,
}

pub fn run(args: Args, terminal: &Terminal) -> anyhow::Result<()> {
    let response = Audio::read_response(&args.file)?;
    let count = response.channel_count();
    let chosen = args.channel.map_or(1..=count, |channel| usize::from(channel)..=usize::from(channel));
    ensure!(*chosen.end() <= count, "there is no channel {}: {} has {count}", chosen.end(), args.file.display());
    let channels = chosen.map(|channel| {
        terminal.progress("analyzing", (channel - 1) as f32 / count as f32);
        analyze_channel(&response, channel)
    });
    let report = Report {
        sample_rate: response.rate(),
        duration_s: response.duration_s(),
        bands_hz: PerBand::from_fn(Band::nominal_hz),
        channels: channels.collect(),
    };
    terminal.result(&report, || report.channels.iter().map(table).collect::<Vec<_>>().join("\n"))
}

fn analyze_channel(response: &Audio, channel: usize) -> Channel {
    let analysis = Analysis::new(response.channel(channel - 1), response.rate());
    let parameters = PerBand::from_fn(|band| analysis.band(band));
    let measures = ROWS.map(|row| (row.key, parameters.map(row.read)));
    let reasons = measures.iter().filter(|(_, bands)| bands.0.iter().any(Result::is_err));
    Channel {
        channel,
        onset_s: analysis.onset().map(|frame| frame as f64 / f64::from(response.rate())),
        values: measures.iter().map(|(key, bands)| (*key, bands.map(Result::ok))).collect(),
        reasons: reasons.map(|(key, bands)| (*key, bands.map(|band| band.err().map(|why| why.to_string())))).collect(),
    }
}

/// A missing value is shown as the number of a note under the table.
fn table(channel: &Channel) -> String {
    let onset = channel.onset_s.map_or(String::new(), |onset_s| format!(", onset at {:.1} ms", 1e3 * onset_s));
    let mut text = format!("channel {}{onset}\n{:<16}", channel.channel, "band (Hz)");
    text.extend(Band::ALL.map(|band| format!("{:>7}", band.nominal_hz())));
    let mut notes: Vec<&String> = Vec::new();
    for row in ROWS {
        let _ = write!(text, "\n{:<16}", row.title);
        for band in Band::ALL {
            if let Some(value) = channel.values[row.key][band] {
                let _ = write!(text, "{value:>7.*}", row.decimals);
            } else if let Some(reason) = &channel.reasons[row.key][band] {
                let earlier = notes.iter().take_while(|note| **note != reason).count();
                if earlier == notes.len() {
                    notes.push(reason);
                }
                let _ = write!(text, "{:>7}", format!("[{}]", earlier + 1));
            }
        }
    }
    text.extend(notes.iter().enumerate().map(|(index, note)| format!("\n[{}] {note}", index + 1)));
    text + "\n"
}
