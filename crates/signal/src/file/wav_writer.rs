//! Writing WAV, which becomes RF64 (EBU Tech 3306) when it passes 4 GB.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use super::layout_chunk::chunk;
use super::{AudioError, AudioProblem, checked_peak, layout_chunk};
use crate::{Audio, ChannelLayout, RATES_HZ, random_bits, vectorised};

pub(super) const TAG_PCM: u16 = 1;
pub(super) const TAG_FLOAT: u16 = 3;
pub(super) const TAG_EXTENSIBLE: u16 = 0xFFFE;
const SURROUND_MASK: u32 = 0x3F;
/// The GUID of an extensible format is its tag followed by these bytes.
const GUID_TAIL: [u8; 14] = [0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xAA, 0, 0x38, 0x9B, 0x71];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SampleFormat {
    #[default]
    Float32,
    Int24,
    /// With triangular dither, so that a fading tail turns into noise and not into distortion. A sample that
    /// is a whole step already is left as it is.
    Int16,
}

impl SampleFormat {
    fn bytes(self) -> usize {
        match self {
            Self::Float32 => 4,
            Self::Int24 => 3,
            Self::Int16 => 2,
        }
    }
}

/// Writes a WAV file piece by piece. Only the channels of 5.1 are assigned to loudspeakers.
pub struct WavWriter {
    path: PathBuf,
    file: BufWriter<File>,
    spec: Spec,
    frames: u64,
}

impl WavWriter {
    pub fn create(
        path: impl AsRef<Path>,
        rate: u32,
        channel_count: usize,
        format: SampleFormat,
    ) -> Result<Self, AudioError> {
        Self::stating(None, path, rate, channel_count, format)
    }

    /// As [`create`](Self::create), for a file that says what its channels are.
    pub fn stating(
        layout: Option<ChannelLayout>,
        path: impl AsRef<Path>,
        rate: u32,
        channel_count: usize,
        format: SampleFormat,
    ) -> Result<Self, AudioError> {
        let (path, spec) = (path.as_ref(), Spec { rate, channel_count, format, layout });
        let file = spec.start(path).map_err(|problem| problem.at(path))?;
        Ok(Self { path: path.to_owned(), file, spec, frames: 0 })
    }

    /// Fails on a sample that is not finite, or that an integer format would clip.
    ///
    /// # Panics
    /// If the piece has another rate or number of channels than the file.
    pub fn write(&mut self, piece: &Audio) -> Result<(), AudioError> {
        assert_eq!((piece.rate(), piece.channel_count()), (self.spec.rate, self.spec.channel_count));
        self.encode(piece).map_err(|problem| problem.at(&self.path))
    }

    /// Fills in the header, without which the file counts as empty.
    pub fn finish(mut self) -> Result<(), AudioError> {
        let mut close = || {
            let data_bytes = self.frames * self.spec.frame_bytes() as u64;
            self.file.write_all(&[0][..data_bytes as usize % 2])?;
            self.file.rewind()?;
            self.file.write_all(&self.spec.header(self.frames))?;
            self.file.flush()
        };
        close().map_err(|error| AudioProblem::Io(error).at(&self.path))
    }

    fn encode(&mut self, piece: &Audio) -> Result<(), AudioProblem> {
        if checked_peak(piece, self.frames)? > 1.0 && self.spec.format != SampleFormat::Float32 {
            return Err(AudioProblem::WouldClip);
        }
        let file = &mut self.file;
        match self.spec.format {
            SampleFormat::Float32 => interleave(piece, file, |sample, _| sample.to_le_bytes())?,
            SampleFormat::Int24 => interleave(piece, file, |sample, _| {
                let [low, middle, high, _] = nearest(f64::from(sample) * 8_388_608.0).min(8_388_607).to_le_bytes();
                [low, middle, high]
            })?,
            SampleFormat::Int16 => {
                let before = (self.frames * self.spec.channel_count as u64) as u32;
                interleave(
                    piece,
                    file,
                    #[inline(always)]
                    |sample, index| dithered(sample, before.wrapping_add(index)).to_le_bytes(),
                )?
            }
        }
        self.frames += piece.frames() as u64;
        Ok(())
    }
}

