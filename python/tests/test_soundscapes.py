import multiprocessing
import pickle
from pathlib import Path

import numpy as np
import panaural
import pytest


def test_the_papers_figure_gives_a_moving_event_whose_record_makes_it_again(sounds, command):
    room = panaural.Room.shoebox([5, 3, 2], t30_s=0.4)
    scaper = panaural.Scaper(3, room, sounds, "backgrounds", ref_db=-50, mic="em32", mic_loc=[2.5, 2.5, 0.5])
    scaper.add_background(label=("const", "traffic"), source_file=("choose", []), source_time=("const", 0))
    scaper.add_event(label=("choose", []), event_xyz=("const", [[4.0, 0.1, 0.2], [4.5, 0.1, 1.9]]))
    scene = scaper.generate("out/rs1.wav")
    assert scene.audio.shape == (32, 72_000) and scene.record["background"][0]["offset_s"] == 0
    assert scene.labels["elevation_deg"][0] < 0 and scene.labels["elevation_deg"][-1] > 15
    assert len(Path("out/rs1.csv").read_text().splitlines()) == len(scene.labels)
    assert Path.cwd().name not in Path("out/rs1.json").read_text()
    del scaper, room
    command("soundscape", "out/rs1.json", "-o", "again")
    assert next(Path("again").rglob("*.wav")).read_bytes() == Path("out/rs1.wav").read_bytes()


def test_tuples_are_drawn_anew_for_each_soundscape_and_alike_for_one_seed(room, sounds):
    def events(seed):
        scaper = panaural.Scaper(2, room, sounds, seed=seed)
        place = ("uniform", [1, 1, 1], [2, 3, 2])
        file = ("choose", ["sounds/dog/1.wav", "dog/2.wav"])
        scaper.add_event(("const", "dog"), file, 0, ("uniform", 0.5, 1), snr=("choose", [5, 9]), event_xyz=place)
        return [scaper.generate().record["events"][0] for _ in range(4)]

    drawn = events(1)
    assert drawn == events(1) and events(None) != events(None)
    assert len({event["start_s"] for event in drawn}) == 4
    assert all(0.5 <= event["start_s"] <= 1 and event["snr_db"] in (5, 9) for event in drawn)
    assert {event["file"] for event in drawn} <= {"sounds/dog/1.wav", "sounds/dog/2.wav"}


def test_an_event_stands_at_one_of_the_points_to_choose_from(room, sounds):
    points = np.array([[1, 1, 1.5], [5, 3, 1]])
    scaper = panaural.Scaper(2, room, sounds, mic_loc=[3, 2, 1.5], seed=0)
    scaper.add_event(event_duration=0.1, event_xyz=("choose", points), count=24)
    places = {tuple(event["track"]["points"][0][1:]) for event in scaper.generate().record["events"]}
    assert places == {(1, 1, 1.5), (5, 3, 1)}


def test_items_are_the_scenes_that_generate_writes_and_their_targets_the_labels(recipe):
    dataset = panaural.Dataset(recipe, distance=True)
    assert (len(dataset), dataset.classes) == (6, ["dog", "rain"])
    assert panaural.generate(recipe, "data")["rendered"] == 6
    (audio, targets), scene = dataset[-1], dataset.scene(5)
    np.testing.assert_allclose(panaural.read_audio(next(Path("data").rglob("*mix006.wav")))[0], audio, atol=1e-4)
    assert targets.shape == (20, 3, 4, 2) and np.linalg.norm(targets[:, :, :3], axis=2).sum() == pytest.approx(
        len(scene.labels)
    )
    frame, label, _, azimuth, elevation, distance = scene.labels[0]
    x, y, z, found = targets[frame, 0, :, label]
    assert [np.degrees(np.arctan2(y, x)), np.degrees(np.arcsin(z)), found] == pytest.approx(
        [azimuth, elevation, distance], abs=0.01
    )
    assert panaural.Dataset(recipe, targets="adpit")[5][1].shape == (20, 6, 4, 2)
    with pytest.raises(IndexError):
        dataset[6]

    np.savetxt("found.csv", scene.labels, "%g", ",")
    assert panaural.score("found.csv", next(Path("data").rglob("*mix006.csv")))["2024"]["present"]["f"] == 1
    assert panaural.augment("data", "swapped", "channel-swap", copies=2)["written"] == 12


