//! Microphones as data sets name them, and the ways from one to another.

use std::path::Path;

use glam::Quat;
use panaural_signal::Audio;
use panaural_spatial::ambisonics::{Convention, Encoder, Format, decoder};
use panaural_spatial::{Array, FilterMatrix, Hrtf, Microphone};

use crate::error::{impossible, unusable};
use crate::{Result, files};

const STEREO: &str = "stereo";
/// Capsules this close are taken for the same.
const SAME_PLACE_M: f32 = 0.002;

/// One format of a data set's audio.
#[derive(Clone, Debug)]
pub struct Mic {
    name: String,
    /// For stereo, the first-order ambisonics that it is mixed from.
    microphone: Microphone,
}

impl Mic {
    /// A built-in microphone, `stereo`, `fuma`, `mic` for `tetra`, or a file of capsules relative to `folder`.
    pub fn open(name: &str, folder: &Path) -> Result<Self> {
        if let Some(mic) = Self::named(name) {
            return Ok(mic);
        }
        let path = folder.join(name);
        if !path.is_file() {
            let names = Microphone::NAMES;
            return Err(impossible(format!("`{name}` is neither a file of capsules nor one of {names}, fuma, stereo")));
        }
        let array = Array::read(&path).map_err(|error| unusable(&path, error))?;
        Ok(Self { name: name.into(), microphone: Microphone::Array(array) })
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let microphone = match name.as_str() {
            STEREO => Microphone::named("foa"),
            "mic" => Microphone::named("tetra"),
            "fuma" => Format::new(1, Convention::FuMa).ok().map(Microphone::Ambisonic),
            other => Microphone::named(other),
        };
        Some(Self { microphone: microphone?, name })
    }

    /// The microphones of a recipe or a record.
    pub(crate) fn open_all(names: &[String], hrtf: Option<&Path>, folder: &Path) -> Result<Vec<Self>> {
        let open = |name: &String| {
            let mut mic = Self::open(name, folder)?;
            if let (Microphone::Binaural(head), Some(path)) = (&mut mic.microphone, hrtf.map(|path| folder.join(path)))
            {
                *head = Hrtf::read_sofa(&path).map_err(|error| unusable(&path, error))?;
            }
            Ok(mic)
        };
        names.iter().map(open).collect()
    }

    pub(crate) fn is_stereo_name(name: &str) -> bool {
        name.eq_ignore_ascii_case(STEREO)
    }

    /// The folder that holds the audio of the microphone of this name.
    pub fn folder_for(name: &str) -> String {
        match files::stem(Path::new(name)).to_lowercase().as_str() {
            "tetra" => "mic_dev".into(),
            // These would be taken for labels or stems.
            stem if stem.starts_with("metadata") || stem.starts_with("stems") => format!("array_{stem}_dev"),
            stem => format!("{stem}_dev"),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn microphone(&self) -> &Microphone {
        &self.microphone
    }

    pub fn is_stereo(&self) -> bool {
        self.name == STEREO
    }

    /// `None` if its channels are not ambisonics.
    pub(crate) fn ambisonic(&self) -> Option<Format> {
        match self.microphone {
            Microphone::Ambisonic(format) if !self.is_stereo() => Some(format),
            _ => None,
        }
    }

    pub fn channel_count(&self) -> usize {
        if self.is_stereo() { 2 } else { self.microphone.channel_count() }
    }

    /// How far its capsules are from its centre.
    pub(crate) fn reach_m(&self) -> f32 {
        match &self.microphone {
            Microphone::Array(array) => array.reach_m(),
            Microphone::Binaural(_) => 0.1,
            Microphone::Omni | Microphone::Ambisonic(_) => 0.0,
        }
    }

    /// The channels that levels are measured on.
    pub(crate) fn metered<'a>(&self, audio: &'a Audio) -> &'a [Vec<f32>] {
        &audio.channels()[..if self.ambisonic().is_some() { 1 } else { audio.channel_count() }]
    }

