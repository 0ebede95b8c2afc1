"""The keywords that say who plays and who listens."""

import os
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from panaural._calls import FilePath, point
from panaural._errors import malformed

Part: TypeAlias = Literal["direct", "early", "late"]


class Setup(TypedDict, total=False):
    """See `Room.rir`."""

    mic: FilePath | ArrayLike
    hrtf: FilePath
    stereo: bool | ArrayLike
    yaw_deg: float
    pitch_deg: float
    directivity: FilePath
    source_yaw_deg: float
    source_pitch_deg: float
    seed: int
    rays: int
    image_order: int
    waves_hz: float | Literal["auto"] | None
    part: Part | None


USUAL: Mapping[str, Any] = dict.fromkeys(Setup.__annotations__) | {
    "stereo": False,
    "yaw_deg": 0,
    "pitch_deg": 0,
    "directivity": "omni",
    "source_pitch_deg": 0,
    "seed": 0,
    "image_order": 3,
}


def settings(source: ArrayLike | None, listener: ArrayLike | None, rate: int, setup: Setup) -> dict[str, Any]:
    if unknown := setup.keys() - USUAL.keys():
        raise TypeError(f"there is no keyword {min(unknown)!r}; the others are {', '.join(USUAL)}")
    given = {**USUAL, **setup, "rate": rate}
    for name, place in [("source", source), ("listener", listener)]:
        given[name] = None if place is None else point(place, name)
    if given["waves_hz"] is not None:
        given["waves_hz"] = str(given["waves_hz"])
    if not isinstance(given["mic"], str | os.PathLike | None):
        given["mic"] = [point(capsule, "each capsule") for capsule in np.atleast_2d(given["mic"])]
    if not isinstance(given["stereo"], bool):
        if np.shape(given["stereo"]) != (2, 3):
            raise malformed("stereo must be True, or the points of the left and the right loudspeaker")
        given["stereo"] = [point(loudspeaker, "each loudspeaker") for loudspeaker in given["stereo"]]
    return given


def path_rows(path: ArrayLike | None, name: str) -> list[list[float]]:
    """A point stands still."""
    if path is None:
        return []
    rows = np.asarray(path, dtype=float)
    rows = np.array([[0.0, *rows]]) if rows.shape == (3,) else rows
    if rows.ndim != 2 or len(rows) == 0 or not 4 <= rows.shape[1] <= 8:
        raise malformed(
            f"{name} must be a point, or rows of time_s, x, y and z, and then any of yaw_deg, pitch_deg, roll_deg and "
            f"gain_db; it has the shape {rows.shape}"
        )
    return [[float(number) for number in row] for row in rows]
