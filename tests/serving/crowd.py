"""Many users at once on a real server, each checked against the Python API."""

import itertools
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

import varstar_dash as vd
from tests.serving.processes import serving, wait_until
from tests.serving.tab import Tab
from tests.support import ROOT
from varstar_dash.web.figures.base import untyped

_SHARED_SEED = 999_999
_CHECKED_POINTS = 200


@dataclass
class Outcome:
    """`waits` are seconds from an action to its last reply. `fits` counts computations by seed."""

    waits: dict = field(default_factory=lambda: {"refit": [], "click": []})
    seen: list = field(default_factory=list)
    fits: Counter = field(default_factory=Counter)
    requests: int = 0
    repeats: int = 0

    @property
    def shared_fits(self):
        return self.fits[_SHARED_SEED]


def crowd(collection, folder, *, users, seconds, thinking, **variables):
    """First all users ask for one view; then each goes its own way, and a worker is killed.

    A user refits, then clicks a star, and pauses for about `thinking` seconds after each. Any
    failed request raises.
    """
    outcome, log = Outcome(), folder / "fits"
    command = [sys.executable, "-m", "tests.serving.counted"]
    variables |= {"FIT_LOG": log, "VARSTAR_CACHE_DIR": folder}
    with (
        serving("--workers", 2, command=command, cwd=ROOT, **variables) as served,
        ThreadPoolExecutor(users) as pool,
    ):
        tabs = [Tab(served.url) for _ in range(users)]
        query = f"collection={collection.name}&seed={_SHARED_SEED}"
        for tab in pool.map(lambda tab: tab.open(query), tabs):
            outcome.seen.append(_seen(tab, {"seed": _SHARED_SEED, "clusters": 4}))

        finish = threading.Event()
        running = [
            pool.submit(_use, tab, user, collection, thinking, finish, outcome)
            for user, tab in enumerate(tabs)
        ]
        try:
            time.sleep(seconds / 2)
            victim = served.workers()[0]
            victim.kill()
            wait_until(lambda: len(set(served.workers()) - {victim}) == 2)
            time.sleep(seconds / 2)
        finally:
            finish.set()
        for user in running:
            user.result()
    outcome.fits.update(map(int, log.read_text().split()))
    outcome.requests = sum(tab.requests for tab in tabs)
    outcome.repeats = sum(tab.repeats for tab in tabs)
    return outcome


def _use(tab, user, collection, thinking, finish, outcome):
    rng = np.random.default_rng(user)
    blocks = [block for block in collection.blocks if block.stop - block.start >= 50]

    def act(kind, **fields):
        start = time.perf_counter()
        tab.set(**fields)
        outcome.waits[kind].append(time.perf_counter() - start)
        finish.wait(rng.uniform(0, 2 * thinking))

    for turn in itertools.count(1):
        picked = [blocks[at] for at in rng.choice(len(blocks), rng.integers(1, 4), replace=False)]
        choice = {
            "galaxies": sorted({block.galaxy for block in picked}),
            "classes": sorted({block.star_class for block in picked}),
            "clusters": int(rng.integers(2, 8)),
            "seed": 1000 * user + turn,  # so that no two choices share a cache entry
        }
        act("refit", **choice)
        outcome.seen.append(_seen(tab, choice))
        row = int(rng.integers(picked[0].start, picked[0].stop))
        act("click", star=collection.stars["id"].iloc[row])
        drawn = [untyped(trace["y"]) for trace in tab.values["explore-folded"]["figure"]["data"]]
        magnitudes = collection.photometry(row)["I"].mag.astype(np.float32)
        assert np.isin(magnitudes, np.concatenate(drawn)).all(), "the curve is another star's"
        if finish.is_set():
            return


def _seen(tab, choice):
    """The summary line, and some of the stars in the plot of IC1."""
    trace = tab.values["explore-plot2"]["figure"]["data"][0]
    step = max(1, len(trace["hovertext"]) // _CHECKED_POINTS)
    scores = dict(zip(trace["hovertext"][::step], untyped(trace["y"])[::step], strict=True))
    return choice, tab.text("explore-summary"), scores


def wrong_views(collection, outcome):
    """Return the choices whose page did not show what `analyse` gives for them."""
    wrong = []
    for choice, views in itertools.groupby(outcome.seen, lambda seen: seen[0]):
        sample = collection.select(galaxies=choice.get("galaxies"), classes=choice.get("classes"))
        result = vd.analyse(sample, clusters=choice["clusters"], seed=choice["seed"])
        ic1 = result.table.set_index("id")["ic1"]
        share = result.explained[: result.components].sum()
        words = [f"{len(sample):,} stars", f"({share:.1%})", f"K = {choice['clusters']}"]
        for _, summary, scores in views:
            same = np.array_equal(ic1[list(scores)].to_numpy(np.float32), list(scores.values()))
            if not (same and all(part in summary for part in words)):
                wrong.append(choice)
    return wrong
