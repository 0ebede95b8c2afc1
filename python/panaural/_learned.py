"""Learned sound. Each function returns the audio and its rate."""

from panaural import _native
from panaural._audio import Floats, Sound, given_sound
from panaural._calls import FilePath, Progress, watching
from panaural._errors import malformed


def synthesize(
    label: str,
    duration_s: float | None = None,
    *,
    word: str | None = None,
    model: FilePath = "spectral",
    seed: int = 0,
    progress: Progress = True,
) -> tuple[Floats, int]:
    """A new sound of a label, or a scene such as "farm" or "rain+dog". A `word` such as "wan wan" shapes it.

    `model` is "spectral", "wavenet" or a file from `panaural train synthesis`. Another `seed` gives another sound.
    """
    with watching(progress) as watcher:
        return _native.synthesize(label, word, duration_s, (model, seed), watcher)


def convert(
    recording: Sound,
    to: str | None = None,
    *,
    like: Sound | None = None,
    rate: int | None = None,
    exact: bool = False,
    model: FilePath = "spectral",
    seed: int = 0,
    progress: Progress = True,
) -> tuple[Floats, int]:
    """A recording with its own timing, and the sound of a label or scene (`to`) or of an example (`like`).

    `rate` is that of the arrays given. `exact` keeps the recording's pauses as they are.
    """
    if (to is None) == (like is None):
        raise malformed("give to= or like=")
    target = (to or "", None if like is None else given_sound(like, rate))
    with watching(progress) as watcher:
        return _native.convert(given_sound(recording, rate), target, exact, (model, seed), watcher)


def reverberate(
    dry: Sound, rate: int | None = None, *, model: FilePath | None = None, progress: Progress = True
) -> tuple[Floats, int]:
    """A recording through a recurrent network: the built-in one, or a file from `panaural train reverberation`."""
    with watching(progress) as watcher:
        return _native.reverberate(given_sound(dry, rate), model, watcher)
