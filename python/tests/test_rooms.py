import copy
import pickle
import wave
from pathlib import Path

import numpy as np
import panaural
import pytest

PLACES = {"source": [1, 1, 1.5], "listener": [4, 3, 1.5]}
CORNERS = [[x, y, z] for x in (0, 6) for y in (0, 4) for z in (0, 3)]
SIDES = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]


def t30_s(response):
    report = panaural.analyze(response[0], 48_000)
    return report["channels"][0]["t30_s"][report["bands_hz"].index(1000)]


def test_a_box_gives_the_decay_asked_for_and_the_commands_samples(command):
    room = panaural.Room.shoebox([6, 4, 3], t30_s=0.5)
    response = room.rir(**PLACES, mic="foa")
    assert response.dtype == np.float32 and len(response) == 4
    assert t30_s(response) == pytest.approx(0.5, rel=0.05)
    room.save("box.toml")
    command("rir", "box.toml", "--source", "1,1,1.5", "--listener", "4,3,1.5", "--mic", "foa", "-o", "box.wav")
    np.testing.assert_array_equal(panaural.read_audio("box.wav")[0], response)
    assert panaural.analyze(response, 48_000)["channels"] == command("analyze", "box.wav")["channels"]


def test_capsules_given_as_an_array_hear_the_source_at_their_own_times(room):
    response = room.rir([1, 2, 1.5], np.array([4, 2, 1.5]), mic=np.array([[-0.5, 0, 0], [0.5, 0, 0]]))
    np.testing.assert_allclose(np.abs(response[:, :520]).argmax(axis=1), np.array([2.5, 3.5]) / 343.2 * 48_000, atol=1)


def test_auralizing_is_convolving_with_the_response(room):
    dry = np.random.default_rng(1).integers(-3000, 3000, 500, dtype=np.int16)
    heard, response = room.auralize(dry, **PLACES, rate=16_000), room.rir(**PLACES, mic="binaural", rate=16_000)
    np.testing.assert_allclose(heard, [np.convolve(dry / 32_768, ear) for ear in response], atol=1e-5)


def test_recordings_move_along_their_paths(room):
    panaural.write_audio("hiss.wav", 0.1 * np.random.default_rng(1).standard_normal(24_000), 24_000)
    Path("paths.csv").write_text("time_s,name,x,y,z\n0,hiss,3,3.5,1.5\n1,hiss,3,0.5,1.5\n0,listener,2,2,1.5\n")
    left, right = room.auralize_paths(["hiss.wav"], "paths.csv", rate=24_000) ** 2
    assert left[:4000].sum() > 1.5 * right[:4000].sum() and right[20_000:24_000].sum() > 1.5 * left[20_000:24_000].sum()


def test_edits_are_heard_saved_with_the_comments_and_undone_if_they_fail():
    Path("hall.toml").write_text(
        "[geometry]\nshoebox = [6, 4, 3]  # taped\n[surfaces]\nwest = 'glass'\n'*' = 'plaster'\n"
    )
    room = panaural.Room.load("hall.toml")
    before, untouched = t30_s(room.rir(**PLACES)), copy.copy(room)
    room.set_material("wall", "curtain")
    room.set_material("ceiling", {"absorption": 0.8, "scattering": 0.3})
    room.add_box([5, 0.5, 0.4], [1.8, 0.9, 0.8], "sofa", name="sofa")
    room.add_panel([3, 2, 0], [2, 1], 0.5)
    room.set_position("listener", np.array([2, 2, 1.5]))
    room.set_air(humidity_percent=30)
    with pytest.raises(ValueError, match="did you mean `carpet`"):
        room.set_material("floor", "carpte")
    assert [room.materials[name] for name in ["west", "north", "floor", "sofa"]] == [
        "curtain",
        "curtain",
        "plaster",
        "sofa",
    ]
    assert t30_s(room.rir(**PLACES)) < before / 2 and t30_s(untouched.rir(**PLACES)) == before
    assert room.info()["listener"] == [2, 2, 1.5] and room.path is None

    with pytest.raises(ValueError, match="force=True"):
        room.save("hall.toml")
    room.save("hall.toml", force=True)
    assert "# taped" in room.path.read_text() and panaural.Room.load("hall.toml").info() == room.info()


def test_a_hole_in_a_mesh_is_closed_unless_it_is_declared():
    with pytest.warns(UserWarning, match="holes in the mesh are closed"):
        closed = panaural.Room.from_mesh(CORNERS, SIDES[:-1], "plaster")
    assert closed.info()["closed_holes_m2"] == pytest.approx(24, abs=1)
    roofless = panaural.Room.from_mesh(CORNERS, SIDES[:-1], "plaster", enclosure="open")
    assert roofless.info()["holes_m2"] == pytest.approx(24, abs=1)


