"""A room, and what is heard in it."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from panaural import _native
from panaural._audio import Floats, Sound, given_sound
from panaural._calls import FilePath, Progress, Report, level, point, report_of, to_json, warn, watching
from panaural._ending import tidying_before_an_end
from panaural._errors import malformed
from panaural._grid import Grid
from panaural._scratch import Scratch
from panaural._setup import Setup, path_rows, settings

if TYPE_CHECKING:
    from typing_extensions import Unpack

Material: TypeAlias = str | float | Sequence[float] | Mapping[str, Any]
"""A built-in name; an absorption, for all bands or for each; or the keys of a material in a room file."""


class Room:
    """Surfaces with their materials, and the air between them.

    It is a room file in memory. Each edit is checked as a file would be, and one that fails changes nothing. No file
    changes until `save`. Keywords that are not named here are the keys of the room file.
    """

    def __init__(self, native: _native.Room, scratch: Scratch | None = None, *, is_saved: bool = False) -> None:
        """Use `load`, `shoebox`, `floor_plan`, `from_mesh`, `staged` or `panaural.scan`."""
        self._native, self._scratch, self._is_saved = native, scratch, is_saved

    @classmethod
    def load(cls, path: FilePath) -> Room:
        """Opens a room's folder, its TOML file, or a mesh."""
        room = cls(_native.Room.open(Path(path).absolute()), is_saved=True)
        warn(room._native.warnings)
        return room

    @classmethod
    def shoebox(
        cls, size: ArrayLike, materials: Material | Mapping[str, Material] | None = None, **keys: object
    ) -> Room:
        """A box with a corner at the origin, and the surfaces floor, ceiling, west (x = 0), east, south and north.

        `materials` is one for all, or a mapping from surfaces to theirs. Give that, or `t30_s=`, or both.
        """
        return cls._described({"shoebox": point(size, "size")}, materials, keys)

    @classmethod
    def floor_plan(
        cls,
        corners: ArrayLike,
        height_m: float,
        materials: Material | Mapping[str, Material] | None = None,
        **keys: object,
    ) -> Room:
        """An outline of [x, y] corners, with the surfaces floor, ceiling, and wall_1 from the first corner on."""
        return cls._described({"floor_plan": np.asarray(corners, dtype=float), "height": height_m}, materials, keys)

    @classmethod
    def from_mesh(
        cls,
        mesh: FilePath | ArrayLike,
        faces: ArrayLike | None = None,
        materials: Material | Mapping[str, Material] | None = None,
        *,
        surfaces: Sequence[str] | None = None,
        up: str | None = None,
        unit: str | None = None,
        enclosure: str | None = None,
        **keys: object,
    ) -> Room:
        """From an OBJ, glTF, PLY or STL file, or from vertices and `faces`, which index them from 0.

        `surfaces` names each face's surface. Without it, the faces are floor, ceiling and wall, by their slope. Vertices
        are in metres unless `unit` is given. Holes are closed unless `enclosure` is "open" or "outdoors".
        """
        if isinstance(mesh, str | Path) == (faces is not None):
            raise malformed("give a mesh's file, or its vertices and its faces")
        geometry = {"up": up, "unit": unit, "enclosure": enclosure}
        if faces is None:
            return cls._described({"mesh": Path(str(mesh)).absolute(), **geometry}, materials, keys)
        scratch = Scratch({Path("room.obj"): _obj(mesh, faces, surfaces).encode()})
        return cls._described({"mesh": "room.obj", **geometry, "unit": unit or "m"}, materials, keys, scratch)

    @classmethod
    def staged(cls, seed: int = 0, *, size: str | None = None, shape: str | None = None) -> Room:
        """A furnished room made by rule: that of a recipe's `{ staged = true }` with this seed.

        `size` is "small", "ordinary", "large" or "hall", and `shape` is "box", "l-shaped" or "slanted".
        """
        scratch = Scratch()
        return cls(_native.Room.staged(seed, size, shape, scratch.path), scratch)

    @classmethod
    def _described(
        cls,
        geometry: Mapping[str, object],
        materials: object,
        keys: Mapping[str, object],
        scratch: Scratch | None = None,
    ) -> Room:
        is_by_surface = isinstance(materials, Mapping) and not {"absorption", "material", "mix"} & materials.keys()
        surfaces = materials if is_by_surface or materials is None else {"*": materials}
        text = _native.toml_of_json(to_json({"format": 1, "geometry": geometry, "surfaces": surfaces, **keys}))
        room = cls(_native.Room.parse(text, (scratch.path if scratch else Path.cwd()) / "<room>"), scratch)
        warn(room._native.warnings)
        return room

    @property
    def path(self) -> Path | None:
        """The file that holds the room as it is now, if one does."""
        return self._native.path if self._is_saved and not self._scratch else None

    @property
    def materials(self) -> dict[str, str]:
        """Each surface's name, and that of its material."""
        return dict(self._native.materials)

    @property
    def blueprint(self) -> Report:
        """The spaces with their corners and walls, and the things with their names, centres and sizes."""
        return report_of(self._native.blueprint)

    def info(self, *, plot: FilePath | None = None) -> Report:
        """Size, volume, surfaces, suggested positions and reverberation times, as `panaural info` gives them.

        `plot` is an SVG file for the floor plan.
        """
        return report_of(self._native.info(plot))

    def set_material(self, surfaces: str, material: Material) -> None:
        """Gives a material to the surfaces of a name, of a class such as "wall", or of a pattern such as "*"."""
        native, name = self._native, material
        if not isinstance(name, str):
            name = next(f"own_{n}" for n in range(1, 1 << 30) if f"own_{n}" not in (native.text or ""))
            keys = material if isinstance(material, Mapping) else {"absorption": material}
            native = native.with_value("materials", name, to_json(keys))
        self._become(native.with_material(surfaces, name))

    def set_t30(self, t30_s: float | Sequence[float] | Mapping[int, float] | None) -> None:
        """Asks for a decay, to which the absorption is then fitted. None leaves the materials as they are."""
        self._become(self._native.with_value(None, "t30_s", to_json(t30_s)))

    def set_position(self, name: str, position: ArrayLike | None) -> None:
        """Names a point, or with None forgets it. "source" and "listener" are used where no others are given."""
        self._become(self._native.with_value("positions", name, to_json(position)))

    def set_air(self, **keys: float) -> None:
        """Takes temperature_c, humidity_percent, pressure_kpa and absorbs."""
        native = self._native
        for key, value in keys.items():
            native = native.with_value("air", key, to_json(value))
        self._become(native)

    def add_box(self, centre: ArrayLike, size: ArrayLike, material: Material, **keys: object) -> None:
        """Stands a solid in the room. It also takes name and yaw_deg."""
        self._add("boxes", centre, size, material, keys)

    def add_panel(self, centre: ArrayLike, size: ArrayLike, material: Material, **keys: object) -> None:
        """Covers [width, height] of the nearest surface with another material."""
        self._add("panels", centre, size, material, keys)

    def add_opening(self, centre: ArrayLike, size: ArrayLike, **keys: object) -> None:
        """Opens [width, height] of the nearest surface to another space, from which no sound returns."""
        self._add("openings", centre, size, {}, keys)

    def add_door(self, centre: ArrayLike, size: ArrayLike, material: Material = "door", **keys: object) -> None:
        """Cuts a doorway of [width, height] through the nearest wall. It also takes name, and open from 0 to 1."""
        self._add("doors", centre, size, material, keys)

    def open_door(self, name: str, share: float = 1.0) -> None:
        """Leaves this share of a door's width clear. 0 shuts it."""
        self._change("open", name=name, open=float(share))

    def remove(self, name: str) -> None:
        """Takes out a box, a panel, a door, an opening or a bay."""
        self._change("remove", name=name)

    def move(self, name: str, by: ArrayLike) -> None:
        self._change("move", name=name, by=point(by, "by"))

    def turn(self, name: str, by_deg: float) -> None:
        """To the left, about its middle."""
        self._change("turn", name=name, by_deg=by_deg)

    def resize(self, name: str, size: ArrayLike) -> None:
        """A box keeps its foot, and a piece of several boxes gets the size as a whole."""
        self._change("resize", name=name, size=size)

    def reclass(self, name: str, to: str) -> None:
        """Gives a thing another class, such as "sofa", and that class's material."""
        self._change("reclass", name=name, **{"class": to})

    def move_wall(self, wall: str, outward_m: float) -> None:
        """What hangs on it or stands against it goes with it."""
        self._change("move_wall", wall=wall, outward_m=outward_m)

    def move_corner(self, wall: str, to: ArrayLike) -> None:
        """Moves the corner at which a wall begins to [x, y]."""
        self._change("move_corner", wall=wall, to=to)

    def tape(self, wall: str | None, length_m: float) -> None:
        """Scales the whole room so that a wall has this length or, with None, the room this greatest height."""
        self._change("tape", wall=wall, length_m=length_m)

    def place_photo(self, number: int, at: ArrayLike, turn_deg: float = 0.0) -> None:
        """Puts one of a scan's photos, counted from 1, at [x, y], and turns it to the left."""
        self._change("place_photo", number=number, at=at, turn_deg=turn_deg)

    def _change(self, verb: str, **keys: object) -> None:
        self._become(self._native.with_change(to_json({"verb": verb, **keys})))

    def add_objects(self, kind: str | float | Sequence[float], count: int, **keys: object) -> None:
        """Adds people, seats, rafts or baffles: of a built-in kind such as "pupil", or with an absorption area each.

        It also takes name, people and present.
        """
        described = {"kind" if isinstance(kind, str) else "absorption_m2": kind, "count": count, **keys}
        self._become(self._native.with_addition("objects", to_json(described)))

    def add_source(self, position: ArrayLike, **keys: object) -> None:
        """Adds a source, with name, yaw_deg, pitch_deg, directivity, level_dba or level_db, spectrum and noise."""
        self._become(self._native.with_addition("sources", to_json({"position": position, **keys})))

    def _add(self, to: str, centre: ArrayLike, size: ArrayLike, material: Material, keys: Mapping[str, object]) -> None:
        if not isinstance(material, Mapping):
            material = {"material" if isinstance(material, str) else "absorption": material}
        self._become(self._native.with_addition(to, to_json({"centre": centre, "size": size, **material, **keys})))

    def _become(self, native: _native.Room) -> None:
        warn(warning for warning in native.warnings if warning not in self._native.warnings)
        self._native, self._is_saved = native, False

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Writes a folder, or a file that ends in .toml, which is the room's `path` from then on.

        One that is there is kept unless `force` is set. Comments are kept, unless the room's mesh or pictures have to
        be copied to a new place.
        """
        with tidying_before_an_end():
            self._native.save(path, force)
        self._native, self._scratch, self._is_saved = _native.Room.open(Path(path).absolute()), None, True

    def export(self, path: FilePath, *, force: bool = False) -> list[Path]:
        """Writes a .glb or an .obj file for Unity, Unreal or Blender. Returns the files written.

        Files that are there are kept unless `force` is set.
        """
        with tidying_before_an_end():
            return self._native.export(path, force)

    def rir(
        self,
        source: ArrayLike | None = None,
        listener: ArrayLike | None = None,
        *,
        rate: int = 48_000,
        plot: FilePath | None = None,
        progress: Progress = True,
        **setup: Unpack[Setup],
    ) -> Floats:
        """The impulse response, as channels × samples. Sample 0 is the moment of emission, and the gain is 1 at 1 m.

        Args:
            source, listener: points; the room's own, or suggested ones, if left out.
            mic: "omni" unless told; "binaural", "foa", "hoa2" to "hoa7", "tetra", "em32", "ortf", "xy", "ab", "5.1", a
                file of capsules, or the positions of omnidirectional capsules from the listener, as capsules × 3.
            stereo: True for two loudspeakers before the listener, or their two points. The response then has the
                channels for the left one and again for the right one, and `mic` is "ortf" unless told.
            hrtf: a SOFA file, for binaural.
            yaw_deg, pitch_deg: where the listener faces. 0 is +x, and a yaw of 90 is +y.
            directivity: "omni", "cardioid", "talker" and others, or a SOFA or CSV file.
            source_yaw_deg, source_pitch_deg: where the source faces; toward the listener unless told.
            seed: another one gives another tail with the same decay.
            rays, image_order: how many rays carry the late sound, and up to which order reflections are exact.
            waves_hz: up to this frequency the wave equation is solved, which gives a small room's modes; or "auto".
            part: "direct", "early" for the reflections within 50 ms of that, or "late". The three sum to the whole.
            plot: an SVG file for the frequency response and the echogram.
        """
        with watching(progress) as watcher:
            response, warnings = self._native.rir(settings(source, listener, rate, setup), plot, watcher)
        warn(warnings)
        return response

    def rirs(
        self,
        sources: ArrayLike,
        listeners: ArrayLike,
        *,
        length_s: float | None = None,
        rate: int = 48_000,
        progress: Progress = True,
        **setup: Unpack[Setup],
    ) -> Floats:
        """Many responses in one array, of … × channels × samples. Each is that of `rir`, cut or padded to `length_s`.

        The two arrays of points are broadcast against each other, so `rirs(sources[:, None], listeners)` gives every
        source to every listener. Each source is traced once. Without a length, all are as long as the longest.
        """
        given = [np.asarray(points, dtype=float) for points in (sources, listeners)]
        if any(points.shape[-1:] != (3,) or not np.isfinite(points).all() for points in given):
            raise malformed("sources and listeners must be arrays of points, … × 3, in metres")
        try:
            ends = np.broadcast_arrays(*given)
        except ValueError:
            shapes = f"sources of shape {given[0].shape} do not pair with listeners of shape {given[1].shape}"
            raise malformed(f"{shapes}; for every source at every listener, give sources[:, None]") from None
        if length_s is not None and not (length_s * rate >= 1 and length_s <= 3600):
            raise malformed("length_s must be from one sample to an hour")
        pairs = np.stack(ends, axis=-2).reshape(-1, 2, 3).tolist()
        frames = None if length_s is None else round(length_s * rate)
        with watching(progress) as watcher:
            responses, warnings = self._native.rirs(pairs, frames, settings(None, None, rate, setup), watcher)
        warn(warnings)
        return responses.reshape(*ends[0].shape[:-1], *responses.shape[1:])

    def modes(self, source: ArrayLike | None = None, listener: ArrayLike | None = None) -> list[Report]:
        """The twenty lowest modes, each with frequency_hz, t60_s, its level_db between the points, and along."""
        places = settings(source, listener, 0, {})
        modes: list[Report] = json.loads(self._native.modes(places["source"], places["listener"]))
        return modes

    def auralize(
        self,
        dry: Sound,
        source: ArrayLike | None = None,
        listener: ArrayLike | None = None,
        *,
        rate: int | None = None,
        progress: Progress = True,
        **setup: Unpack[Setup],
    ) -> Floats:
        """A recording played in the room. It is binaural unless `mic` says otherwise.

        It is mixed to one channel, unless `stereo` gives it two loudspeakers.

        `rate` is that of an array, and of the result; a file gives 48 kHz unless told. The result is the plain
        convolution, and may pass full scale. The source and the listener may be paths, as for `auralize_paths`. The
        other keywords are those of `rir`.
        """
        if any(place is not None and np.ndim(place) == 2 for place in (source, listener)):
            paths: list[Any] = [source]
            return self.auralize_paths([dry], paths, listener, rate=rate, progress=progress, **setup)
        asked = settings(source, listener, rate or 48_000, setup)
        with watching(progress) as watcher:
            heard, warnings = self._native.auralize([given_sound(dry, rate)], None, asked, watcher)
        warn(warnings)
        return heard

    def auralize_paths(
        self,
        recordings: Sequence[Sound],
        paths: FilePath | Sequence[ArrayLike],
        listener: ArrayLike | None = None,
        *,
        starts_s: Sequence[float] | None = None,
        rate: int | None = None,
        progress: Progress = True,
        **setup: Unpack[Setup],
    ) -> Floats:
        """Plays recordings while they and the listener move.

        Args:
            paths: a CSV file, as for `panaural auralize --paths`, or one path for each recording. A path is a point,
                or rows of time_s, x, y and z, and then any of yaw_deg, pitch_deg, roll_deg and gain_db.
            listener: its path, if no file gives it.
            starts_s: when each recording starts, if no file says.
            rate: that of arrays and of the result, which is 48 kHz unless told.
        """
        sounds, asked = [given_sound(dry, rate) for dry in recordings], settings(None, None, rate or 48_000, setup)
        given: FilePath | tuple[list[tuple[list[list[float]], float]], list[list[float]]]
        if isinstance(paths, str | os.PathLike):
            if listener is not None or starts_s is not None:
                raise malformed("a file of paths gives the listener and the starts too")
            given = paths
        else:
            starts = [0.0] * len(paths) if starts_s is None else starts_s
            if not len(sounds) == len(paths) == len(starts):
                raise malformed("give lists with one recording, one path and any start for each source")
            rows = [path_rows(path, f"path {index}") for index, path in enumerate(paths)]
            given = list(zip(rows, starts, strict=True)), path_rows(listener, "listener")
        with watching(progress) as watcher:
            heard, warnings = self._native.auralize(sounds, given, asked, watcher)
        warn(warnings)
        return heard

    def grid(
        self,
        spacing_m: float = 0.5,
        *,
        sources: ArrayLike | None = None,
        counts: tuple[int, int] | None = None,
        centre: ArrayLike | None = None,
        height_m: float = 1.2,
        speech_db: ArrayLike | None = None,
        noise_db: ArrayLike | None = None,
        rate: int = 48_000,
        progress: Progress = True,
        **setup: Unpack[Setup],
    ) -> Grid:
        """The responses from each of `sources` to listeners on a level grid.

        The grid covers the floor, `height_m` above it, or has `counts` listeners along x and y round a `centre`.
        `speech_db` is the level 1 m before each source, and `noise_db` that at every listener: A-weighted, or seven
        octave levels from 125 Hz. The other keywords are those of `rir`.
        """
        points = [] if sources is None else [point(source, "each source") for source in np.atleast_2d(sources)]
        levels = {"speech_db": level(speech_db, "speech_db"), "noise_db": level(noise_db, "noise_db")}
        lattice = {"sources": points, "spacing_m": spacing_m, "height_m": height_m, "counts": counts, **levels}
        with watching(progress) as watcher:
            responses, text = self._native.grid(lattice, settings(None, centre, rate, setup), watcher)
        report = json.loads(text)
        warn(report["grid"]["warnings"])
        pairs, together, evenest = (report["grid"][key] for key in ["points", "together", "evenest"])
        return Grid(responses, rate, pairs, together, None if evenest is None else pairs[evenest], report["layout"])

    def __repr__(self) -> str:
        return f"<panaural.Room of {len(self.materials)} surfaces, {self.path or 'not saved'}>"

    def __reduce__(self) -> tuple[object, ...]:
        path = self._native.path.relative_to(self._scratch.path) if self._scratch else self._native.path
        return _unpickled, (self._native.text, path, self._scratch, self._is_saved)


def _unpickled(text: str | None, path: Path, scratch: Scratch | None, is_saved: bool) -> Room:
    path = scratch.path / path if scratch else path
    return Room(_native.Room.open(path) if text is None else _native.Room.parse(text, path), scratch, is_saved=is_saved)


def _obj(vertices: Any, faces: ArrayLike, surfaces: Sequence[str] | None) -> str:
    corners = np.asarray(faces)
    if corners.ndim != 2 or corners.dtype.kind not in "iu" or not ((corners >= 0) & (corners < len(vertices))).all():
        raise malformed("faces must be faces × corners, of indices from 0 into the vertices")
    if surfaces is not None and (len(surfaces) != len(corners) or not all(map(str.isprintable, surfaces))):
        raise malformed("surfaces must have a name of one line for each face")
    lines = ["v {} {} {}".format(*point(vertex, "each vertex")) for vertex in vertices]
    for index, face in enumerate(corners.tolist()):
        lines += [] if surfaces is None else [f"usemtl {surfaces[index]}"]
        lines.append("f " + " ".join(str(corner + 1) for corner in face))
    return "\n".join(lines)
