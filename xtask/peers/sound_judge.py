"""Judges synthesised clips with classifiers that learn from real ESC-10 clips alone.

It shares no code with the models, and has its own rate, windows, filters and features.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from numpy.typing import NDArray
from scipy.fft import dct, irfft, rfft
from scipy.linalg import sqrtm
from scipy.ndimage import gaussian_filter
from scipy.signal import resample_poly
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

# The WaveNet's rate, so that neither model is judged on its bandwidth.
RATE = 16000
LENGTH = 5 * RATE
WINDOW, HOP, MELS = 512, 200, 48
RANGE_DB = 70
DIMENSIONS = 16

Array = NDArray[Any]


@dataclass
class Clips:
    labels: Array
    features: Array
    spectrograms: Array


def mel_filters() -> Array:
    edges = 700 * np.expm1(np.linspace(np.log1p(40 / 700), np.log1p(7600 / 700), MELS + 2))
    frequencies = np.fft.rfftfreq(WINDOW, 1 / RATE)
    return np.array([np.interp(frequencies, edges[band : band + 3], [0, 1, 0]) for band in range(MELS)])


FILTERS = mel_filters()


def describe(path: str) -> tuple[Array, Array]:
    """A clip's features, which do not depend on its level, and its mel spectrogram in decibels."""
    sound, rate = soundfile.read(path, always_2d=True, dtype="float32")
    sound = resample_poly(sound.mean(axis=1), RATE, rate)[:LENGTH]
    sound = np.pad(sound, (0, LENGTH - len(sound)))
    frames = np.lib.stride_tricks.sliding_window_view(sound, WINDOW)[::HOP]
    power = np.abs(rfft(frames * np.hanning(WINDOW))) ** 2 + 1e-20
    mel = power @ FILTERS.T
    levels = np.maximum(10 * np.log10(mel / mel.max()), -RANGE_DB)
    envelope = 10 * np.log10((10 ** (levels / 10)).sum(axis=1))
    loud = envelope > envelope.max() - 25

    cepstra = dct(levels, norm="ortho")[:, 1:16]
    changes = np.diff(cepstra, axis=0, prepend=cepstra[:1])
    correlation = irfft(np.sqrt(power[loud]))
    periodicity = correlation[:, 12:160].max(axis=1) / correlation[:, 0]
    centred = frames[loud] - frames[loud].mean(axis=1, keepdims=True)
    peakiness = np.log(np.mean(centred**4, axis=1) / (np.mean(centred**2, axis=1) ** 2 + 1e-30) + 1)
    flatness = np.log(power[loud]).mean(axis=1) - np.log(power[loud].mean(axis=1))
    thirds = levels.reshape(len(levels), 3, -1).mean(axis=2)
    modulation = np.abs(rfft(thirds - thirds.mean(axis=0), axis=0)) ** 2
    octaves = np.add.reduceat(modulation, 2 ** np.arange(8), axis=0)
    percentiles = (10, 50, 90)
    features = [
        cepstra[loud].mean(axis=0),
        np.log1p(cepstra[loud].std(axis=0)),
        np.log1p(changes[loud].std(axis=0)),
        np.percentile(envelope - envelope.max(), (5, 25, 50, 75, 95)),
        np.percentile(np.diff(envelope), (1, 25, 75, 99)),
        *(np.percentile(values, percentiles) for values in (periodicity, peakiness, flatness)),
        np.log1p(octaves).ravel(),
        [loud.mean()],
    ]
    return np.concatenate(features), levels.astype(np.float32)


def read(listed: list[dict[str, Any]]) -> Clips:
    features, spectrograms = zip(*(describe(clip["file"]) for clip in listed), strict=True)
    return Clips(np.array([clip["label"] for clip in listed]), np.array(features), np.array(spectrograms))


def classifier(*sets: Clips) -> VotingClassifier:
    linear = make_pipeline(StandardScaler(), LogisticRegression(C=0.3, max_iter=1000))
    both = VotingClassifier([("trees", ExtraTreesClassifier(300, random_state=0)), ("linear", linear)], voting="soft")
    return both.fit(np.concatenate([own.features for own in sets]), np.concatenate([own.labels for own in sets]))


def f_score(judge: VotingClassifier, clips: Clips) -> float:
    return float(f1_score(clips.labels, judge.predict(clips.features), average="macro"))


def frechet(first: Array, second: Array) -> float:
    one, other = np.cov(first.T), np.cov(second.T)
    apart = np.sum((first.mean(axis=0) - second.mean(axis=0)) ** 2)
    return float(apart + np.trace(one + other - 2 * sqrtm(one @ other).real))


def spread(points: Array, labels: Array) -> float:
    """The mean distance between two clips of one class."""
    return float(np.mean([pdist(points[labels == label]).mean() for label in np.unique(labels)]))


def likeness(clips: Array, known: Array) -> Array:
    """For each spectrogram, the highest correlation of its fine structure with any known one's, at any shift."""

    def transformed(spectrograms: Array) -> Array:
        fine = spectrograms - gaussian_filter(spectrograms, (0, 4, 2))
        fine -= fine.mean(axis=1, keepdims=True)
        fine /= np.linalg.norm(fine, axis=(1, 2), keepdims=True) + 1e-9
        return np.ascontiguousarray(rfft(fine, 512, axis=1).transpose(1, 0, 2))

    products = transformed(clips) @ transformed(known).conj().transpose(0, 2, 1)
    return np.asarray(irfft(products, axis=0).max(axis=(0, 2)))


def main() -> None:
    request = json.loads(Path(json.loads(sys.argv[1])).read_text())
    learnt, held_out = read(request["learnt"]), read(request["held_out"])
    # The second judge has heard nothing that the models learnt from.
    judge, stranger = classifier(learnt), classifier(held_out)
    space = make_pipeline(StandardScaler(), PCA(DIMENSIONS, random_state=0)).fit(learnt.features)
    reference = space.transform(held_out.features)

    def report(clips: Clips) -> dict[str, float]:
        points = space.transform(clips.features)
        return {
            "f_score": f_score(judge, clips),
            "stranger_f_score": f_score(stranger, clips),
            "added_f_score": f_score(classifier(learnt, clips), held_out),
            "alone_f_score": f_score(classifier(clips), held_out),
            "frechet": frechet(points, reference),
            "spread": spread(points, clips.labels),
            "likeness": float(likeness(clips.spectrograms, learnt.spectrograms).max()),
        }

    def recognised(clips: Clips) -> float:
        return float(np.mean(judge.predict(clips.features) == clips.labels))

    points = space.transform(learnt.features)
    real = {
        "f_score": f_score(judge, held_out),
        "stranger_f_score": f_score(stranger, learnt),
        "frechet": frechet(points, reference),
        "spread": spread(points, learnt.labels),
        "likeness": float(likeness(held_out.spectrograms, learnt.spectrograms).max()),
    }
    answer = {
        "real": real,
        "copy_likeness": float(likeness(read(request["copies"]).spectrograms, learnt.spectrograms).min()),
        "synthesised": [report(read(listed)) for listed in request["synthesised"]],
        "recognised": [recognised(read(listed)) for listed in request["converted"]],
    }
    print(json.dumps(answer))


if __name__ == "__main__":
    main()
