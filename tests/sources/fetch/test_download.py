import gzip
from contextlib import closing
from itertools import pairwise

import numpy as np
import pytest

from tests.sources.mirror import isolate, mirroring
from varstar_dash.errors import VarstarError
from varstar_dash.sources.fetch import download
from varstar_dash.sources.fetch.download import Downloader, Remote, public_address

DATA = np.random.default_rng(0).bytes(600_000)


@pytest.fixture
def mirror(monkeypatch):
    isolate(monkeypatch)
    with mirroring({"a": DATA}) as server:
        yield server


@pytest.fixture
def get(mirror, tmp_path):
    def get_files(*names, url=None, **options):
        remotes = [Remote(((url or mirror.url) + name,), tmp_path / name) for name in names]
        with closing(Downloader(**options)) as downloader:
            failed = downloader.get(remotes, "Files", size=len(DATA))
        return {remote.path.name: failure.reason for remote, failure in failed.items()}

    return get_files


@pytest.mark.parametrize("ranges", [True, False])
def test_a_dropped_download_resumes_or_starts_again(mirror, get, tmp_path, ranges):
    mirror.ranges = ranges
    mirror.faults["a"] = ["drop", "hang up", 503, "drop"]
    assert get("a") == {}
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [DATA]
    # Each drop comes half-way through what was left to send.
    assert (int(mirror.requests[-1][2][6:-1]) > len(DATA) // 2) == ranges


def test_a_later_run_resumes_unless_the_file_has_changed(mirror, get, tmp_path):
    for content in DATA, DATA[::-1]:
        mirror.files["a"], mirror.faults["a"] = DATA, ["drop", *[500] * download.ATTEMPTS]
        assert "500" in get("a")["a"]
        mirror.files["a"] = content
        assert get("a") == {}
        assert mirror.requests[-1][2].startswith("bytes=")
        assert (tmp_path / "a").read_bytes() == content
        (tmp_path / "a").unlink()


def test_pauses_grow_and_a_server_that_names_one_is_obeyed(mirror, get, monkeypatch):
    monkeypatch.setattr(download, "FIRST_PAUSE", 0.05)
    mirror.faults["a"] = [503, 503, 503, 429]
    assert get("a") == {}
    pauses = [later[0] - earlier[0] for earlier, later in pairwise(mirror.requests)]
    assert np.all(np.array(pauses) >= [0.05, 0.1, 0.2, 1])


def test_failures_are_named_and_do_not_cost_the_rest(mirror, get, tmp_path):
    mirror.faults.update(page=["page"] * 9, secret=[403])
    assert get("gone", "page", "secret", "a") == {
        "gone": "not on the server",
        "page": "the server sent a web page in its place",
        "secret": "the server answers 403 Forbidden",
    }
    assert [path.name for path in tmp_path.iterdir()] == ["a"]
    assert len(mirror.asked("gone")) == 1


def test_a_server_that_is_down_is_left_alone(mirror, get):
    names = [f"f{n}" for n in range(100)]
    mirror.faults.update({name: [503] * 9 for name in names})
    with pytest.raises(VarstarError, match="keeps failing: the server answers 503"):
        get(*names)
    assert len({target for _, target, _ in mirror.requests}) < 20


def test_only_a_few_connections_are_open_at_once(mirror, get):
    names = [f"f{n}" for n in range(15)]
    mirror.faults.update({name: ["slow"] for name in names})
    get(*names)
    assert 1 < mirror.busiest <= download.CONNECTIONS


def test_an_archive_labelled_as_compressed_in_transit_stays_packed(mirror, get, tmp_path):
    mirror.files["a.gz"], mirror.faults["a.gz"] = gzip.compress(b"points"), ["labelled gzip"]
    assert get("a.gz") == {}
    assert gzip.decompress((tmp_path / "a.gz").read_bytes()) == b"points"


def test_the_proxy_in_the_environment_is_used(mirror, get, monkeypatch):
    with mirroring({}) as archive:
        monkeypatch.setenv("http_proxy", mirror.url)
        assert get("a", url=archive.url) == {}
    assert [target for _, target, _ in mirror.requests] == [archive.url + "a"]
    assert archive.requests == []


def test_progress_counts_bytes(get):
    reports = []
    get("a", progress=lambda *report: reports.append(report))
    assert reports[-1] == ("Files", len(DATA), len(DATA))


def test_an_address_is_checked_and_shown_without_its_password():
    assert public_address("http://me:secret@127.0.0.1:80/x/") == "http://127.0.0.1:80/x/"
    with pytest.raises(VarstarError, match="not a web address"):
        public_address("archive/ogle")
