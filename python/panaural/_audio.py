"""Audio files and arrays."""

import os
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from panaural import _native
from panaural._calls import FilePath, Progress, to_json, watching
from panaural._ending import tidying_before_an_end
from panaural._errors import malformed

Floats: TypeAlias = NDArray[np.float32]
Sound: TypeAlias = FilePath | ArrayLike
"""A file, or samples, or channels × samples."""


def given_sound(sound: Sound, rate: int | None) -> FilePath | tuple[Floats, int]:
    if isinstance(sound, str | os.PathLike):
        return sound
    if rate is None:
        raise malformed("an array needs its sample rate; give rate=")
    samples = np.atleast_2d(sound)
    if samples.ndim != 2 or samples.size == 0:
        raise malformed(f"audio is samples, or channels × samples, and this has the shape {np.shape(sound)}")
    if len(samples) > samples.shape[1]:
        raise malformed(f"audio is channels × samples, and this has the shape {samples.shape}; transpose it with .T")
    # As scipy.io.wavfile reads them. A list of whole numbers is int64, and is taken as it is.
    if samples.dtype.type in (np.uint8, np.int16, np.int32):
        limits = np.iinfo(samples.dtype)
        half = (limits.max - limits.min + 1) / 2
        samples = (samples - (limits.min + half)) / half
    if not np.isfinite(samples).all():
        raise malformed("the audio has samples that are not finite")
    return samples.astype(np.float32, casting="same_kind"), rate


def read_audio(path: FilePath, rate: int | None = None) -> tuple[Floats, int]:
    """Reads WAV, AIFF, CAF, FLAC, MP3, Ogg Vorbis or M4A, at its own rate or at `rate`, as audio and its rate."""
    return _native.read_audio(path, rate)


def write_audio(path: FilePath, audio: ArrayLike, rate: int, *, bits: int = 32, layout: str | None = None) -> None:
    """Writes a WAV file of floats, or of 16 or 24 `bits`. Integers that would clip are an error.

    Args:
        layout: "ambix", "fuma", "true-stereo" or "channels", for the file to state. `Room.rir` gives AmbiX.
    """
    with tidying_before_an_end():
        _native.write_audio(path, given_sound(audio, rate), bits, layout)


def encode(
    recording: Sound,
    mic: FilePath,
    to: FilePath | None = None,
    *,
    rate: int | None = None,
    hrtf: FilePath | None = None,
    from_fuma: bool = False,
    fuma: bool = False,
    yaw_deg: float = 0,
    max_gain_db: float | None = None,
    progress: Progress = True,
) -> tuple[Floats, int]:
    """Turns a recording by a spherical array into ambisonics, or ambisonics into another format, and returns its rate too.

    Args:
        mic: what made it: "tetra", "em32", a file of capsules, "foa", or "hoa2" to "hoa7".
        to: any microphone of `Room.rir`; by default the highest order of ambisonics that the recording holds.
        rate: that of an array.
        from_fuma, fuma: the recording, or the result, is FuMa and not AmbiX.
        yaw_deg: turns the listener to the left.
        max_gain_db: how much the capsules' noise may grow. More carries the high orders further into the bass.
    """
    asked = {"mic": mic, "to": to, "hrtf": hrtf, "from_fuma": from_fuma, "fuma": fuma}
    with watching(progress) as watcher:
        encoding = to_json(asked | {"yaw_deg": yaw_deg, "max_gain_db": max_gain_db})
        return _native.encode(given_sound(recording, rate), encoding, watcher)
