"""What the scenes of a data set are drawn from."""

from __future__ import annotations

import copy
import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from panaural import _native
from panaural._calls import FilePath, point, to_json, write_text
from panaural._errors import malformed
from panaural._room import Room
from panaural._scratch import Scratch

DISTRIBUTIONS = {"const": 1, "uniform": 2, "normal": 2, "truncnorm": 4, "choose": 1, "choose_weighted": 2}
"""With how many values follow each name."""
Written: TypeAlias = tuple[str, Path, str | None]
"""A recipe's text, its place, and the part of the sound that is wanted."""


class Recipe:
    """A soundscape recipe, from the keys of its TOML file or with `Recipe.load` from that file.

    A distribution may be one of scaper's tuples, such as `("uniform", 6, 30)`, a room may be a `Room`, and a
    microphone the positions of omnidirectional capsules, as capsules × 3. Paths are relative to the folder that is
    current when the recipe is made. `Dataset` and `generate` check it.
    """

    def __init__(self, **keys: object) -> None:
        self._keys: dict[str, Any] = {"format": 1, **with_tables(keys)}
        self._path, self._text = Path.cwd() / "<recipe>", ""

    @classmethod
    def load(cls, path: FilePath) -> Recipe:
        recipe = cls()
        recipe._path, recipe._text = Path(path).absolute(), _native.read_text(path)
        return recipe

    def _written(self, rooms_folder: Path, part: str | None = None) -> Written:
        """Rooms and capsules that no file holds are saved in `rooms_folder`, named by their contents."""
        if self._text:
            return self._text, self._path, part

        def with_files(item: object) -> object:
            if isinstance(item, Mapping):
                return {key: with_files(inner) for key, inner in item.items()}
            if isinstance(item, list):
                return [with_files(inner) for inner in item]
            return _stored(item, rooms_folder) if isinstance(item, Room) else item

        keys = self._keys | {"mic": _mics(self._keys.get("mic"), rooms_folder)}
        return _native.toml_of_json(to_json(with_files(keys))), self._path, part


def as_recipe(recipe: Recipe | FilePath) -> Recipe:
    return recipe if isinstance(recipe, Recipe) else Recipe.load(recipe)


def with_tables(item: Any) -> Any:
    """A copy in which scaper's tuples are the recipe's tables. A choice among nothing is None, which means any."""
    if isinstance(item, Mapping):
        return {key: with_tables(inner) for key, inner in item.items()}
    if not isinstance(item, tuple | list):
        return copy.copy(item)
    if not (isinstance(item, tuple) and item and isinstance(item[0], str) and item[0] in DISTRIBUTIONS):
        return [with_tables(inner) for inner in item]
    name, *values = item
    if len(values) != DISTRIBUTIONS[name]:
        raise malformed(f"{item!r} needs {DISTRIBUTIONS[name]} values after {name!r}")
    if name == "const":
        return with_tables(values[0])
    if name.startswith("choose"):
        return dict(zip(["choose", "weights"], map(list, values), strict=False)) if len(values[0]) else None
    return {name: values}


def _mics(mic: Any, folder: Path) -> object:
    if mic is None or isinstance(mic, str | os.PathLike) or not isinstance(mic, list | np.ndarray) or len(mic) == 0:
        return mic
    if any(isinstance(each, str | os.PathLike) or np.ndim(each) == 2 for each in mic):
        return [_mics(each, folder) for each in mic]
    capsules = [{"position": point(capsule, "each capsule")} for capsule in np.atleast_2d(mic)]
    text = _native.toml_of_json(to_json({"capsules": capsules}))
    path = folder / hashlib.sha256(text.encode()).hexdigest()[:12] / f"array{len(capsules)}.toml"
    write_text(path, ".toml", text)
    return path


def _stored(room: Room, folder: Path) -> Path:
    # The file may have been saved over since this room was read from it.
    text = room._native.text
    if room.path and room.path.exists() and (text is None or text == _native.read_text(room.path)):
        return room.path
    draft = Scratch()
    room._native.save(draft.path / "room", False)
    digest = hashlib.sha256(b"".join(draft.files().values())).hexdigest()
    path = folder / f"{digest[:12]}.room"
    if not path.exists():
        room._native.save(path, True)
    return path