def test_the_targets_of_stereo_are_folded_as_its_files_are(room, sounds):
    events = [{"folder": sounds, "azimuth_deg": 150, "elevation_deg": 20, "distance_m": 1, "start_s": 0}]
    recipe = panaural.Recipe(duration_s=1, mic="stereo", rooms=[room], array={"position": [3, 2, 1.5]}, events=events)
    dataset = panaural.Dataset(recipe)
    _, label, _, azimuth, elevation, _ = dataset.scene(0).labels[0]
    assert [azimuth, elevation] == pytest.approx([30, 0], abs=0.1)
    assert dataset[0][1][0, 0, :, label] == pytest.approx([np.sqrt(0.75), 0.5, 0], abs=0.01)
    for onscreen, expected in [(False, [1, np.sqrt(0.75), 0.5, 1]), (True, [1, np.sqrt(0.75), 0.5, 1, 0])]:
        targets = panaural.Dataset(recipe, targets="adpit", onscreen=onscreen)[0][1]
        assert targets[0, 0, :, label] == pytest.approx(expected, abs=0.01)
    with pytest.raises(ValueError, match="onscreen is for"):
        panaural.Dataset(recipe, onscreen=True)


def test_a_refusal_names_the_keyword_and_not_the_flag():
    Path("found.csv").write_text("0,1,0,0,0,1")
    with pytest.raises(ValueError, match="say which with cartesian="):
        panaural.score("found.csv", "found.csv")


def test_splits_part_the_scenes_of_a_recipes_file(sounds):
    text = "scenes = 10\nrooms = [{ staged = true }]\nsplits = { train = 0.8, test = 0.2 }\n[[events]]\nfolder = '../sounds'"
    Path("recipes").mkdir()
    Path("recipes/a.toml").write_text(text, encoding="utf-8-sig")
    train, test = (panaural.Dataset("recipes/a.toml", split) for split in ["train", "test"])
    assert len(test) == 2 and sorted([*train.numbers, *test.numbers]) == list(range(1, 11))
    with pytest.raises(ValueError, match="they are in test, train"):
        panaural.Dataset("recipes/a.toml", "validation")


def test_image_sources_alone_leave_no_tail(sounds):
    def late_energy(**keys):
        room = {"shoebox": [6, 4, 3], "absorption": 0.1, **keys}
        scaper = panaural.Scaper(2, room, sounds, seed=0, stems=True)
        scaper.add_event(event_time=0)
        return (scaper.generate().stems[1][0, 18_000:] ** 2).sum()

    assert late_energy(image_order=4) < 1e-6 * late_energy()


def send_items(dataset, queue):
    panaural.generate(dataset._recipe, "by_worker", scenes=[1, 2])
    queue.put([dataset[index] for index in (0, 3)])


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_worker_process_renders_what_its_parent_does(recipe, method):
    dataset = panaural.Dataset(recipe)
    expected = [dataset[index] for index in (0, 3)]
    panaural.generate(recipe, "by_parent", scenes=[1, 2])
    context = multiprocessing.get_context(method)
    queue = context.Queue()
    context.Process(target=send_items, args=(dataset, queue), daemon=True).start()
    np.testing.assert_equal(queue.get(timeout=120), expected)
    np.testing.assert_equal(pickle.loads(pickle.dumps(dataset))[3], expected[1])


def test_a_scaper_follows_its_room_and_its_level_and_stays_in_its_folder(room, sounds, monkeypatch):
    room.save("office.toml")
    scaper = panaural.Scaper(2, room, sounds, seed=0, stems=True)
    scaper.add_event(event_time=0, snr=10)

    def late_share():
        sound = scaper.generate().stems[1][0] ** 2
        return sound[18_000:].sum() / sound.sum()

    before = late_share()
    room.set_material("*", 0.05)
    room.save("office.toml", force=True)
    assert late_share() > 10 * before
    scaper.ref_db = -50
    monkeypatch.chdir("backgrounds")
    scene = scaper.generate()
    assert scene.classes == ["dog", "rain"] and scene.record["background"][0]["level_db"] == -50


def test_a_dataset_has_parts_epochs_and_capsules_from_an_array(room, sounds):
    capsules = np.array([[0.05, 0, 0], [-0.05, 0, 0], [0, 0.05, 0]])
    recipe = panaural.Recipe(duration_s=1, mic=capsules, parts=True, rooms=[room], events=[{"folder": sounds}])
    dataset = panaural.Dataset(recipe)
    whole, scene = dataset[0][0], dataset.scene(0)
    parts = [panaural.Dataset(recipe, part=part)[0][0] for part in ["direct", "early", "late"]]
    assert whole.shape == (3, 24_000) and np.abs(sum(parts) - whole).max() < 1e-5
    assert np.allclose(scene.parts["direct"][1], parts[0], atol=1e-6)
    dataset.set_epoch(1)
    assert not np.array_equal(dataset[0][0], whole)
    assert np.array_equal(pickle.loads(pickle.dumps(dataset))[0][0], dataset[0][0])
    with pytest.raises(ValueError, match="direct"):
        panaural.Dataset(recipe, part="dry")
