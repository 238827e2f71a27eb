"""What the Identify page computes once, and what it must compute again."""

import pickle

import pytest
from flask import Flask

from tests.browser.identifying import curve_file
from varstar_dash.analysis.identify import pipeline
from varstar_dash.formats.tables import reader
from varstar_dash.web.cache.shelves import Caches, keep
from varstar_dash.web.pages.identify.results import identified, pipeline_of
from varstar_dash.web.pages.identify.sidebar import _reading_menus
from varstar_dash.web.pages.identify.uploads import EditedFile, Upload
from varstar_dash.web.pages.identify.view import View
from varstar_dash.web.settings import Settings


@pytest.fixture
def calls(monkeypatch, tmp_path):
    """The names of the slow steps that have run in a server of its own."""
    made = []

    def count(module, name):
        step = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, **k: made.append(name) or step(*a, **k))

    count(pipeline, "read_either")
    count(pipeline, "find_period")
    count(pipeline, "judge")
    count(pickle, "loads")
    monkeypatch.setenv("VARSTAR_CACHE_DIR", str(tmp_path))
    Caches(server := Flask(__name__), Settings.from_environment())
    with server.app_context():
        yield made


def test_a_refold_neither_reads_nor_unpickles_and_is_judged_once_for_all_plots(demo, calls):
    upload = Upload("star.csv", ticket=keep(curve_file("", 0.57)[1]))
    view = View(collection="demo")
    assert identified(pipeline_of(view), EditedFile(upload)).period == pytest.approx(0.57, 1e-4)
    calls.clear()
    for _ in range(5):
        assert identified(pipeline_of(view), EditedFile(upload, {"period": "1.14"})).period == 1.14
    assert calls == ["judge"]


def test_a_bad_file_is_parsed_once(demo, calls):
    file = EditedFile(Upload("one.csv", ticket=keep(b"time,mag\n1,15\n")))
    for _ in range(3):
        with pytest.raises(ValueError, match="1 usable point"):
            identified(pipeline_of(View(collection="demo")), file)
    assert calls == ["read_either"]


def test_a_file_that_is_too_large_is_not_tried_in_other_ways(demo, calls, monkeypatch):
    parsed, parse = [], reader._read_any
    monkeypatch.setattr(reader, "_read_any", lambda *a, **k: parsed.append(1) or parse(*a, **k))
    wide = b"time,mag" + b",c" * 2000 + b"\n" + b"1," * 2001 + b"1\n"
    file, view = EditedFile(Upload("wide.csv", ticket=keep(wide))), View(collection="demo")
    with pytest.raises(ValueError, match="limit for one file"):
        identified(pipeline_of(view), file)
    assert _reading_menus(view, file) == {}
    assert len(parsed) == 1
