import json
import pickle
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import pytest

from tests.sources.ogle_archive import cepheids, write_folder
from tests.store import victims
from varstar_dash.errors import VarstarError
from varstar_dash.sources.ogle.importing import import_ogle
from varstar_dash.store import registry
from varstar_dash.store.opening import open_collection


@pytest.fixture
def old(empty_home, tmp_path):
    return import_ogle(write_folder(tmp_path / "old", cepheids(6)), name="x")


@pytest.fixture
def source(tmp_path):
    return write_folder(tmp_path / "new", cepheids(40))


def assert_no_litter(home):
    expected = {home / "collections/.lock"}
    for name, manifest in registry.listing().items():
        folder = open_collection(name).folder
        expected |= {folder, folder.parent, folder.parent / "current.json"}
        expected |= {folder / file for file in [*manifest.checksums, "manifest.json"]}
    assert {*(home / "collections").rglob("*")} == expected


def assert_whole(name, sizes):
    assert registry.unreadable() == {}
    assert (registry.verify(name).total if name in registry.listing() else None) in sizes


def test_twenty_kills_at_random_moments_damage_nothing(old, source, empty_home):
    durations = []
    for _ in range(2):
        process, began = victims.start(source, "timed"), time.perf_counter()
        process.join()
        durations.append(time.perf_counter() - began)
    rng, kills = np.random.default_rng(0), 0
    while kills < 20:
        name = "x" if kills % 2 else f"new{kills}"
        process = victims.start(source, name)
        time.sleep(rng.uniform(0, min(durations)))
        process.kill()
        process.join()
        kills += process.exitcode == -signal.SIGKILL
        assert_whole(name, {6, 40} if name == "x" else {None, 40})
    import_ogle(source, name="next")
    assert_no_litter(empty_home)


def test_a_kill_before_any_step_on_disk_leaves_the_old_or_the_new(old, source, empty_home):
    seen = set()
    for step in count(1):
        if victims.finish(source, "x", fatal_step=step) == 0:
            break
        seen.add(registry.verify("x").total)
        import_ogle(source.with_name("old"), name="x", replace=True)
        assert_no_litter(empty_home)
    assert seen == {6, 40}


@pytest.mark.parametrize("room", [0, 20_000, 160_000])
def test_a_full_disk_is_reported_and_changes_nothing(old, source, empty_home, room):
    assert victims.finish(source, "x", largest_file=room) == victims.NO_ROOM
    assert registry.verify("x").content_id == old.key
    assert_no_litter(empty_home)


def test_imports_at_once_publish_whole_collections(old, source, empty_home):
    processes = [victims.start(source, name) for name in ("x", "x", "y", "z")]
    for process in processes:
        process.join()
    codes = [process.exitcode for process in processes]
    assert 0 in codes[:2]
    assert codes[2:] == [0, 0]
    assert [registry.verify(name).total for name in "xyz"] == [40] * 3
    assert_no_litter(empty_home)


def test_a_name_being_built_is_reserved_and_its_stage_is_not_swept(old, source):
    with registry.staging("y") as stage:
        with pytest.raises(VarstarError, match="Another import is building 'y'"):
            import_ogle(source, name="y")
        registry.remove("x")
        assert stage.folder.exists()
        assert registry.listing() == {}


def test_verify_catches_a_flipped_byte_in_any_file(old, tmp_path):
    rng = np.random.default_rng(0)
    for path in [*old.folder.iterdir(), old.folder.with_name("current.json")]:
        data = path.read_bytes()
        at = rng.integers(len(data))
        with path.open("r+b") as file:
            file.seek(at)
            file.write(bytes([data[at] ^ 1]))
            file.flush()
            with pytest.raises(VarstarError, match="'x' is damaged"):
                registry.verify("x")
            file.seek(0)
            file.write(data)
    assert registry.verify("x").content_id == old.key


def test_importing_the_same_data_again_mends_a_collection(old, tmp_path):
    (old.folder / "smooth.npy").unlink()
    with pytest.raises(VarstarError, match=r"smooth\.npy is missing"):
        registry.verify("x")
    import_ogle(tmp_path / "old", name="x", replace=True)
    assert registry.verify("x").content_id == old.key


def test_a_newer_format_is_refused_by_name_and_left_alone(old, source, cli):
    old.folder.with_name("current.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(VarstarError, match=r"'x' has format 2.*Upgrade"):
        open_collection("x")
    import_ogle(source, name="y")
    assert old.folder.exists()
    assert [*registry.listing()] == ["y"]
    assert "'x' has format 2" in cli("list").stdout


def test_an_open_collection_outlives_its_replacement_and_removal(old, source, empty_home):
    curves, reference = old.matrix().copy(), pickle.dumps(old)
    assert len(import_ogle(source, name="x", replace=True)) == 40
    with pytest.raises(VarstarError, match="replaced"):
        pickle.loads(reference)
    registry.remove("x")
    assert np.array_equal(old.select().curves(), curves)
    assert len(old.photometry(5)["I"]) == 80
    assert_no_litter(empty_home)


def test_a_reader_never_fails_while_its_collection_is_replaced(old, source):
    def replace_repeatedly():
        return [victims.finish(f, "x") for f in [source, source.with_name("old")] * 3]

    sizes = set()
    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(replace_repeatedly)
        while not writer.done():
            collection = open_collection("x")
            sizes.add(len(collection.stars))
            assert len(collection.photometry(len(collection) - 1)["I"]) == 80
            time.sleep(0.001)
    assert (writer.result(), sizes) == ([0] * 6, {6, 40})


@pytest.mark.parametrize("name", ["", "..", "../x", "a/b", ".hidden", "x" * 65, "x\n"])
def test_a_name_cannot_be_a_path(empty_home, name):
    for action in (open_collection, registry.remove, registry.require_free):
        with pytest.raises(VarstarError, match="cannot name a collection"):
            action(name)
