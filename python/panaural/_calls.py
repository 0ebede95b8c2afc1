"""What all calls into Rust share: paths, progress, warnings and reports."""

import json
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from panaural import _native
from panaural._ending import tidying_before_an_end
from panaural._errors import malformed

FilePath: TypeAlias = str | os.PathLike[str]
Watcher: TypeAlias = Callable[[str, float], None]
Progress: TypeAlias = bool | Watcher
"""True shows a bar once the work has taken a second. A function is given the stage, and the share that is done."""
Report: TypeAlias = dict[str, Any]
"""With the keys that the command prints with --json."""


class PanauralWarning(UserWarning):
    """Something was guessed or left out."""


def warn(messages: Iterable[str]) -> None:
    # Each is charged to the first caller outside the package.
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(_native.with_keywords(message), PanauralWarning, stacklevel=level)


def report_of(text: str) -> Report:
    report: Report = json.loads(text)
    if "warnings" in report:
        report["warnings"] = [_native.with_keywords(message) for message in report["warnings"]]
        warn(report["warnings"])
    return report


@contextmanager
def watching(progress: Progress) -> Iterator[Watcher | None]:
    """Surrounds every call that may take long."""
    with tidying_before_an_end(), _watcher(progress) as watcher:
        yield watcher


@contextmanager
def _watcher(progress: Progress) -> Iterator[Watcher | None]:
    if progress is not True:
        yield progress or None
        return
    # Most calls are over before the first report, and so make no bar.
    bars: list[Any] = []

    def show(stage: str, done: float) -> None:
        if not bars:
            bars.append(tqdm(total=1, delay=1, leave=False, bar_format="{percentage:3.0f} % |{bar:30}| {desc}"))
        bars[0].set_description_str(stage, refresh=False)
        bars[0].update(min(done, 1) - bars[0].n)

    try:
        yield show
    finally:
        for bar in bars:
            bar.close()


def point(given: ArrayLike, name: str) -> list[float]:
    numbers = np.asarray(given, dtype=float)
    if numbers.shape != (3,) or not np.isfinite(numbers).all():
        raise malformed(f"{name} must be three numbers in metres, [x, y, z], and is {given!r}")
    return [float(number) for number in numbers]


def level(given: ArrayLike | None, name: str) -> float | list[float] | None:
    if given is None:
        return None
    numbers = np.asarray(given, dtype=float)
    if numbers.shape not in {(), (7,)} or not np.isfinite(numbers).all():
        raise malformed(f"{name} must be one A-weighted level, or seven for the octaves from 125 Hz to 8 kHz")
    return float(numbers) if numbers.ndim == 0 else [float(number) for number in numbers]


def to_json(value: object) -> str:
    """Arrays become lists and paths text, and keys whose value is None are left out."""

    def plain(item: object) -> object:
        if isinstance(item, Mapping):
            return {str(key): plain(inner) for key, inner in item.items() if inner is not None}
        if isinstance(item, np.ndarray | np.generic):
            return item.tolist()
        if isinstance(item, list | tuple | range):
            return [plain(inner) for inner in item]
        return os.fspath(item) if isinstance(item, os.PathLike) else item

    return json.dumps(plain(value), allow_nan=False, ensure_ascii=False)


@contextmanager
def replacing(path: FilePath, ending: str) -> Iterator[Path]:
    """A place to write a file, which takes the place of `path` only once it is whole."""
    path = Path(path)
    if path.suffix.lower() != ending:
        raise malformed(f"give {path} the ending {ending}")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tidying_before_an_end(), TemporaryDirectory(prefix=".panaural-", dir=path.parent) as folder:
        draft = Path(folder, f"draft{ending}")
        yield draft
        draft.replace(path)


def write_text(path: FilePath, ending: str, text: str) -> None:
    with replacing(path, ending) as draft:
        draft.write_bytes(text.encode())