def test_a_mesh_from_arrays_outlives_its_first_owner_in_a_pickle_and_in_a_folder():
    room = panaural.Room.from_mesh(np.array(CORNERS), np.array(SIDES), "plaster")
    assert room.materials.keys() == {"floor", "ceiling", "wall"}
    expected, pickled = room.rir(**PLACES), pickle.dumps(room)
    del room
    room = pickle.loads(pickled)
    room.save("box.room")
    np.testing.assert_array_equal(panaural.Room.load("box.room").rir(**PLACES), expected)
    assert panaural.Room.from_mesh("box.room/room.obj", materials=0.3).info()["volume_m3"] == pytest.approx(72)
    assert room.export("box.glb")[0].read_bytes()[:4] == b"glTF"
    with pytest.raises(ValueError, match="force=True"):
        room.export("box.glb")
    assert room.export("box.glb", force=True)[0].name == "box.glb"


def test_a_scan_is_the_commands_and_keeps_its_photo_when_saved(demo, command):
    photos = demo / "top.png", demo / "bottom.png"
    room = panaural.scan(*photos, baseline_m=0.2, materials="typical")
    assert room.info()["size_m"] == command("info", demo / "demo.room")["size_m"]
    room.set_material("floor", "parquet")
    room.save("office.room")
    assert {"plan.svg", "room.toml"} <= {path.name for path in Path("office.room").iterdir()}
    assert (
        any(Path("office.room").glob("photo.*")) and panaural.Room.load("office.room").materials["floor"] == "parquet"
    )

    distances, confidence = panaural.depth(*photos, baseline_m=0.2)
    assert distances.shape == confidence.shape == (768, 1536)
    from_depth = panaural.scan(depth=distances, materials="typical", completion="rules", output="depth.room")
    np.testing.assert_allclose(from_depth.info()["size_m"], room.info()["size_m"], rtol=0.03)


def test_calibration_finds_the_decay_of_responses_given_as_arrays(room):
    true = copy.copy(room)
    true.set_material("ceiling", 0.7)
    measured = [(true.rir(**PLACES), PLACES["source"], PLACES["listener"])]
    tuned, report = panaural.calibrate(room, measured, rate=48_000, limits={"floor": None, "wall": (0.02, 0.5)})
    assert t30_s(tuned.rir(**PLACES)) == pytest.approx(t30_s(measured[0][0]), rel=0.1)
    assert t30_s(room.rir(**PLACES)) > 1.25 * t30_s(measured[0][0])
    assert [condition["name"] for condition in report["conditions"]] == ["before", "after"]
    panaural.compare({"<guess>": room, "tuned": tuned}, html="report.html")
    assert "&lt;guess&gt;" in Path("report.html").read_text()


@pytest.mark.parametrize("mic", ["omni", "foa", "tetra"])
def test_a_grids_sofa_file_verifies_and_our_reader_hears_it_where_it_says(room, sounds, mic):
    import sofar

    sources = [[1, 1, 1.5], [5, 3, 1.5]]
    grid = room.grid(1, sources=sources, counts=(2, 1), centre=[3, 2, 1.5], mic=mic, rate=24_000, yaw_deg=90)
    grid.write_sofa("grid.sofa", Title="Office")
    sofa = sofar.read_sofa("grid.sofa", verify=True)
    assert (sofa.GLOBAL_SOFAConventions, sofa.GLOBAL_Title) == ("SingleRoomSRIR", "Office")
    np.testing.assert_array_equal(sofa.Data_IR.reshape(grid.responses.shape), grid.responses)
    np.testing.assert_allclose(sofa.ListenerPosition, [[2.5, 2, 1.5], [3.5, 2, 1.5]] * 2)

    scaper = panaural.Scaper(1, {"measured": "grid.sofa", "mic": mic}, sounds, mic=mic, mic_loc=[2.5, 2, 1.5])
    scaper.add_event(event_xyz=sources[1])
    assert scaper.generate().labels["azimuth_deg"] == pytest.approx(np.degrees(np.arctan2(1, 2.5)) - 90, abs=0.1)


@pytest.mark.parametrize(
    ("call", "kind", "told"),
    [
        (lambda room: panaural.Room.load("none.toml"), FileNotFoundError, "none.toml"),
        (lambda room: panaural.analyze("none.wav"), FileNotFoundError, "none.wav"),
        (lambda room: panaural.scan("a.jpg", "b.jpg", baseline_m=0.2), FileNotFoundError, "a.jpg"),
        (lambda room: panaural.scan(["a.jpg"], size_m=np.array([6, 4, 3])), FileNotFoundError, "a.jpg"),
        (lambda room: panaural.scan("a.jpg", "b.jpg", "c.jpg", size_m=[600, 400, 280]), ValueError, "not a room's"),
        (lambda room: panaural.scan("a.jpg", "b.jpg", "c.jpg", baseline_m=0.2), ValueError, "size_m="),
        (lambda room: panaural.Room.shoebox([6, 4, 3], t30=0.5), ValueError, "did you mean `t30_s`"),
        (lambda room: panaural.Room.shoebox([6, 4], t30_s=0.5), ValueError, "three numbers"),
        (lambda room: room.rir([9, 1, 1], [2, 2, 1]), ValueError, "outside"),
        (lambda room: room.rir(mic="shotgun"), ValueError, "nor one of the microphones"),
        (lambda room: room.rir(yaw=3), TypeError, "yaw_deg"),
        (lambda room: room.auralize(np.ones(99)), ValueError, "rate="),
        (lambda room: room.auralize(np.ones((99, 2)), rate=48_000), ValueError, "transpose"),
        (lambda room: panaural.analyze([0.0, np.nan], 48_000), ValueError, "not finite"),
        (lambda room: panaural.analyze([0.0, 1.0], 0), ValueError, "rate must be"),
    ],
)
def test_bad_input_is_an_ordinary_exception_that_names_the_cause(room, call, kind, told):
    with pytest.raises(kind, match=told):
        call(room)


