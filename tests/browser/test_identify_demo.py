"""The Identify page on the demo, with simulated files."""

import csv
import gzip
import io

import numpy as np
import pytest
from astropy.table import Table
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import varstar_dash as vd
from tests.browser.identifying import (
    curve_file,
    cv_file,
    drop,
    lines,
    period,
    send,
    spectrum_file,
    star_class,
    type_in,
)
from tests.reference.periods import eclipses, sawtooth
from tests.serving.processes import serving

PAGE = "identify?collection=demo&spectra=demo-spectra"
LYRAE = curve_file("lyrae.csv", 0.57, bands="IV")
BINARY = curve_file("binary.csv", 3.3, eclipses(0.6, 0.2))


def near(days):
    return pytest.approx(days, rel=1e-4)


@pytest.fixture
def tab(visit, demo, demo_spectra):
    return visit(PAGE)


def test_a_file_gets_its_period_and_class_and_can_be_refolded(tab, visit, tmp_path, monkeypatch):
    assert "Balanced accuracy 9" in tab.page.inner_text("#identify-confusion")
    drop(tab, LYRAE)
    assert (period(tab), star_class(tab)) == (near(0.57), "RRab")
    assert "reference is simulated" in tab.page.inner_text("#identify-verdict")
    assert tab.page.locator(".thumb").count() == 6
    assert "Highest peak" in tab.words("identify-residuals")
    violations = Axe().run(tab.page).response["violations"]
    assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == []

    assert period(tab.press("× 2")) == near(1.14)
    peak = tab.plot("identify-periodogram", "['x', 'y'].map((a) => plot._fullData[1][a][0])")
    clicked = period(tab.click_at("identify-periodogram", *peak))
    assert clicked == near(0.57)
    tab.page.press("#identify-period", "ArrowUp")
    tab.page.wait_for_timeout(500)
    assert clicked < period(tab.settle()) < clicked + 1e-4
    tab.page.go_back()
    assert period(tab.settle()) == clicked

    monkeypatch.chdir(tmp_path)
    (tmp_path / LYRAE[0]).write_bytes(LYRAE[1])
    exec(tab.python(), names := {})
    assert names["result"].period == clicked
    marked = tab.plot("identify-place", "plot.data.at(-1).y[0]")
    assert names["pcs"][0] == pytest.approx(marked, rel=1e-5)

    # The address holds the view but not the upload, which stays with this tab through a reload.
    view = tab.page.url.removeprefix(tab.url)
    assert period(tab.open(view)) == clicked
    stranger = visit(view)
    assert stranger.page.is_visible(".invitation")
    assert LYRAE[0] not in stranger.page.content()


def test_bad_files_spoil_no_batch_and_names_stay_text(tab, tmp_path):
    time = np.sort(np.random.default_rng(0).uniform(0, 300, 200))
    np.savetxt(text := io.BytesIO(), np.c_[time, np.random.default_rng(1).normal(15, 0.1, 200)])
    script = "=cmd<img src=x onerror=alert(1)><script>.csv"
    batch = {
        script: (BINARY[1], "EB"),
        "empty.csv": (b"", "is empty"),
        "page.csv": (b"<!DOCTYPE html><html><body>Not found</body></html>", "web page"),
        "binary.dat": (bytes(range(256)) * 20, "binary"),
        "one.csv": (b"time,mag\n1,15\n", "1 usable point"),
        "flat.csv": (b"time,mag\n" + b"".join(b"%d,15\n" % day for day in range(30)), "constant"),
        "bomb.gz": (gzip.compress(bytes(51 * 10**6), 1), "more than 50 MB"),
        "noise.dat": (text.getvalue(), "No significant period"),
        "lyrae.csv": (LYRAE[1], "RRab"),
    }
    drop(tab, *((name, data) for name, (data, _) in batch.items()))
    for line, (name, (_, expected)) in zip(lines(tab), batch.items(), strict=True):
        assert line.startswith(name)
        assert expected in line.removeprefix(name)
    assert tab.page.locator("#page img, #page script").count() == 0

    tab.press("÷ 2").press("empty.csv", ".batch")
    assert "is empty" in tab.page.inner_text("#identify-read")
    assert star_class(tab.press("noise.dat", ".batch")) == "No significant period"
    tab.press("lyrae.csv", ".batch").page.click("#identify-band")
    tab.page.get_by_role("option", name="V ·").click()
    assert "in band V" in tab.settle().page.inner_text("#identify-read")

    # Each file keeps its own edits, on the page and in the download.
    rows = list(csv.DictReader(tab.save("identify-results", "csv").read_text().splitlines()))
    assert [row["file"] for row in rows] == [f"'{script}", *list(batch)[1:]]
    assert float(rows[0]["period"]) == near(1.65)
    assert (rows[-1]["band"], rows[-1]["class"]) == ("V", "RRab")
    assert period(tab.press(script, ".batch")) == near(1.65)

    # Back does not hand a removed file's period to another.
    tab.press("Remove this")
    assert tab.page.inner_text("#identify-read h2") == "empty.csv"
    tab.page.go_back()
    assert period(tab.settle()) == near(0.57)
    assert tab.press("Remove all").page.is_visible(".invitation")

    # An oversize file is refused by name, unsent.
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(3 * 10**9)
    tab.page.set_input_files("input[type=file]", huge)
    tab.page.wait_for_selector("text=huge.csv holds more than 50 MB")


