"""Times one recorded scene in pyroomacoustics and scipy: its responses, its convolutions and its file."""

import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyroomacoustics as pra
import soundfile
from numpy.typing import NDArray
from scipy.signal import fftconvolve, resample_poly

RESPONSES_PER_S = 4
CAPSULES_DEG = [(45, 35), (-45, -35), (135, -35), (-135, 35)]
RADIUS_M = 0.042

Record = dict[str, Any]
Samples = NDArray[np.float64]


def responses(scene: Record, source: Samples) -> list[Samples]:
    """One for each capsule, by image sources up to the order that the peer itself picks for the decay."""
    size = scene["room"]["size_m"]
    absorption, order = pra.inverse_sabine(scene["room"]["t30_s"], size)
    room = pra.ShoeBox(size, fs=scene["sample_rate"], materials=pra.Material(absorption), max_order=order)
    azimuth, elevation = np.radians(CAPSULES_DEG).T
    outward = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
    room.add_microphone_array(np.array(scene["array"]["position"])[:, None] + RADIUS_M * outward)
    room.add_source(source)
    room.compute_rir()
    return [by_source[0] for by_source in room.rir]


def dry(scene: Record, event: Record) -> Samples:
    sound, rate = soundfile.read(Path(scene["folder"]) / event["file"], always_2d=True)
    start = round(event["offset_s"] * rate)
    excerpt = sound[start : start + round(event["length_s"] * rate)].mean(axis=1)
    return np.asarray(resample_poly(excerpt, scene["sample_rate"], rate))


def wet(scene: Record, event: Record) -> Samples:
    """A moving sound is cross-faded from each response to the next."""
    rate, sound, points = scene["sample_rate"], dry(scene, event), np.array(event["track"]["points"])
    count = 1 if len(points) == 1 else max(2, math.ceil(RESPONSES_PER_S * event["length_s"]))
    times = np.linspace(0, event["length_s"], count)
    result = np.zeros((len(CAPSULES_DEG), len(sound) + 2 * rate))
    for index, moment in enumerate(times):
        weights = np.interp(np.arange(len(sound)) / rate, times, np.arange(count) == index)
        span = np.flatnonzero(weights)
        source = np.array([np.interp(moment, points[:, 0], points[:, axis]) for axis in (1, 2, 3)])
        for channel, response in zip(result, responses(scene, source), strict=True):
            piece = fftconvolve(sound[span] * weights[span], response)[: len(channel) - span[0]]
            channel[span[0] : span[0] + len(piece)] += piece
    return result


def cpu_s(scene: Record, output: str) -> float:
    start = time.process_time()
    rate, level = scene["sample_rate"], 10 ** (scene["background"][0]["level_db"] / 20)
    mix = level * np.random.default_rng(0).standard_normal((len(CAPSULES_DEG), round(scene["duration_s"] * rate)))
    for event in scene["events"]:
        first = round(event["start_s"] * rate)
        sound = wet(scene, event)[:, : mix.shape[1] - first]
        mix[:, first : first + sound.shape[1]] += sound * level * 10 ** (event["snr_db"] / 20) / sound.std()
    soundfile.write(output, mix.T / max(1.0, np.abs(mix).max()), rate, subtype="PCM_16")
    return time.process_time() - start


if __name__ == "__main__":
    asked = json.loads(sys.argv[1])
    print(json.dumps(cpu_s(json.loads(Path(asked["record"]).read_text(encoding="utf-8")), asked["output"])))
