"""Times one impulse response in pyroomacoustics: building the room and simulating it, without Python's start."""

import json
import sys
import time
from typing import Any

import numpy as np
import pyroomacoustics as pra

RATE = 48_000
# Walls take their coefficients as they are, so the rate has to give as many bands.
RATE_OF_SEVEN_BANDS = 16_000
BANDS_HZ = [125, 250, 500, 1000, 2000, 4000, 8000]
RAYS = 10_000

Request = dict[str, Any]


def by_band(values: list[float]) -> dict[str, list[float] | list[int]]:
    return {"coeffs": values, "center_freqs": BANDS_HZ}


def material(request: Request) -> pra.Material:
    return pra.Material(by_band(request["absorption"]), by_band(request["scattering"]))


def box(request: Request) -> pra.Room:
    """Image sources up to the order that the peer itself picks for the decay."""
    absorption, order = pra.inverse_sabine(request["t30_s"], request["size"])
    walls = pra.Material(by_band([absorption] * len(BANDS_HZ)))
    return pra.ShoeBox(request["size"], fs=RATE, materials=walls, max_order=order, air_absorption=True)


def plan(request: Request) -> pra.Room:
    corners = np.array(request["corners"]).T
    room = pra.Room.from_corners(
        corners, fs=RATE, materials=material(request), max_order=3, ray_tracing=True, air_absorption=True
    )
    room.extrude(request["height"], materials=material(request))
    room.set_ray_tracing(n_rays=RAYS)
    return room


def mesh(request: Request) -> pra.Room:
    """An OBJ file of triangles whose normals point into the room."""
    vertices: list[list[float]] = []
    walls = []
    with open(request["obj"], encoding="utf-8") as lines:
        for key, *values in (line.split() for line in lines if line.strip()):
            if key == "v":
                vertices.append([float(value) for value in values])
            elif key == "usemtl":
                surface = request["materials"][values[0]]
            elif key == "f":
                corners = np.array([vertices[int(value.split("/")[0]) - 1] for value in reversed(values)])
                walls.append(pra.wall_factory(corners.T, surface["absorption"], surface["scattering"]))
    room = pra.Room(walls, fs=RATE_OF_SEVEN_BANDS, max_order=1, ray_tracing=True, air_absorption=True)
    room.set_ray_tracing(n_rays=RAYS)
    return room


def cpu_s(request: Request) -> float:
    start = time.process_time()
    room = {"box": box, "plan": plan, "mesh": mesh}[request["kind"]](request)
    room.add_source(request["source"])
    room.add_microphone(request["listener"])
    room.compute_rir()
    return time.process_time() - start


if __name__ == "__main__":
    asked = json.loads(sys.argv[1])
    print(json.dumps(min(cpu_s(asked) for _ in range(asked["runs"]))))