impl Audio {
    /// The bytes of a WAV file of floats.
    pub fn to_wav(&self) -> Vec<u8> {
        let spec = Spec {
            rate: self.rate(),
            channel_count: self.channel_count(),
            format: SampleFormat::Float32,
            layout: self.layout(),
        };
        let mut bytes = spec.header(self.frames() as u64);
        interleave(self, &mut bytes, |sample, _| sample.to_le_bytes()).expect("memory takes every write");
        bytes
    }

    /// The same in 16 bits, without dither. What passes full scale is clipped.
    pub fn to_wav_16(&self) -> Vec<u8> {
        let spec = Spec {
            rate: self.rate(),
            channel_count: self.channel_count(),
            format: SampleFormat::Int16,
            layout: self.layout(),
        };
        let mut bytes = spec.header(self.frames() as u64);
        let encode = |sample: f32, _| ((sample * 32_768.0).round() as i16).to_le_bytes();
        interleave(self, &mut bytes, encode).expect("memory takes every write");
        bytes
    }
}

/// `encode` gets each sample with its place among those of the piece.
fn interleave<const WIDTH: usize>(
    piece: &Audio,
    file: &mut impl Write,
    encode: impl Fn(f32, u32) -> [u8; WIDTH],
) -> std::io::Result<()> {
    const FRAMES_AT_ONCE: usize = 2048;
    let (mut samples, mut encoded, count) = (Vec::new(), Vec::new(), piece.channel_count());
    for first in (0..piece.frames()).step_by(FRAMES_AT_ONCE) {
        samples.resize(count * FRAMES_AT_ONCE.min(piece.frames() - first), 0.0);
        for (index, channel) in piece.channels().iter().enumerate() {
            samples.chunks_exact_mut(count).zip(&channel[first..]).for_each(|(frame, &sample)| frame[index] = sample);
        }
        encoded.resize(samples.len(), [0; WIDTH]);
        vectorised(
            #[inline(always)]
            || {
                for (index, (bytes, &sample)) in encoded.iter_mut().zip(&samples).enumerate() {
                    *bytes = encode(sample, (first * count + index) as u32);
                }
            },
        );
        file.write_all(encoded.as_flattened())?;
    }
    Ok(())
}

/// The dither goes by the sample's place in the file, and so does not depend on where the pieces are cut.
#[inline(always)]
fn dithered(sample: f32, place: u32) -> i16 {
    /// At 1.5 × 2²³, the last bits of a float count whole steps.
    const ROUNDING: f32 = 12_582_912.0;
    let (steps, random) = (sample * 32_768.0, random_bits(place));
    let triangular = ((random >> 16) as i32 - (random & 0xFFFF) as i32) as f32 / 65_536.0;
    let is_whole = steps + ROUNDING - ROUNDING == steps;
    (if is_whole { steps } else { steps + triangular }.clamp(-32_768.0, 32_767.0) + ROUNDING).to_bits() as i16
}

/// Rounds without the call that `round` needs on older x86: at 1.5 × 2⁵², the last bits of a float count whole steps.
#[inline(always)]
fn nearest(steps: f64) -> i32 {
    (steps + 6_755_399_441_055_744.0).to_bits() as i32
}

#[derive(Clone, Copy)]
struct Spec {
    rate: u32,
    channel_count: usize,
    format: SampleFormat,
    layout: Option<ChannelLayout>,
}

impl Spec {
    fn frame_bytes(self) -> usize {
        self.channel_count * self.format.bytes()
    }

    fn start(self, path: &Path) -> Result<BufWriter<File>, AudioProblem> {
        if !RATES_HZ.contains(&self.rate) {
            return Err(AudioProblem::Rate(self.rate));
        }
        if !(1..=usize::from(u16::MAX)).contains(&self.frame_bytes()) {
            return Err(AudioProblem::ChannelCount(self.channel_count));
        }
        let mut file = BufWriter::with_capacity(1 << 16, File::create(path)?);
        file.write_all(&self.header(0))?;
        Ok(file)
    }

