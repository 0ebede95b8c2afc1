"""Responses and measurements, and a listening test's answers."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from panaural import _native
from panaural._audio import Sound, given_sound
from panaural._calls import FilePath, Progress, Report, point, report_of, watching, write_text
from panaural._errors import malformed
from panaural._room import Room
from panaural._scratch import Scratch

Measurements: TypeAlias = FilePath | Iterable[tuple[Sound, ArrayLike, ArrayLike]]
"""A CSV table of responses or of parameters; or responses, each with its source and its listener."""


class Calibration(NamedTuple):
    room: Room
    report: Report
    """The fitted materials, and under "conditions" the error in JND before and after."""


def analyze(
    response: Sound,
    rate: int | None = None,
    *,
    thirds: bool = False,
    layout: str | None = None,
    unit_gain: bool = False,
    speech_db: float | None = None,
    noise_db: float | None = None,
) -> Report:
    """The parameters of ISO 3382, and the STI.

    Each of "channels" has t30_s, edt_s, c80_db and others, as lists over "bands_hz". One that cannot be had is None.

    Args:
        layout: "ambix", "fuma", "binaural" or "channels"; by default what the file says, or what the levels show.
        unit_gain: the direct sound has gain 1 at 1 m, as in `Room.rir`. This gives the strength.
        speech_db, noise_db: A-weighted levels at the listener, for the STI.
    """
    asked = {"thirds": thirds, "layout": layout, "unit_gain": unit_gain, "speech_db": speech_db, "noise_db": noise_db}
    return report_of(_native.analyze(given_sound(response, rate), asked))


def calibrate(
    room: Room,
    measurements: Measurements | None = None,
    *,
    recording: Sound | None = None,
    rate: int | None = None,
    limits: Mapping[str, tuple[float, float] | None] | None = None,
    output: FilePath | None = None,
    force: bool = False,
    directivity: FilePath = "omni",
    seed: int = 0,
    progress: Progress = True,
) -> Calibration:
    """Fits a room's absorption to measurements, and returns a new room.

    Args:
        recording: in place of `measurements`: claps, or one response, from anywhere in the room.
        rate: that of the arrays.
        limits: for a surface, material or class, its least and most absorption, or None to keep it as it is.
        output: where to write the new room, with an HTML report. One that is there is kept unless `force` is set.
    """
    if measurements is None and recording is None:
        raise malformed("give measurements or recording=")
    measured = _measured(measurements, recording, rate) | {"directivity": directivity, "seed": seed}
    bounds = [(name, pair and f"{pair[0]}..{pair[1]}") for name, pair in (limits or {}).items()]
    scratch = Scratch()
    destination = scratch.path / "calibrated.room" if output is None else Path(output).absolute()
    with watching(progress) as watcher:
        report = report_of(_native.calibrate(room._native, measured, bounds, (destination, force), watcher))
    return Calibration(Room(_native.Room.open(destination), scratch if output is None else None, is_saved=True), report)


def compare(
    rooms: Mapping[str, Room] | Sequence[Room],
    measurements: Measurements | None = None,
    *,
    recording: Sound | None = None,
    rate: int | None = None,
    ablations: bool = False,
    html: FilePath | None = None,
    directivity: FilePath = "omni",
    seed: int = 0,
    progress: Progress = True,
) -> Report:
    """Sets rooms against measurements, as `calibrate` takes them, or else against the first room.

    `ablations` adds the first room as an empty shell, with cuboids, and with wrong materials. `html` is a report's file.
    """
    named = rooms if isinstance(rooms, Mapping) else {f"room {number}": room for number, room in enumerate(rooms, 1)}
    if len(named) < (1 if ablations or measurements is not None or recording is not None else 2):
        raise malformed("give a room with measurements or ablations, or two rooms")
    measured = _measured(measurements, recording, rate) | {"directivity": directivity, "seed": seed}
    with watching(progress) as watcher:
        natives = [(name, room._native) for name, room in named.items()]
        found = _native.compare(natives, measured, ablations, html is not None, watcher)
    return _with_page(*found, html)


def listening_report(
    answers: FilePath,
    *,
    database: FilePath | None = None,
    screening: bool = True,
    reference: str | None = None,
    html: FilePath | None = None,
) -> Report:
    """The statistics of a listening test, from the test, its database, webMUSHRA's CSV or a plain table.

    `database` chooses among those that a test has been served with.
    `reference` names the hidden reference, if it is not "reference". `html` is a report's file.
    """
    return _with_page(*_native.listening_report(answers, database, screening, reference), html)


def _with_page(report: str, page: str, path: FilePath | None) -> Report:
    if path is not None:
        write_text(path, ".html", page)
    return report_of(report)


def _measured(measurements: Measurements | None, recording: Sound | None, rate: int | None) -> dict[str, object]:
    if measurements is not None and recording is not None:
        raise malformed("give measurements or recording=, not both")
    table, responses = None, []
    if isinstance(measurements, str | os.PathLike):
        table = measurements
    else:
        for response, source, listener in measurements or []:
            responses.append((given_sound(response, rate), point(source, "source"), point(listener, "listener")))
    sound = None if recording is None else given_sound(recording, rate)
    return {"measurements": table, "responses": responses, "recording": sound}
