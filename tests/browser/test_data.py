"""The Data page, and collections that change while the server runs."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import varstar_dash as vd
from tests.serving.processes import serving
from varstar_dash.sources.curves.importing import import_curves
from varstar_dash.store.registry import remove

SCRIPT, FORMULA = "<script>alert(1)</script>", "=cmd|x"
SOON = {"timeout": 60_000}


@pytest.fixture
def publish(empty_home, tmp_path):
    """Import a collection: always the same ids and periods, with shapes that depend on `seed`."""

    def build(seed, name="mine"):
        rng = np.random.default_rng(seed)
        periods = {f"star {n}": 0.4 + 0.37 * n for n in range(29)} | {"<b>bold</b>": 3.3}
        curves = []
        for star, period in periods.items():
            time = rng.uniform(0, 300, 60)
            angle = 2 * np.pi * time / period
            mag = 15 - np.cos(angle) + rng.uniform(0, 0.5) * np.sin(2 * angle + rng.uniform(0, 6))
            curves.append(pd.DataFrame({"id": star, "time": time, "mag": mag}))
        pd.concat(curves).to_csv(tmp_path / "points.csv", index=False)
        stars = pd.Series(periods | {SCRIPT: 1, FORMULA: 1}, name="period")
        stars.to_csv(tmp_path / "stars.csv", index_label="id")
        paths = tmp_path / "stars.csv", tmp_path / "points.csv"
        return import_curves(*paths, name=name, replace=True)

    return build


def test_the_page_gives_counts_provenance_citations_and_what_was_left_out(visit, ogle):
    tab = visit("data?collection=demo")
    assert "Simulated data" in tab.page.text_content("#data-heading")
    tab.press("ogle", "#data-collections")
    assert tab.page.url.endswith("data?collection=ogle")
    assert "Simulated" not in tab.page.text_content("#data-heading")
    rows = tab.page.locator("#data-counts tbody tr").all_inner_texts()
    assert [row.split()[:2] for row in rows] == [
        [name, f"{count:,}"] for name, count in ogle.manifest.counts.items()
    ]
    assert ogle.key in tab.page.text_content("#data-provenance")
    assert tab.page.text_content("#data-citations").splitlines() == list(ogle.manifest.citations)

    saved = pd.read_csv(tab.save("data-left-out-table", "csv"))
    assert saved.groupby("reason")["id"].agg(list).to_dict() == ogle.manifest.left_out
    star = saved["id"].iloc[len(saved) // 2]
    tab.page.fill("#data-find", star.lower())
    expect(tab.page.locator("#data-left-out .quiet")).to_have_text(star, **SOON)


def test_a_collection_added_replaced_or_removed_takes_effect_without_a_restart(
    visit, publish, empty_home
):
    def assert_explore_shows(collection):
        tab.press("Open in Explore")
        table = pd.read_csv(tab.save("explore-scores", "csv"))
        np.testing.assert_allclose(
            table["pc1"], vd.analyse(collection.select()).pcs[:, 0], atol=1e-4
        )
        assert "<b>bold</b>" in set(table["id"])
        tab.press("Data", "nav")

    publish(0, "other")  # a server with no collection would build the demo
    with serving("--workers", 2, VARSTAR_HOME=empty_home) as server:
        tab = visit("data", url=server.url)
        listing, provenance = map(tab.page.locator, ("#data-collections", "#data-provenance"))
        expect(listing).not_to_contain_text("mine")

        first = publish(1)
        expect(provenance).to_contain_text(first.key, **SOON)
        expect(listing).to_contain_text("mine30 stars", **SOON)
        expect(tab.page.locator("#data-left-out")).to_contain_text(f"{SCRIPT}, {FORMULA}", **SOON)
        assert "\n=cmd" not in tab.save("data-left-out-table", "csv").read_text()
        assert_explore_shows(first)

        second = publish(2)
        assert not np.allclose(*(vd.analyse(c.select()).pcs[:, 0] for c in (first, second)))
        expect(provenance).to_contain_text(second.key, **SOON)
        assert_explore_shows(second)

        remove("mine")
        expect(listing).not_to_contain_text("mine", **SOON)
        expect(provenance).to_be_hidden(**SOON)
        tab.press("Explore", "nav")
        assert "no collection named 'mine'" in tab.page.text_content("#page")
        tab.page.close()
