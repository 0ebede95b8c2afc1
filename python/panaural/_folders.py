"""Data sets on disk, in the layout of the DCASE challenges."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from panaural import _native
from panaural._calls import FilePath, Progress, Report, Watcher, report_of, warn, watching
from panaural._recipe import Recipe, Written, as_recipe
from panaural._setup import Part

TASKS_FOR_A_THREAD = 8
"""Each task checks the recipe's files anew, and a worker's death costs the rest of its task."""


def generate(
    recipe: Recipe | FilePath,
    out: FilePath,
    *,
    client: Any = None,
    shard: str | None = None,
    scenes: Sequence[int] = (),
    pictures: bool = False,
    part: Part | None = None,
    jobs: int | None = None,
    progress: Progress = True,
) -> Report:
    """Makes the scenes that a folder still lacks, as `panaural soundscape` does, and returns its summary.

    Args:
        client: a `dask.distributed.Client`, whose workers then do the work. They must see the recipe's files and
            `out` at the same paths. The files are the same as without it.
        shard: "I/N" makes only every Nth scene, starting with the Ith.
        scenes: makes only these, counted from 1.
        pictures: also draws each scene.
        part: gives that part of each scene and stem alone, as for `Dataset`.
        jobs: how many scenes are rendered at once, without a client; one on each core unless told.
    """
    output = Path(out).absolute()
    written = as_recipe(recipe)._written(output / "rooms", part)
    asked = {"output": output, "shard": shard, "scenes": list(scenes), "pictures": pictures, "jobs": jobs}
    with watching(progress) as watcher:
        outcome, warnings = (
            _run(written, asked, watcher) if client is None else _spread(client, written, asked, watcher)
        )
    warn(warnings)
    return outcome


def _run(written: Written, asked: Report, watcher: Watcher | None = None) -> tuple[Report, list[str]]:
    outcome, warnings = _native.generate(written, {"skips_summary": False} | asked, watcher)
    return json.loads(outcome), warnings


def _numbers(written: Written, asked: Report) -> list[int]:
    return _native.Dataset(written, None).selection(asked["shard"], asked["scenes"])


def _spread(client: Any, written: Written, asked: Report, watcher: Watcher | None) -> tuple[Report, list[str]]:
    from distributed import as_completed

    numbers = client.submit(_numbers, written, asked, pure=False).result()
    count = min(len(numbers), TASKS_FOR_A_THREAD * max(sum(client.nthreads().values()), 1))
    shares = [asked | {"scenes": numbers[first::count], "jobs": 1, "skips_summary": True} for first in range(count)]
    tasks = [client.submit(_run, written, share, pure=False) for share in shares]
    rendered, done, warnings = 0, 0, []
    try:
        for _, (outcome, some) in as_completed(tasks, with_results=True):
            rendered, done = rendered + outcome["rendered"], done + outcome["rendered"] + outcome["resumed"]
            warnings += some
            if watcher:
                watcher(f"{done} of {len(numbers)}", done / len(numbers))
    finally:
        client.cancel(tasks)
    # This writes the summary, and clears away what a worker that died had half written.
    outcome, some = client.submit(_run, written, asked, pure=False).result()
    if outcome["rendered"]:
        some.append(f"the workers do not share {asked['output']}, so one of them has made the whole data set again")
    return outcome | {"rendered": rendered, "resumed": len(numbers) - rendered}, list(dict.fromkeys(warnings + some))


def augment(
    folder: FilePath,
    out: FilePath,
    method: Literal["channel-swap", "rotate", "remix", "mask"],
    *,
    copies: int | None = None,
    seed: int = 0,
    mic: str | None = None,
    yaw_deg: float | None = None,
    tilt_deg: float | None = None,
    max_overlap: int | None = None,
    all_splits: bool = False,
    progress: Progress = True,
) -> Report:
    """Makes new labelled recordings in `out` from those of a data set, as `panaural augment` does.

    The splits for validation and testing are left alone, unless `all_splits` is set.
    """
    asked: Report = {"method": method, "copies": copies, "seed": seed, "mic": mic, "all_splits": all_splits}
    asked |= {"yaw_deg": yaw_deg, "tilt_deg": tilt_deg, "max_overlap": max_overlap}
    with watching(progress) as watcher:
        return report_of(_native.augment(folder, out, asked, watcher))


def score(
    predicted: FilePath,
    reference: FilePath,
    *,
    classes: int | None = None,
    cartesian: bool | None = None,
    as_baseline: bool = False,
    progress: Progress = True,
) -> Report:
    """Scores CSV files of predictions, or folders of them, by the DCASE metrics of "2023", "2024" and, for stereo, "2025".

    `cartesian` says what six columns end in, where the numbers do not. `as_baseline` counts as the baseline's script.
    """
    with watching(progress) as watcher:
        return report_of(_native.score([predicted, reference], classes, cartesian, as_baseline, watcher))