    /// Everything before the first sample. Its length is the same for any number of frames.
    fn header(self, frames: u64) -> Vec<u8> {
        let narrow = |number: u64| u32::try_from(number).unwrap_or(u32::MAX).to_le_bytes();
        let mut description = chunk(b"fmt ", &self.format_fields());
        if self.format == SampleFormat::Float32 {
            description.extend(chunk(b"fact", &narrow(frames)));
        }
        description.extend(self.layout.map_or(Vec::new(), layout_chunk::stating));
        const DS64_BYTES: usize = 28;
        let data_bytes = frames * self.frame_bytes() as u64;
        let riff_bytes = (4 + 8 + DS64_BYTES + description.len() + 8) as u64 + data_bytes.next_multiple_of(2);
        if riff_bytes < u64::from(u32::MAX) {
            let reserved = chunk(b"JUNK", &[0; DS64_BYTES]);
            [b"RIFF", &narrow(riff_bytes)[..], b"WAVE", &reserved, &description, b"data", &narrow(data_bytes)].concat()
        } else {
            let sizes = [riff_bytes, data_bytes, frames, 0].map(u64::to_le_bytes).concat();
            let (sizes, see_sizes) = (chunk(b"ds64", &sizes[..DS64_BYTES]), u32::MAX.to_le_bytes());
            [b"RF64", &see_sizes[..], b"WAVE", &sizes, &description, b"data", &see_sizes].concat()
        }
    }

    fn format_fields(self) -> Vec<u8> {
        let tag = if self.format == SampleFormat::Float32 { TAG_FLOAT } else { TAG_PCM };
        // Before 3.12, Python's `wave` module, which the DCASE baselines read 16 bits with, refuses the extensible form.
        let loudspeakers: u32 = if self.layout == Some(ChannelLayout::Surround) { SURROUND_MASK } else { 0 };
        let is_extensible = self.channel_count > 2 && self.format != SampleFormat::Int16 || loudspeakers != 0;
        let bits = (8 * self.format.bytes() as u16).to_le_bytes();
        let mut fields = Vec::new();
        fields.extend(if is_extensible { TAG_EXTENSIBLE } else { tag }.to_le_bytes());
        fields.extend((self.channel_count as u16).to_le_bytes());
        fields.extend(self.rate.to_le_bytes());
        fields.extend(self.rate.saturating_mul(self.frame_bytes() as u32).to_le_bytes());
        fields.extend((self.frame_bytes() as u16).to_le_bytes());
        fields.extend(bits);
        if is_extensible {
            fields.extend(
                [&22u16.to_le_bytes()[..], &bits, &loudspeakers.to_le_bytes(), &tag.to_le_bytes(), &GUID_TAIL].concat(),
            );
        } else if tag == TAG_FLOAT {
            fields.extend(0u16.to_le_bytes());
        }
        fields
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::AudioReader;

    /// Other systems would fill the 5 GB hole with real zeros.
    #[cfg(target_os = "linux")]
    #[test]
    fn a_file_past_four_gigabytes_is_rf64() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("long.wav");
        let mut writer = WavWriter::create(&path, 48_000, 64, SampleFormat::Float32).unwrap();
        writer.frames = 20_000_000;
        writer.file.seek_relative(20_000_000 * 256).unwrap();
        writer.write(&Audio::silence(48_000, 64, 5)).unwrap();
        writer.finish().unwrap();

        let mut start = [0; 16];
        std::io::Read::read_exact(&mut File::open(&path).unwrap(), &mut start).unwrap();
        assert_eq!(&start, b"RF64\xff\xff\xff\xffWAVEds64");
        assert_eq!(AudioReader::open(&path).unwrap().frames(), Some(20_000_005));
    }
}
