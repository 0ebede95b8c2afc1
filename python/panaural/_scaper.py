"""Soundscapes built step by step, in the words of scaper and SpatialScaper."""

import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from panaural import _native
from panaural._calls import FilePath, Progress, warn, watching
from panaural._dataset import Scene
from panaural._errors import malformed
from panaural._recipe import Recipe, with_tables
from panaural._room import Room
from panaural._scratch import Scratch

ANY: object = ("choose", [])
MOST_SCENES = 1_000_000


class Scaper:
    """A soundscape's specification. Each `generate` draws another soundscape from it.

    Any value may be plain, or a tuple: `("const", x)`, `("uniform", a, b)`, `("normal", mean, sd)`,
    `("truncnorm", mean, sd, a, b)`, `("choose", [...])` or `("choose_weighted", [...], weights)`. `("choose", [])` is
    any. Keywords that are not named here are the keys of a recipe, of its events, and of its background.

    Args:
        duration: in seconds.
        room: a `Room`, a room's file, or an item of a recipe's rooms, such as `{"measured": "hall.sofa"}`.
        fg_path, bg_path: folders of events and of backgrounds, with a subfolder for each label.
        ref_db: the background's RMS level in dBFS, to which the events' SNRs refer.
        mic, mic_loc: the microphone, and where it stands; anywhere if left out.
        seed: makes the sequence of soundscapes repeatable. Without it, each Scaper has a sequence of its own.
    """

    def __init__(
        self,
        duration: object,
        room: Room | FilePath | Mapping[str, object],
        fg_path: FilePath | None = None,
        bg_path: FilePath | None = None,
        *,
        ref_db: object = -60,
        mic: object = "foa",
        mic_loc: object = None,
        sr: int = 24_000,
        seed: int | None = None,
        **keys: object,
    ) -> None:
        self.seed = secrets.randbits(52) if seed is None else seed
        self._fg_path, self._bg_path, self._ref_db = fg_path, bg_path, ref_db
        self._keys: dict[str, Any] = {"duration_s": duration, "rooms": [room], "mic": mic, "sample_rate": sr}
        stand = _position(mic_loc)
        if isinstance(stand, Mapping) and "choose" in stand:
            raise malformed('mic_loc cannot be chosen among points; give one, or ("uniform", corner, opposite_corner)')
        self._keys |= {"array": {"position": stand}, **keys}
        self._backgrounds: list[dict[str, object]] = []
        self._events: list[dict[str, object]] = []
        self._generated, self._rooms, self._here = 0, Scratch(), Path.cwd()
        self._opened: tuple[object, _native.Dataset] | None = None

    def __setattr__(self, name: str, value: object) -> None:
        # Users of scaper write `sc.ref_db = -50`.
        if key := {"sr": "sample_rate", "duration": "duration_s"}.get(name):
            self._keys[key] = value
        elif name == "ref_db":
            self._ref_db = value
        elif name != "seed" and not name.startswith("_"):
            raise AttributeError(f"{name} cannot be set; give it when the Scaper is made")
        super().__setattr__(name, value)

    def add_background(
        self, label: object = ANY, source_file: object = ANY, source_time: object = None, **keys: object
    ) -> None:
        """Adds a recording from `bg_path`, looped, from `source_time` or from anywhere in it.

        Without `bg_path` it adds diffuse pink noise, which is also what a soundscape with no background has.
        """
        label, file = with_tables(label), with_tables(source_file)
        if any(isinstance(each, Mapping) for each in (label, file)):
            raise malformed('a background\'s label and file are each one name, or ("choose", []) for any')
        if label is not None and self._bg_path is None:
            raise malformed("a background's label needs the Scaper's bg_path")
        source: dict[str, object] = {} if self._bg_path is None else {"folder": Path(self._bg_path, label or "")}
        if file is not None and self._bg_path is not None:
            file = Path(self._bg_path, str(_within(self._here / self._bg_path, file, label)))
        source = source if file is None else {"file": file}
        self._backgrounds.append({**source, "offset_s": source_time, **keys})

    def add_event(
        self,
        label: object = ANY,
        source_file: object = ANY,
        source_time: object = None,
        event_time: object = None,
        event_duration: object = None,
        snr: object = None,
        pitch_shift: object = None,
        time_stretch: object = None,
        *,
        event_xyz: object = None,
        **keys: object,
    ) -> None:
        """Adds an event from `fg_path`, or with `count=` several.

        Args:
            source_file: a file within `fg_path`, by its path from here or from there.
            source_time, event_time, event_duration: where in the file it starts, when in the soundscape, and its
                greatest length, in seconds. By default all of it sounds, wherever it fits.
            snr: in dB; from 6 to 30 unless told.
            pitch_shift, time_stretch: in semitones, and as a factor on its length.
            event_xyz: a point; or points that it moves through; or `("choose", points)`; or
                `("uniform", corner, opposite_corner)`. By default it stands anywhere, and with `moving=1` it takes any
                path.
        """
        place = _position(event_xyz)
        is_path = isinstance(place, list) and any(isinstance(part, list) for part in place)
        folder, label, file = None if "model" in keys else self._fg_path, with_tables(label), with_tables(source_file)
        if file is not None and folder is not None:
            file, label = _within(self._here / folder, file, label), None
        event = {"folder": folder, "class": label, "file": file, "waypoints" if is_path else "position": place}
        event |= {"offset_s": source_time, "start_s": event_time, "length_s": event_duration, "snr_db": snr}
        self._events.append(event | {"pitch_semitones": pitch_shift, "time_stretch": time_stretch, **keys})

    def recipe(self, scenes: int = 1, **keys: object) -> Recipe:
        """So many soundscapes as a recipe, for `panaural.generate` or a `Dataset`."""
        backgrounds = [{"level_db": self._ref_db, **each} for each in self._backgrounds or [{}]]
        own = {"scenes": scenes, "seed": self.seed, "background": backgrounds, "events": self._events or None}
        recipe = Recipe(**(self._keys | own | keys))
        recipe._path = self._here / "<recipe>"
        return recipe

    def generate(self, dest_path: FilePath | None = None, *, progress: Progress = True) -> Scene:
        """Draws and renders the next soundscape.

        With `dest_path`, a WAV file, it also writes that, its labels as .csv and its record as .json. A room that no
        file holds is saved in `rooms` beside them, since the record refers to it.
        """
        rooms = self._rooms.path if dest_path is None else Path(dest_path).absolute().parent / "rooms"
        written = self.recipe(MOST_SCENES)._written(rooms)
        # A saved room keeps its path when it is edited and saved again.
        key = written, [room._native.text for room in self._keys["rooms"] if isinstance(room, Room)]
        if self._opened is None or self._opened[0] != key:
            with watching(progress) as watcher:
                self._opened = key, _native.Dataset(written, watcher)
        native = self._opened[1]
        scene = Scene._of(native.render(0, self._generated + 1), native.classes)
        warn(native.take_warnings())
        if dest_path is not None:
            scene.save(dest_path)
        self._generated += 1
        return scene

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_opened": None}


