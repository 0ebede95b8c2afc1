//! Reading every format but WAV, through Symphonia.

use std::fs::File;
use std::io::ErrorKind;

use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;

use super::{AudioProblem, Header};

/// Encoders pad and trim by up to two packets, so a stated length is only this exact.
const LENGTH_SLACK_FRAMES: u64 = 4096;

/// A decoded packet: its rate and its channels.
type Packet = (u32, Vec<Vec<f32>>);

pub(super) struct CompressedReader {
    container: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track_id: u32,
    /// An MP3 file without a length tag has its length guessed from its first packets.
    length_is_stated: bool,
    /// Decoded ahead, since some containers leave the rate and the channels to the codec.
    first: Option<Packet>,
}

impl CompressedReader {
    pub fn open(file: File) -> Result<(Header, Self), AudioProblem> {
        let stream = MediaSourceStream::new(Box::new(file), Default::default());
        let container = symphonia::default::get_probe()
            .probe(&Hint::new(), stream, Default::default(), Default::default())
            .map_err(|error| match error {
                Error::Unsupported(why) if why.contains("probe") => AudioProblem::NotAudio,
                // The format is known, but a part of it is missing, as in an M4A file that is cut off.
                Error::Unsupported(why) => AudioProblem::Damaged(why.into()),
                other => other.into(),
            })?;
        let track = container.default_track(TrackType::Audio).ok_or(AudioProblem::NotAudio)?;
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or(AudioProblem::NotAudio)?;
        let decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &AudioDecoderOptions::default())?;
        let (track_id, frames) = (track.id, track.num_frames);
        let length_is_stated = codec.codec != CODEC_ID_MP3 || track.delay.is_some();

        let mut reader = Self { container, decoder, track_id, length_is_stated, first: None };
        let (rate, channels) =
            reader.decode_packet()?.ok_or_else(|| AudioProblem::Damaged("it has no sound".into()))?;
        let header = Header { rate, channel_count: channels.len(), frames };
        reader.first = Some((rate, channels));
        Ok((header, reader))
    }

    pub fn next_piece(&mut self, header: Header, frames_read: u64) -> Result<Option<Vec<Vec<f32>>>, AudioProblem> {
        let packet = if self.first.is_some() { self.first.take() } else { self.decode_packet()? };
        match (packet, header.frames) {
            (Some((rate, channels)), _) if (rate, channels.len()) == (header.rate, header.channel_count) => {
                Ok(Some(channels))
            }
            (Some(_), _) => Err(AudioProblem::Unsupported("a stream that changes its rate or channels".into())),
            (None, Some(promised)) if self.length_is_stated && frames_read + LENGTH_SLACK_FRAMES < promised => {
                Err(header.cut_off(frames_read, promised))
            }
            (None, _) => Ok(None),
        }
    }

    fn decode_packet(&mut self) -> Result<Option<Packet>, Error> {
        loop {
            let packet = match self.container.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track_id => packet,
                Ok(Some(_)) => continue,
                Ok(None) => return Ok(None),
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => return Ok(None),
                Err(error) => return Err(error),
            };
            let decoded = self.decoder.decode(&packet)?;
            if decoded.frames() > 0 && decoded.num_planes() > 0 {
                let mut channels = Vec::new();
                decoded.copy_to_vecs_planar(&mut channels);
                return Ok(Some((decoded.spec().rate(), channels)));
            }
        }
    }
}

impl From<Error> for AudioProblem {
    fn from(error: Error) -> Self {
        match error {
            Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => Self::Damaged("it is cut off".into()),
            Error::IoError(error) => Self::Io(error),
            Error::Unsupported(what) => Self::Unsupported(format!("this encoding ({what})")),
            Error::ResetRequired => Self::Unsupported("a chain of several streams".into()),
            other => Self::Damaged(other.to_string()),
        }
    }
}
