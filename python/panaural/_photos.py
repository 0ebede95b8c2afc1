"""Depth and rooms from photos."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from panaural import _native
from panaural._audio import Floats
from panaural._calls import FilePath, Progress, warn, watching
from panaural._errors import malformed
from panaural._room import Room
from panaural._scratch import Scratch


def scan(
    top: FilePath | Iterable[FilePath] | None = None,
    bottom: FilePath | None = None,
    *more: FilePath,
    size_m: Sequence[float] | None = None,
    baseline_m: float | None = None,
    height_m: float | None = None,
    camera_height_m: float | None = None,
    depth: FilePath | Floats | None = None,
    output: FilePath | None = None,
    materials: FilePath | None = None,
    completion: FilePath | None = None,
    pretrained: FilePath | None = None,
    force: bool = False,
    progress: Progress = True,
) -> Room:
    """Turns 360° photos, in pairs or single, or a depth panorama, or ordinary photos and a taped size, into a room.

    Args:
        top, bottom: the photos, or one file that holds both. With `depth`, the one photo that goes with it, if any.
            More may follow, one by one or as a list: a pair from each position, with `camera_height_m` a single
            photo from each, or with `size_m` ordinary photos.
        size_m: the taped length, width and height of a box, which is furnished from the photos.
        baseline_m: how far the camera was raised between the photos.
        height_m: the taped height from floor to ceiling, which then sets the scale.
        camera_height_m: the height of the lens above the floor, for a room from single photos.
        depth: distances in metres, as an array of rows × columns or a file.
        output: the room's folder, with pictures by which to check the scan. Without it, `Room.save` writes one later.
        materials: "typical" or "paper", which need no download, or weights. By default they are recognised in the
            photo, with a model of 88 MB that is downloaded once, or read from the folder `pretrained`.
        completion: what finds the furniture: "network", "rules", or weights.
        force: replaces a room that is at `output`.
    """
    scratch = Scratch()
    destination = scratch.path / "scan.room" if output is None else Path(output).absolute()
    if isinstance(depth, np.ndarray):
        np.save(scratch.path / "depth.npy", depth)
        depth = scratch.path / "depth.npy"
    first = [top] if top is None or isinstance(top, (str, os.PathLike)) else list(top)
    photos = [photo for photo in (*first, bottom, *more) if photo is not None]
    if size_m is not None and len(size_m) != 3:
        raise malformed("size_m is the length, the width and the height, in metres")
    asked = {"photos": photos, "size_m": size_m, "depth": depth, "baseline_m": baseline_m, "height_m": height_m}
    asked |= {"camera_height_m": camera_height_m, "pretrained": pretrained}
    asked |= {"materials": materials, "completion": completion, "output": destination, "force": force}
    with watching(progress) as watcher:
        warn(_native.scan(asked, watcher))
    return Room(_native.Room.open(destination), scratch if output is None else None, is_saved=True)


def depth(
    first: FilePath, second: FilePath | None = None, *, baseline_m: float, progress: Progress = True
) -> tuple[Floats, Floats]:
    """The distance in metres at each pixel of the first of two 360° photos, and the confidence in it, from 0 to 1."""
    with watching(progress) as watcher:
        distances, confidence = _native.depth(first, second, baseline_m, watcher)
    return distances, confidence
