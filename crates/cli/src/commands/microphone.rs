//! The options that choose a microphone, shared by the commands that record.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use panaural::spatial::ambisonics::{Convention, Format};
use panaural::spatial::{Array, Hrtf, Microphone};

#[derive(clap::Args)]
#[group(id = "microphone")]
pub struct Options {
    /// The microphone: omni, binaural, foa, hoa2 to hoa7, tetra, em32, or a TOML file of capsules
    #[arg(long, value_name = "NAME|FILE")]
    pub mic: Option<PathBuf>,
    /// Listen with the head of this SOFA file, in place of the built-in KEMAR; it implies --mic binaural
    #[arg(long, value_name = "FILE")]
    pub hrtf: Option<PathBuf>,
    /// Ambisonic channels are FuMa (W, X, Y, Z, ...; up to third order), not AmbiX (ACN/SN3D)
    #[arg(long)]
    pub fuma: bool,
}

impl Options {
    /// The microphone that was asked for, or the one named `default`.
    pub fn microphone(&self, default: &str) -> anyhow::Result<Microphone> {
        let microphone = self.in_ambix(default)?;
        match microphone {
            Microphone::Ambisonic(format) => Ok(Microphone::Ambisonic(Format::new(format.order(), self.convention())?)),
            _ if self.fuma => bail!("--fuma is for ambisonics; choose foa, hoa2 or hoa3, or leave it out"),
            other => Ok(other),
        }
    }

    /// The same without --fuma, for a command where that describes the input.
    pub fn in_ambix(&self, default: &str) -> anyhow::Result<Microphone> {
        let Some(path) = &self.hrtf else { return by_name_or_file(self.mic.as_deref().unwrap_or(default.as_ref())) };
        let is_binaural = self.mic.as_ref().is_none_or(|mic| mic.as_os_str().eq_ignore_ascii_case("binaural"));
        ensure!(is_binaural, "--hrtf is for binaural; choose that, or leave it out");
        Ok(Microphone::Binaural(head(Some(path))?))
    }

    pub fn convention(&self) -> Convention {
        if self.fuma { Convention::FuMa } else { Convention::AmbiX }
    }

    /// The files that the options name, which no output may replace.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        [&self.mic, &self.hrtf].into_iter().filter_map(Option::as_deref).filter(|path| path.is_file())
    }
}

/// The head of a SOFA file, or the built-in one.
pub fn head(sofa: Option<&Path>) -> anyhow::Result<Hrtf> {
    let Some(path) = sofa else { return Ok(Hrtf::kemar()) };
    Hrtf::read_sofa(path).with_context(|| format!("cannot use {} as an HRTF", path.display()))
}

pub fn by_name_or_file(mic: &Path) -> anyhow::Result<Microphone> {
    if let Some(microphone) = mic.to_str().and_then(Microphone::named) {
        return Ok(microphone);
    }
    let shown = mic.display();
    ensure!(mic.exists(), "{shown} is neither a file of capsules nor one of the microphones: {}", Microphone::NAMES);
    let is_sofa = mic.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sofa"));
    ensure!(!is_sofa, "a file of capsules is TOML; for a head, use --hrtf {shown}");
    Ok(Microphone::Array(Array::read(mic).with_context(|| format!("cannot use {shown} as a file of capsules"))?))
}
