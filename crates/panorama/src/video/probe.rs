//! What a video file says of itself.

use std::io::read_to_string;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::VideoError;
use super::process::{Flow, Process, input};
use super::sound::Sound;

/// Two eyes of 8192 × 8192.
pub const MAX_FRAME_PIXELS: u64 = 16384 * 8192;
const RATES_HZ: std::ops::RangeInclusive<f64> = 0.001..=1000.0;
const USUAL_RATE: (u32, u32) = (25, 1);

#[derive(Clone, Debug)]
pub struct Video {
    pub path: PathBuf,
    /// As it is shown, after any rotation that the file asks for.
    pub size: (u32, u32),
    /// Frames in a second, as a fraction. A variable rate is read at its mean.
    pub rate: (u32, u32),
    pub duration_s: Option<f64>,
    pub comment: String,
    pub(super) sound: Option<Sound>,
    pub(super) colours: Colours,
}

/// What a video's values mean, by ffmpeg's names. `None` is not stated.
#[derive(Clone, Debug)]
pub(super) struct Colours {
    /// Whether it is stored as luma and chroma, whose planes can be passed on with their matrix.
    pub is_yuv: bool,
    pub matrix: Option<String>,
    pub primaries: Option<String>,
    pub transfer: Option<String>,
}

impl Video {
    /// Stands for the original of frames that are made anew in RGB, at this rate and with no sound.
    pub fn silent(rate: (u32, u32)) -> Self {
        let colours = Colours { is_yuv: false, matrix: None, primaries: None, transfer: None };
        Self {
            path: PathBuf::new(),
            size: (0, 0),
            rate,
            duration_s: None,
            comment: String::new(),
            sound: None,
            colours,
        }
    }

    pub fn open(path: &Path) -> Result<Self, VideoError> {
        std::fs::File::open(path).map_err(|source| VideoError::Open { path: path.to_owned(), source })?;
        let mut probe = Process::start("ffprobe", Flow::Out, |command| {
            command.args(["-of", "json", "-show_streams", "-show_format"]).args(input(path));
        })?;
        let answer = read_to_string(probe.child.stdout.take().expect("it is piped"));
        probe.finish().map_err(|cause| match cause.contains("moov atom not found") {
            true => VideoError::NoIndex(path.to_owned()),
            false => VideoError::Unreadable { path: path.to_owned(), cause },
        })?;
        let answer = answer.map_err(|source| VideoError::Process { program: "ffprobe", source })?;
        Self::described(path, &serde_json::from_str(&answer).unwrap_or_default())
    }

    fn described(path: &Path, answer: &Value) -> Result<Self, VideoError> {
        let streams = || answer["streams"].as_array().into_iter().flatten();
        let is_film = |stream: &&Value| stream["codec_type"] == "video" && stream["disposition"]["attached_pic"] != 1;
        let stream = streams().find(is_film).unwrap_or(&Value::Null);
        let text = |key: &str| stream[key].as_str().filter(|text| !["unknown", "reserved"].contains(text));

        let [width, height] =
            ["width", "height"].map(|key| stream[key].as_u64().unwrap_or(0).min(u32::MAX.into()) as u32);
        match u64::from(width) * u64::from(height) {
            0 => return Err(VideoError::NoFrames(path.to_owned())),
            1..=MAX_FRAME_PIXELS => {}
            _ => return Err(VideoError::TooLarge { path: path.to_owned(), width, height }),
        }
        let rotation =
            stream["side_data_list"].as_array().into_iter().flatten().find_map(|data| data["rotation"].as_f64());
        let is_on_its_side = rotation.is_some_and(|degrees| (degrees.rem_euclid(180.0) - 90.0).abs() < 1.0);

        let rate = |key| {
            let (frames, seconds) = text(key)?.split_once('/')?;
            Some((frames.parse().ok()?, seconds.parse().ok()?)).filter(|&rate| RATES_HZ.contains(&hertz(rate)))
        };
        let rate = match (rate("r_frame_rate"), rate("avg_frame_rate")) {
            (Some(nominal), Some(mean)) if (hertz(mean) / hertz(nominal) - 1.0).abs() < 0.02 => nominal,
            (nominal, mean) => mean.or(nominal).unwrap_or(USUAL_RATE),
        };
        // Matroska has a stream's length only as a tag, and the file's own is that of its longest stream.
        let lengths = [&stream["duration"], &stream["tags"]["DURATION"], &answer["format"]["duration"]];
        let seconds =
            |text: &str| text.split(':').try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?));
        let tags = &answer["format"]["tags"];
        let sound = streams().find(|stream| stream["codec_type"] == "audio").and_then(|stream| {
            let layout = stream["channel_layout"].as_str().unwrap_or("unknown");
            Some(Sound {
                codec: stream["codec_name"].as_str()?.to_owned(),
                channels: stream["channels"].as_u64().unwrap_or(0) as usize,
                has_speakers: !["unknown", "ambisonic", "channels"].iter().any(|word| layout.contains(word)),
            })
        });
        let [matrix, primaries, transfer] =
            ["color_space", "color_primaries", "color_transfer"].map(|key| text(key).map(str::to_owned));
        let is_yuv = text("pix_fmt").is_some_and(|name| name.starts_with("yuv"));
        Ok(Self {
            path: path.to_owned(),
            size: if is_on_its_side { (height, width) } else { (width, height) },
            rate,
            duration_s: lengths.iter().find_map(|length| seconds(length.as_str()?).filter(|seconds| *seconds > 0.0)),
            comment: tags["comment"].as_str().or(tags["COMMENT"].as_str()).unwrap_or_default().to_owned(),
            sound,
            colours: Colours { is_yuv, matrix, primaries, transfer },
        })
    }

    /// The same video, to be read at another rate.
    pub fn at_rate(self, rate: (u32, u32)) -> Self {
        Self { rate, ..self }
    }

    pub fn rate_hz(&self) -> f64 {
        hertz(self.rate)
    }

    /// How many frames its length promises.
    pub fn frames(&self) -> Option<usize> {
        self.duration_s.map(|seconds| (seconds * self.rate_hz()).round() as usize)
    }
}

fn hertz((frames, seconds): (u32, u32)) -> f64 {
    f64::from(frames) / f64::from(seconds)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn described(stream: Value) -> Result<Video, VideoError> {
        Video::described(Path::new("a.mkv"), &json!({ "streams": [stream], "format": { "duration": "99" } }))
    }

    #[test]
    fn rotation_a_variable_rate_and_a_tagged_length_are_understood() {
        let video = described(json!({
            "codec_type": "video", "width": 64, "height": 32, "side_data_list": [{ "rotation": -90 }],
            "r_frame_rate": "600/1", "avg_frame_rate": "20/1", "tags": { "DURATION": "00:01:01.500" },
        }));
        let video = video.unwrap();
        assert_eq!((video.size, video.rate, video.frames()), ((32, 64), (20, 1), Some(1230)));
    }

    #[test]
    fn absurd_headers_are_refused_or_mended() {
        assert!(matches!(described(json!({ "codec_type": "audio" })), Err(VideoError::NoFrames(_))));
        let huge = json!({ "codec_type": "video", "width": u64::MAX, "height": u64::MAX });
        assert!(matches!(described(huge), Err(VideoError::TooLarge { .. })));
        let timeless = json!({ "codec_type": "video", "width": 4, "height": 4, "r_frame_rate": "0/0" });
        assert_eq!(described(timeless).unwrap().rate, USUAL_RATE);
    }
}