def _position(given: Any) -> Any:
    """A distribution between points is one for each coordinate."""
    place = with_tables(given)
    if isinstance(place, Mapping) and "choose" not in place:
        ((name, points),) = place.items()
        return [{name: values} for values in np.array(np.broadcast_arrays(*points, [0, 0, 0])[:-1]).T.tolist()]
    if isinstance(place, list):
        return [part.tolist() if isinstance(part, np.ndarray) else part for part in place]
    return place.tolist() if isinstance(place, np.ndarray) else place


def _within(folder: Path, file: Any, label: object) -> object:
    """Files by their paths from the folder. Their subfolders are their labels, which must agree with one that is given."""
    if isinstance(file, Mapping):
        return {**file, "choose": [_within(folder, each, label) for each in file["choose"]]}
    if isinstance(file, list):
        return [_within(folder, each, label) for each in file]
    path, folder = Path(file).absolute(), folder.absolute()
    path = path.relative_to(folder) if path.is_relative_to(folder) else Path(file)
    labels = label.get("choose") if isinstance(label, Mapping) else [label] if isinstance(label, str) else label
    if isinstance(labels, list) and path.parts[0] not in labels:
        raise malformed(f"{file} does not lie in {' or '.join(str(folder / each) for each in labels)}")
    return path
