import os
import pickle
import shutil
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import redis

from tests.serving import work
from tests.serving.processes import free_port, redis_server
from varstar_dash.errors import VarstarError
from varstar_dash.web.cache import backends
from varstar_dash.web.cache.shelves import cached, in_turn, keep, recall


def ask(server, function, *args, **kwargs):
    with server.app_context():
        return function(*args, **kwargs)


def entries(tmp_path, shelf="results"):
    return sorted(tmp_path.glob(f"cache/*/{shelf}/*"))


class Trap:
    """Leaves a file if it is ever unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_twenty_equal_requests_to_two_workers_compute_once(make_server, backend, log, tmp_path):
    workers = [make_server(**backend), make_server(**backend)] * 10
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(lambda one: ask(one, cached, work.echo, log, 7, 0.2), workers))
    assert answers == [7] * 20
    assert len(work.runs(log)) == 1
    assert len(entries(tmp_path)) == (0 if backend else 1)
    assert not entries(tmp_path, "locks")


def test_none_is_cached_and_an_error_is_not(make_server, log):
    for server in make_server(), make_server():
        assert ask(server, cached, work.echo, log, None) is None
        with pytest.raises(VarstarError, match="Too few"):
            ask(server, cached, work.refuse, log)
    assert len(work.runs(log)) == 3


def test_a_damaged_entry_is_computed_again(make_server, log, tmp_path):
    value = np.arange(1000.0)
    ask(make_server(), cached, work.echo, log, value)
    (entry,) = entries(tmp_path)
    good = entry.read_bytes()
    flipped = bytearray(good)
    flipped[len(good) // 2] ^= 1
    for count, bad in enumerate([flipped, good[:-1], good[:10], b""], 2):
        entry.write_bytes(bad)
        assert np.array_equal(ask(make_server(), cached, work.echo, log, value), value)
        assert len(work.runs(log)) == count


def test_an_entry_is_not_served_under_another_key(make_server, log, tmp_path):
    for value in 1, 2:
        ask(make_server(), cached, work.echo, log, value)
    shutil.copy(*entries(tmp_path))
    assert [ask(make_server(), cached, work.echo, log, value) for value in (1, 2)] == [1, 2]


def test_what_the_server_did_not_write_is_never_unpickled(make_server, redis_url, log, tmp_path):
    ask(make_server(redis_url=redis_url), cached, work.echo, log, 7)
    with redis.from_url(redis_url) as client:
        (key,) = client.keys()
        assert client.ttl(key) > 0
        client.set(key, client.get(key)[:32] + pickle.dumps(Trap(tmp_path / "sprung")))
    assert ask(make_server(redis_url=redis_url), cached, work.echo, log, 7) == 7
    assert not (tmp_path / "sprung").exists()


def test_the_disk_stands_in_until_redis_comes_back(make_server, log, tmp_path, monkeypatch):
    monkeypatch.setattr(backends, "_REDIS_REST", 0)
    port = free_port()
    workers = [make_server(redis_url=f"redis://127.0.0.1:{port}") for _ in range(2)]
    assert [ask(worker, cached, work.echo, log, 7) for worker in workers] == [7, 7]
    assert ask(workers[1], recall, ask(workers[0], keep, "file")) == "file"
    with redis_server(tmp_path, port) as url, redis.from_url(url) as client:
        assert [ask(worker, cached, work.echo, log, 8) for worker in workers] == [8, 8]
        assert client.dbsize() == 1
    assert ask(workers[0], cached, work.echo, log, 9) == 9
    assert len(work.runs(log)) == 3


def test_the_disk_cache_keeps_to_its_limit_and_keeps_what_is_used(make_server, log, tmp_path):
    workers = [make_server(cache_mb=8) for _ in range(2)]
    rng = np.random.default_rng(0)
    ask(workers[0], cached, work.echo, log, "favourite")
    for turn, size in enumerate(rng.integers(1, 900_000, 40)):
        ask(workers[turn % 2], cached, work.echo, log, rng.bytes(size))
        assert sum(entry.stat().st_size for entry in entries(tmp_path)) <= 6_000_000
        if turn % 4 == 0:
            ask(make_server(cache_mb=8), cached, work.echo, log, "favourite")
    assert len(work.runs(log)) == 41


def test_a_result_too_large_to_store_is_still_returned(make_server, log, tmp_path):
    value = bytes(7_000_000)
    assert ask(make_server(cache_mb=8), cached, work.echo, log, value) == value
    assert not entries(tmp_path)


def test_the_folder_is_private_even_after_it_is_deleted(make_server, log, tmp_path):
    server = make_server()
    (folder,) = (tmp_path / "cache").iterdir()
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    shutil.rmtree(folder, ignore_errors=True)
    assert ask(server, cached, work.echo, log, 7) == 7
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_a_link_in_place_of_the_folder_is_refused(make_server, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / f"varstar-dash-{os.getuid()}").symlink_to(tmp_path)
    with pytest.raises(VarstarError, match="VARSTAR_CACHE_DIR"):
        make_server()


def test_an_upload_is_recalled_by_its_key_alone(make_server, tmp_path):
    first, second = make_server(), make_server()
    keys = [ask(first, keep, b"time,mag") for _ in range(2)]
    assert keys[0] != keys[1]
    assert ask(second, recall, keys[0]) == b"time,mag"
    for wrong in [keys[0][:-1], entries(tmp_path, "uploads")[0].name, "../secret", None, {}]:
        with pytest.raises(VarstarError, match="expired"):
            ask(second, recall, wrong)


def test_an_old_upload_is_deleted(make_server, tmp_path, monkeypatch):
    server = make_server()
    key = ask(server, keep, b"time,mag")
    later = time.time() + backends.LIFETIME + 1
    monkeypatch.setattr(time, "time", lambda: later)
    server.extensions["varstar.caches"].uploads.sweep()
    assert not entries(tmp_path, "uploads")
    with pytest.raises(VarstarError, match="expired"):
        ask(server, recall, key)


def test_an_upload_with_no_room_is_refused(make_server):
    with pytest.raises(VarstarError, match="no room"):
        ask(make_server(cache_mb=8), keep, bytes(3_000_000))


def test_large_samples_are_worked_on_one_at_a_time_and_small_ones_do_not_wait(make_server):
    server, running, most = make_server(), [], {}

    def fit(sample):
        running.append(sample)
        time.sleep(0.2)
        most[len(sample)] = max(most.get(len(sample), 0), running.count(sample))
        running.remove(sample)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda size: ask(server, in_turn, fit, range(size)), [10**5, 100] * 3))
    assert most[10**5] == 1
    assert most[100] > 1
