"""Times new random boxes with one response each at 16 kHz, in pyroomacoustics or in panaural."""

import json
import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

RATE = 16_000
ARRAY_RADIUS_M = 0.05
MARGIN_M = 0.5

Floats = NDArray[np.float64]
# Takes the size, T30, the source, the array's centre and its capsules from there.
Simulate = Callable[[Floats, float, Floats, Floats, Floats], object]


def peer() -> Simulate:
    import pyroomacoustics as pra

    def simulate(size: Floats, t30_s: float, source: Floats, centre: Floats, capsules: Floats) -> None:
        by_sabine = 0.161 * size.prod() / (2 * size @ np.roll(size, 1)) / t30_s
        walls = pra.Material(min(float(by_sabine), 0.99))
        room = pra.ShoeBox(size, fs=RATE, materials=walls, max_order=3, ray_tracing=True, air_absorption=True)
        room.add_source(source)
        room.add_microphone_array((centre + capsules).T)
        room.compute_rir()

    return simulate


def ours() -> Simulate:
    import panaural

    def simulate(size: Floats, t30_s: float, source: Floats, centre: Floats, capsules: Floats) -> None:
        room = panaural.Room.shoebox(size, t30_s=t30_s)
        room.rir(source, centre, rate=RATE, mic=capsules if len(capsules) > 1 else "omni")

    return simulate


def cpu_s(simulate: Simulate, boxes: int, microphones: int) -> float:
    """The mean. Both programs get the same boxes."""
    random, angles = np.random.default_rng(1000), 2 * np.pi * np.arange(microphones) / microphones
    capsules = ARRAY_RADIUS_M * np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
    started = time.process_time()
    for _ in range(boxes):
        size, t30_s = random.uniform(3, 10, 3), random.uniform(0.2, 0.9)
        source, centre = random.uniform(MARGIN_M, size - MARGIN_M, (2, 3))
        simulate(size, t30_s, source, centre, capsules)
    return (time.process_time() - started) / boxes


if __name__ == "__main__":
    asked = json.loads(sys.argv[1])
    program = peer() if asked["is_peer"] else ours()
    print(json.dumps(min(cpu_s(program, asked["boxes"], asked["microphones"]) for _ in range(asked["runs"]))))