def test_an_address_leaves_the_edits_of_the_tabs_files_alone(tab):
    drop(tab, LYRAE).press("× 2")
    for address in (PAGE, f"{PAGE}&period=7.7&band=V"):
        assert period(tab.open(address)) == near(1.14)
        assert "in band I" in tab.page.inner_text("#identify-read")
    assert period(tab.follow("data").follow(PAGE)) == near(1.14)


def test_a_period_typed_just_before_a_click_stays_with_its_star(tab):
    drop(tab, LYRAE, BINARY)
    row = tab.page.locator(".batch").get_by_text("binary.csv").bounding_box()
    tab.page.fill("#identify-period", "0.123")
    tab.page.mouse.click(row["x"] + 5, row["y"] + 5)
    tab.page.wait_for_timeout(500)
    assert period(tab.settle()) == near(3.3)
    assert period(tab.press("lyrae.csv", ".batch")) == 0.123


def test_a_button_of_the_last_star_does_not_refold_the_next(tab):
    drop(tab, LYRAE, BINARY)
    tab.page.evaluate(
        """() => ["tr[data-file='2']", "[data-times='2']", ".candidates button:last-child"]
            .forEach((selector) => document.querySelector(selector).click())"""
    )
    assert period(tab.settle()) == near(3.3)
    assert "yours" not in tab.page.inner_text("#identify-found")


def test_a_click_in_the_period_box_changes_nothing(tab):
    drop(tab, LYRAE).page.click("#identify-period")
    tab.page.click("#identify-epoch")
    type_in(tab, "shortest", 1)
    assert "0.57" not in tab.page.inner_text("#identify-verdict .section")
    assert tab.page.input_value("#identify-epoch") == ""


@pytest.mark.parametrize("text", ["0.00000000001", "0"])
def test_an_unusable_period_is_explained_everywhere_and_can_be_reset(tab, text):
    type_in(drop(tab, LYRAE, BINARY), "period", text)
    assert "period" in tab.page.inner_text("#identify-read .problem")
    assert tab.page.inner_text("#identify-read .problem") in lines(tab)[0]
    assert period(tab.press("Reset")) == near(0.57)


def test_an_epoch_on_another_offset_is_converted_or_refused(tab):
    type_in(drop(tab, LYRAE), "epoch", 2458100.75)
    assert "58100.25000" in tab.page.inner_text("#identify-verdict .facts")
    type_in(tab, "epoch", 8100.75)
    assert "another offset" in tab.page.inner_text("#identify-read .problem")


def test_a_spectrum_gets_a_score_or_its_own_reason(tab):
    drop(tab, spectrum_file("flat.csv", np.geomspace(3800, 9200, 900), 2.0))
    assert "same flux at every wavelength" in tab.page.inner_text(".centre")
    drop(tab, cv_file("nova.csv"))
    assert star_class(tab) == "CV"
    assert tab.plot("identify-plane", "plot.data.at(-1).name") == "nova.csv"


