"""Times the Python package's calls that take or give arrays, on an input of the usual size and of ten times that."""

import json
import time
from collections.abc import Callable

import numpy as np
import panaural

RATE = 48_000
BOX = panaural.Room.shoebox([6, 4, 3], t30_s=0.5)


def noise(channels: int, length_s: float) -> np.ndarray:
    return np.random.default_rng(0).uniform(-0.1, 0.1, (channels, round(RATE * length_s))).astype(np.float32)


def places(count: int) -> np.ndarray:
    return np.random.default_rng(0).uniform(0.5, [5.5, 3.5, 2.5], (count, 3))


def walk(length_s: int) -> list[list[float]]:
    return [[time_s, 1 + 4 * (time_s // 3 % 2), 1, 1.5] for time_s in range(0, length_s + 1, 3)]


def edits(count: int) -> None:
    room = panaural.Room.shoebox([40, 30, 4], "plaster")
    for index in range(count):
        room.add_box([1 + index % 38, 1 + index // 38, 0.4], [0.5, 0.5, 0.8], "plaster")


CALLS: dict[str, Callable[[int], object]] = {
    "`rirs`, 10 listeners": lambda times: BOX.rirs([1, 1, 1], places(10 * times), length_s=0.5),
    "`grid`, 12 points": lambda times: BOX.grid(0.25, counts=(2 * min(times, 5), 6 * (1 + times // 10))),
    "`auralize`, 20 s": lambda times: BOX.auralize(noise(1, 20 * times), rate=RATE),
    "`auralize_paths`, 6 s": lambda times: BOX.auralize_paths([noise(1, 6 * times)], [walk(6 * times)], rate=RATE),
    "`add_box`, 10 times": lambda times: edits(10 * times),
    "`analyze`, 4 channels": lambda times: panaural.analyze(
        noise(4 * times, 3) * np.exp(-4 * np.arange(3 * RATE, dtype=np.float32) / RATE), RATE, layout="channels"
    ),
    "`encode`, 20 s of 4 capsules": lambda times: panaural.encode(noise(4, 20 * times), "tetra", "foa", rate=RATE),
    "`convert`, 5 s": lambda times: panaural.convert(noise(1, 5 * times), "dog", rate=RATE),
    "`reverberate`, 20 s": lambda times: panaural.reverberate(noise(1, 20 * times), rate=RATE),
    "`synthesize`, 3 s": lambda times: panaural.synthesize("rain", 3 * times),
}


def cpu_s(call: Callable[[int], object], times: int) -> float:
    started = time.process_time()
    call(times)
    return time.process_time() - started


if __name__ == "__main__":
    print(json.dumps([[name, [cpu_s(call, 1), cpu_s(call, 10)]] for name, call in CALLS.items()]))