def test_a_guess_is_a_warning_at_the_callers_line():
    with pytest.warns(panaural.PanauralWarning, match="guessed") as caught:
        panaural.Room.from_mesh(CORNERS, SIDES)
    assert caught[0].filename == __file__


def test_a_written_file_states_its_layout_and_opens_with_wave() -> None:
    # Four equal channels have the levels of no ambisonics, so only the statement gives a lateral fraction.
    decay = 0.1 * np.random.default_rng(1).standard_normal(8000) * np.logspace(0, -3, 8000)
    for layout in ("ambix", None):
        panaural.write_audio("four.wav", np.tile(decay, (4, 1)), 16_000, bits=16, layout=layout)
        if layout is None:
            with pytest.warns(panaural.PanauralWarning, match="no lateral fraction"):
                assert panaural.analyze("four.wav")["spatial"] is None
        else:
            assert panaural.analyze("four.wav")["spatial"] is not None
        with wave.open("four.wav") as file:
            assert (file.getnchannels(), file.getnframes()) == (4, 8000)


def test_many_responses_come_as_one_array_and_parts_sum_to_the_whole(room):
    sources, listeners = np.array([[1, 1, 1.5], [2, 3, 1.2]]), np.array([[4, 2, 1.2], [5, 3, 1.6], [3, 1, 2]])
    responses = room.rirs(sources[:, None], listeners, length_s=0.2, rate=16_000, mic="foa")
    alone = room.rir(sources[1], listeners[2], rate=16_000, mic="foa")
    assert responses.shape == (2, 3, 4, 3200) and np.allclose(responses[1, 2], alone[:, :3200], atol=1e-5)
    assert np.abs(sum(room.rir(part=part) for part in ["direct", "early", "late"]) - room.rir()).max() < 1e-5
    with pytest.raises(ValueError, match="do not pair") as refusal:
        room.rirs(sources, listeners)
    assert refusal.value.kind == "malformed"


def test_arrays_move_along_paths_of_arrays_as_files_do(room):
    noise = np.random.default_rng(0).uniform(-0.1, 0.1, 8000).astype(np.float32)
    panaural.write_audio("noise.wav", noise, 16_000, bits=32)
    Path("paths.csv").write_text("time_s,name,x,y,z\n0,noise,1,1,1.5\n0.5,noise,2,1,1.5\n0,listener,4,2,1.2\n")
    path = np.array([[0, 1, 1, 1.5], [0.5, 2, 1, 1.5]])
    from_files = room.auralize_paths(["noise.wav"], "paths.csv", rate=16_000)
    assert np.array_equal(room.auralize_paths([noise], [path], [4, 2, 1.2], rate=16_000), from_files)
    assert np.array_equal(room.auralize(noise, path, [4, 2, 1.2], rate=16_000), from_files)
    with pytest.raises(ValueError, match="row 1 of the path of recording 0"):
        room.auralize_paths([noise], [[[0, 1, 1, 1], [np.nan, 2, 1, 1]]], rate=16_000)


def test_a_shape_is_changed_by_the_viewers_verbs(room):
    room.add_box([3, 2, 0.4], [2, 1, 0.8], "sofa", name="sofa")
    room.add_door([0, 2, 1], [0.9, 2], name="door")
    room.move("sofa", [1, 0, 0])
    room.turn("sofa", 90)
    room.resize("sofa", [2, 1, 0.5])
    room.reclass("sofa", "bed")
    room.open_door("door", 0.5)
    room.move_wall("east", 1)
    room.tape("south", 14)
    sofa, door = room.blueprint["things"]
    assert (sofa["centre"], sofa["yaw_deg"], door["open"]) == ([8, 4, 0.5], 90, 0.5)
    room.remove("sofa")
    assert room.info(plot="plan.svg")["size_m"] == pytest.approx([14, 8, 6], abs=0.02)
    assert "door" in Path("plan.svg").read_text() and "sofa" not in room.materials


def test_a_staged_room_is_the_same_for_a_seed():
    first, again, other = (panaural.Room.staged(seed, size="small") for seed in [3, 3, 4])
    assert np.array_equal(first.rir(), again.rir()) and first.materials != other.materials