def test_the_batch_table_shows_every_caution_and_failure_in_full(tab):
    wordy = (
        "wordy.csv",
        b"time," + b",".join(b"column_%d" % n for n in range(9)) + b"\n" + b"1," * 9,
    )
    drop(
        tab, curve_file("few.csv", 0.57, points=40), curve_file("blue.csv", 0.57, bands="B"), wordy
    )
    few, blue, _ = lines(tab)
    assert "40 points outline the shape poorly" in few
    assert "The band, B, differs" in blue
    assert "reference is simulated" in tab.page.inner_text(".batch")
    cut = "(cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth).length"
    assert tab.page.locator(".batch td").evaluate_all(cut) == 0


def test_a_table_carries_its_parameters_and_the_references_content_id(tab, demo):
    type_in(drop(tab, LYRAE), "period", 1.14)
    saved = Table.read(tab.save("identify-results", "ecsv"), format="ascii.ecsv")
    assert list(saved["content_id"]) == [demo.key]
    assert saved.meta["parameters"]["edits"] == [{"file": "lyrae.csv", "period": 1.14}]


def test_waiting_ends_with_an_outage_and_the_next_drop_works(tab):
    drop(tab, LYRAE).page.route("**/*", lambda route: route.abort())
    send(tab, BINARY)
    expect(tab.page.locator("#identify-drop")).to_contain_class("busy")
    tab.page.locator("[data-table=identify-results][data-save=csv]").dispatch_event("click")
    expect(tab.page.locator("#connection-alert")).to_contain_text("not answering", timeout=30_000)
    expect(tab.page.locator("#identify-drop")).not_to_contain_class("busy")
    expect(tab.page.locator("#saving")).to_be_hidden()
    tab.page.unroute_all()
    tab.faults.clear()
    assert period(drop(tab, BINARY)) == near(3.3)
    assert len(lines(tab)) == 2


def test_the_whole_page_follows_a_replaced_reference_and_outlives_a_removed_one(
    visit, empty_home, cli, tmp_path
):
    def publish(name, *options):
        forms = {name: (sawtooth, 0.57), "dipper": (eclipses(0.6, 0.2), 3.3)}
        stars = [(f"{kind}-{n}", kind, *forms[kind]) for kind in forms for n in range(6)]
        (folder := tmp_path / name).mkdir()
        for id, _, form, days in stars:
            (folder / f"{id}.csv").write_bytes(curve_file(id, days, form)[1])
        rows = "".join(f"{id},{kind},{days}\n" for id, kind, _, days in stars)
        (catalogue := tmp_path / "stars.csv").write_text(f"id,class,period\n{rows}")
        cli("import", "curves", catalogue, "--photometry", folder, "--name", "own", *options)

    publish("before")
    with serving("--workers", 1) as served:
        tab = visit("identify?collection=own", url=served.url)
        type_in(drop(tab, LYRAE, BINARY), "period", 0.57)
        assert star_class(tab) == "before"

        publish("after", "--replace")
        expect(tab.page.locator("#identify-class")).to_have_text("after", timeout=60_000)
        assert "after" in lines(tab.settle())[0]
        assert "before" not in tab.page.inner_text("#identify-page")
        saved = Table.read(tab.save("identify-results", "ecsv"), format="ascii.ecsv")
        assert set(saved["content_id"]) == {vd.open_collection("own").key}

        cli("remove", "own")
        expect(tab.page.locator("#identify-read .problem")).to_contain_text("own", timeout=60_000)
        assert [line.split(".")[0] for line in lines(tab.settle())] == ["lyrae", "binary"]
        assert "after" not in tab.page.inner_text("#identify-page")
        assert tab.page.input_value("#identify-period") == "0.57"
        tab.page.close()


def test_a_saved_fold_names_its_file_star_and_period(tab, demo):
    named = LYRAE[1].replace(b"True", b"True,RR Sim").replace(b"simulated", b"simulated,name")
    type_in(drop(tab, ("lyrae.csv", named)), "period", 0.57)
    for graph in ("folded", "periodogram", "place"):
        drawing = tab.save(f"identify-{graph}", "svg").read_text()
        assert "lyrae.csv · RR Sim · band I · P = 0.57 d" in drawing
        assert demo.key in drawing