    /// From what [`microphone`](Self::microphone) records to this format's channels.
    pub(crate) fn mixed_down(&self, audio: Audio) -> Audio {
        if !self.is_stereo() {
            return audio;
        }
        let side = |sign: f32| audio.channel(0).iter().zip(audio.channel(1)).map(|(w, y)| w + sign * y).collect();
        Audio::new(audio.rate(), vec![side(1.0), side(-1.0)])
    }
}

/// Turns what one microphone recorded into what another would have.
pub(crate) struct Conversion {
    picked: Option<Vec<usize>>,
    stages: Vec<FilterMatrix>,
    /// What has to be mixed down at the end.
    target: Option<Mic>,
}

impl Conversion {
    pub fn new(from: &Mic, to: &Mic, rate: u32) -> Result<Self> {
        let refusal = |why: &dyn std::fmt::Display| {
            impossible(format!("a recording made with `{}` cannot be turned into `{}`: {why}", from.name, to.name))
        };
        let mut conversion = Self { picked: None, stages: Vec::new(), target: Some(to.clone()) };
        let decoded = |format| decoder(format, &to.microphone, Quat::IDENTITY, rate);
        match (&from.microphone, &to.microphone) {
            _ if from.name == to.name => conversion.target = None,
            _ if from.is_stereo() => return Err(refusal(&"it holds too little of the sound field")),
            (Microphone::Ambisonic(have), Microphone::Ambisonic(want)) if want.order() > have.order() => {
                return Err(refusal(&"its order is too low"));
            }
            (Microphone::Ambisonic(have), Microphone::Ambisonic(want)) if have == want => {}
            (&Microphone::Ambisonic(format), _) => conversion.stages.push(decoded(format)),
            (Microphone::Array(have), Microphone::Array(want)) => {
                conversion.picked = Some(capsules_among(want, have).ok_or_else(|| refusal(&"it has other capsules"))?);
            }
            (Microphone::Array(array), wanted) => {
                let order = (array.capsules().len().isqrt() - 1).clamp(1, 4);
                let between = Format::new(order, Convention::AmbiX).map_err(|error| refusal(&error))?;
                let format = if let Microphone::Ambisonic(format) = wanted { *format } else { between };
                let encoder = Encoder::new(array, format, rate, Encoder::DEFAULT_MAX_GAIN_DB);
                conversion.stages.push(encoder.map_err(|error| refusal(&error))?.matrix);
                conversion.stages.extend((!matches!(wanted, Microphone::Ambisonic(_))).then(|| decoded(format)));
            }
            _ => return Err(refusal(&"it holds too little of the sound field")),
        }
        Ok(conversion)
    }

    /// Whether the result's directions hold only at low frequencies.
    pub fn is_coarse(from: &Mic, to: &Mic) -> bool {
        let is_coincident = |mic: &Mic| matches!(mic.microphone, Microphone::Omni | Microphone::Ambisonic(_));
        is_coincident(from) != is_coincident(to) && from.channel_count() < 16 && to.channel_count() > 1
    }

    pub fn apply(&self, audio: &Audio) -> Audio {
        let picked = match &self.picked {
            Some(picked) => {
                Audio::new(audio.rate(), picked.iter().map(|&index| audio.channel(index).to_vec()).collect())
            }
            None => audio.clone(),
        };
        let filtered = self.stages.iter().fold(picked, |audio, stage| stage.apply(&audio));
        match &self.target {
            Some(target) => target.mixed_down(filtered),
            None => filtered,
        }
    }
}

/// Where each of the wanted array's capsules is in the other, if all are there.
fn capsules_among(want: &Array, have: &Array) -> Option<Vec<usize>> {
    let find = |wanted: &panaural_spatial::Capsule| {
        have.capsules().iter().position(|own| {
            let is_aimed_alike = own.omni_share == 1.0 || own.aim.abs_diff_eq(wanted.aim, 0.02);
            own.position.distance(wanted.position) < SAME_PLACE_M
                && own.omni_share == wanted.omni_share
                && is_aimed_alike
        })
    };
    let is_built_alike = want.sphere_radius_m().is_some() == have.sphere_radius_m().is_some();
    want.capsules().iter().map(find).collect::<Option<_>>().filter(|_| is_built_alike)
}
