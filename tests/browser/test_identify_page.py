import csv
import gzip
import io
import tarfile

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe

ZTF = "ztf_irsa_dde60_zr.csv"
DDE_60 = 1.7764


@pytest.fixture
def files(real_data):
    return real_data / "lightcurve-files"


@pytest.fixture
def tab(visit, ogle):
    return visit("identify?collection=ogle")


def drop(tab, *files):
    """Choose files, each a path or a (name, bytes) pair, and wait for the answer."""
    pairs = [file if isinstance(file, tuple) else (file.name, file.read_bytes()) for file in files]
    payloads = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in pairs]
    with tab.page.expect_request(lambda request: "arriving" in (request.post_data or "")):
        tab.page.set_input_files("input[type=file]", payloads)
    return tab.settle()


def period(tab):
    return float(tab.page.inner_text("#identify-found").split()[0])


def star_class(tab):
    return tab.page.inner_text(".headline:visible h2")


def test_a_ztf_file_gets_its_period_and_class_and_can_be_refolded(tab, visit, files, monkeypatch):
    assert "Balanced accuracy 9" in tab.page.inner_text("#identify-confusion")
    drop(tab, files / ZTF)
    assert period(tab) == pytest.approx(DDE_60, abs=5e-5)
    assert star_class(tab) == "EB"
    assert "differs from the reference's, I" in tab.page.inner_text("#identify-verdict")
    assert "flagged in catflags (59)" in tab.page.inner_text("#identify-read")
    assert tab.page.locator(".thumb").count() == 6
    assert "Highest peak" in tab.words("identify-residuals")
    violations = Axe().run(tab.page).response["violations"]
    assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == []

    assert period(tab.press("× 2")) == pytest.approx(2 * DDE_60, abs=1e-4)
    peak = tab.plot("identify-periodogram", "['x', 'y'].map((a) => plot._fullData[1][a][0])")
    assert period(tab.click_at("identify-periodogram", *peak)) == pytest.approx(
        DDE_60 / 2, abs=1e-4
    )
    assert period(tab.press("× 2")) == pytest.approx(DDE_60, abs=1e-4)

    monkeypatch.chdir(files)
    exec(tab.python(), names := {})
    assert names["result"].period == pytest.approx(period(tab), rel=1e-9)
    marked = tab.plot("identify-place", "plot.data.at(-1).y[0]")
    assert names["pcs"][0] == pytest.approx(marked, rel=1e-5)

    # The address holds the view but not the upload, which stays with this tab through a reload.
    view = tab.page.url.removeprefix(tab.url)
    assert period(tab.open(view)) == pytest.approx(names["result"].period, rel=1e-9)
    stranger = visit(view)
    assert stranger.page.is_visible(".invitation")
    assert ZTF not in stranger.page.content()


def test_bad_files_spoil_no_batch_and_names_stay_text(tab, files, sdss, real_data, tmp_path):
    time = np.sort(np.random.default_rng(0).uniform(0, 300, 200))
    noise = np.c_[time, np.random.default_rng(1).normal(15, 0.1, 200)]
    np.savetxt(text := io.BytesIO(), noise)
    script = "=cmd<img src=x onerror=alert(1)><script>.csv"
    batch = {
        script: ((files / "linear_14752041.csv").read_bytes(), "EB"),
        "empty.csv": (b"", "is empty"),
        "page.csv": (b"<!DOCTYPE html><html><body>Not found</body></html>", "web page"),
        "binary.dat": (bytes(range(256)) * 20, "binary"),
        "one.csv": (b"time,mag\n1,15\n", "1 usable point"),
        "flat.csv": (b"time,mag\n" + b"".join(b"%d,15\n" % day for day in range(30)), "constant"),
        "bomb.gz": (gzip.compress(bytes(51 * 10**6), 1), "more than 50 MB"),
        "noise.dat": (text.getvalue(), "No significant period"),
        "4099.csv": ((files / "sdss_s82_rrab_4099.csv").read_bytes(), "RRab"),
    }
    drop(tab, *((name, data) for name, (data, _) in batch.items()))
    lines = tab.page.locator(".batch tbody tr").all_text_contents()
    for line, (name, (_, expected)) in zip(lines, batch.items(), strict=True):
        assert line.startswith(name)
        assert expected in line.removeprefix(name)
    assert tab.page.inner_text("#identify-read h2") == script
    assert tab.page.locator("#page img, #page script").count() == 0

    tab.press("÷ 2").press("empty.csv", ".batch")
    assert "is empty" in tab.page.inner_text("#identify-read")
    assert star_class(tab.press("noise.dat", ".batch")) == "No significant period"
    tab.press("4099.csv", ".batch").choose("identify-band", "g · 59")
    assert "in band g" in tab.page.inner_text("#identify-read")

    # Each file keeps its own edits, on the page and in the download.
    rows = list(csv.DictReader(tab.save("identify-results", "csv").read_text().splitlines()))
    assert [row["file"] for row in rows] == [f"'{script}", *list(batch)[1:]]
    assert float(rows[0]["period"]) == pytest.approx(0.72988 / 2, abs=1e-5)
    assert (rows[-1]["band"], rows[-1]["class"]) == ("g", "RRab")
    assert period(tab.press(script, ".batch")) == pytest.approx(0.72988 / 2, abs=1e-5)

    tab.press("Remove this")
    assert tab.page.inner_text("#identify-read h2") == "empty.csv"
    assert tab.press("Remove all").page.is_visible(".invitation")

    # An oversize file is refused by name, unsent, and a spectrum is told from a light curve.
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(3 * 10**9)
    tab.page.set_input_files("input[type=file]", huge)
    tab.page.wait_for_selector("text=huge.csv holds more than 50 MB")

    with tarfile.open(real_data / "sdss" / "spectra.tar.gz") as archive:
        member = next(one for one in archive if one.isfile() and "cv/" in one.name)
        drop(tab, ("nova.txt", archive.extractfile(member).read()))
    assert star_class(tab) == "CV"
    assert tab.plot("identify-plane", "plot.data.at(-1).name") == "nova.txt"


def test_back_does_not_hand_a_removed_files_period_to_another(tab, files):
    drop(tab, files / ZTF, files / "sdss_s82_rrab_4099.csv")
    tab.press("× 2").press("Remove this").page.go_back()
    assert period(tab.settle()) == pytest.approx(0.641754, abs=1e-4)
