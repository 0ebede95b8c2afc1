"""Scenes that are rendered on demand."""

from __future__ import annotations

import json
import multiprocessing.context
import operator
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from panaural import _native
from panaural._audio import Floats, write_audio
from panaural._calls import FilePath, Progress, Report, warn, watching, write_text
from panaural._errors import malformed
from panaural._recipe import Recipe, as_recipe
from panaural._scratch import Scratch
from panaural._setup import Part

Targets: TypeAlias = Literal["multi-accdoa", "adpit"]
LABEL = np.dtype(
    [(name, np.int32) for name in ("frame", "class", "source")]
    + [(name, np.float32) for name in ("azimuth_deg", "elevation_deg", "distance_m")]
)
BITS = {"int16": 16, "int24": 24, "float32": 32}


@dataclass(frozen=True, eq=False)
class Scene:
    """One soundscape."""

    audio: Floats = field(repr=False)
    """Channels × samples. Several microphones follow each other, in the recipe's order."""
    rate: int
    labels: NDArray[np.void] = field(repr=False)
    """A row for each sound in each frame: frame, class, source, azimuth_deg, elevation_deg and distance_m."""
    classes: list[str]
    record: Report = field(repr=False)
    """Every value that was drawn."""
    stems: list[Floats] = field(repr=False)
    """With `stems = true`: the background and then each event, as the first microphone hears them."""
    parts: dict[str, list[Floats]] = field(repr=False)
    """With `parts = true`: the stems again, under "direct", "early" and "late"."""
    _texts: dict[str, str] = field(repr=False)
    _layout: str | None = field(repr=False)

    @classmethod
    def _of(cls, native: _native.Scene, classes: list[str]) -> Scene:
        texts = {".json": native.record(), ".csv": native.csv()}
        record, labels = json.loads(texts[".json"]), np.array(native.labels(), dtype=LABEL)
        audio = np.concatenate(native.mixes())
        stems, parts = native.stems(), dict(native.parts())
        return cls(audio, record["sample_rate"], labels, classes, record, stems, parts, texts, native.layout())

    def save(self, path: FilePath) -> None:
        """Writes a WAV file, and beside it the labels as .csv and the record as .json."""
        write_audio(path, self.audio, self.rate, bits=BITS[self.record["sample_format"]], layout=self._layout)
        record = _native.record_at(self._texts[".json"], path)
        for ending, text in (self._texts | {".json": record}).items():
            write_text(Path(path).with_suffix(ending), ending, text)


class Dataset:
    """The scenes of a recipe, or of one of its splits, as a sequence. It can be given to PyTorch's DataLoader.

    An item is the audio, as channels × samples, and the targets of each label frame:

    - "multi-accdoa": frames × 3 tracks × 3 axes × classes. Each sound is a unit vector on the first free track of its
      class. With `distance`, its distance in metres is a fourth axis.
    - "adpit": frames × 6 × 4 × classes, or × 5 with `distance`, as the loss of the DCASE baselines takes them.

    For stereo alone, directions are level and folded to the front, as in its CSV files, and the axes of "adpit" are
    those of the 2025 baseline: activity, x, y and distance, and with `onscreen` that as a fifth.

    With `part`, the audio is the direct, the early or the late sound alone, at its level in the whole. The background
    counts as late.

    The same index gives the same scene until `set_epoch`. `scene` gives its labels as rows, and its record.
    """

    def __init__(
        self,
        recipe: Recipe | FilePath,
        split: str | None = None,
        *,
        targets: Targets = "multi-accdoa",
        distance: bool = False,
        onscreen: bool = False,
        part: Part | None = None,
        progress: Progress = True,
    ) -> None:
        if targets not in ("multi-accdoa", "adpit"):
            raise malformed(f'targets must be "multi-accdoa" or "adpit", not {targets!r}')
        self._recipe, self._is_adpit = as_recipe(recipe), targets == "adpit"
        self._part, self._epoch = part, multiprocessing.RawValue("I", 0)
        self._opened: tuple[int, _native.Dataset, Scratch] | None = None
        native = self._open(progress)
        warn(native.take_warnings())
        is_of_2025 = self._is_adpit and native.is_stereo
        if onscreen and not is_of_2025:
            raise malformed('onscreen is for targets="adpit" of a recipe with mic="stereo" alone')
        self._has_last_axis = onscreen if is_of_2025 else distance
        splits = np.array(native.splits())
        self.classes: list[str] = native.classes
        """By class number."""
        self.numbers: NDArray[np.intp] = 1 + (
            np.arange(len(splits)) if split is None else np.flatnonzero(splits == split)
        )
        """Each item's number among the recipe's scenes, from 1."""
        if len(self.numbers) == 0:
            raise malformed(f"no scene is in the split {split!r}; they are in {', '.join(np.unique(splits))}")

    def _open(self, progress: Progress = False) -> _native.Dataset:
        # A fork opens its own, since it would share open files, and their places, with its parent.
        if self._opened is None or self._opened[0] != os.getpid():
            is_reopening, rooms = hasattr(self, "classes"), Scratch()
            with watching(progress) as watcher:
                native = _native.Dataset(self._recipe._written(rooms.path, self._part), watcher)
            self._opened = os.getpid(), native, rooms
            if is_reopening:
                self._opened[1].take_warnings()
        return self._opened[1]

    def _render(self, index: SupportsIndex) -> _native.Scene:
        native = self._open()
        scene = native.render(self._epoch.value, self.numbers[operator.index(index)])
        warn(native.take_warnings())
        return scene

    def set_epoch(self, epoch: int) -> None:
        """Draws every scene anew, from the rooms and sounds of its split. Epoch 0 is what `generate` writes.

        A DataLoader's workers follow, also persistent ones.
        """
        if not 0 <= operator.index(epoch) < 1 << 32:
            raise malformed(f"an epoch is a whole number from 0, not {epoch}")
        self._epoch.value = epoch

    def scene(self, index: SupportsIndex) -> Scene:
        return Scene._of(self._render(index), self.classes)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: SupportsIndex) -> tuple[Floats, Floats]:
        scene = self._render(index)
        targets, dropped = scene.targets(self._is_adpit, len(self.classes))
        warn(["a frame has more than three sounds of one class, and its targets hold three"] if dropped else [])
        return np.concatenate(scene.mixes()), targets if self._has_last_axis else targets[:, :, :-1].copy()

    def __iter__(self) -> Iterator[tuple[Floats, Floats]]:
        return (self[index] for index in range(len(self)))

    def __getstate__(self) -> dict[str, Any]:
        # Only a process that is being started can share the epoch's memory.
        is_for_worker = multiprocessing.context.get_spawning_popen() is not None
        return self.__dict__ | {"_opened": None, "_epoch": self._epoch if is_for_worker else self._epoch.value}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if isinstance(state["_epoch"], int):
            self._epoch = multiprocessing.RawValue("I", state["_epoch"])
