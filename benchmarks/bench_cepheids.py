"""What the Cepheids page and the period-luminosity fits make a user wait for."""

from collections.abc import Iterator
from functools import partial

import varstar_dash as vd
from benchmarks.harness import Row, collection, median_times


def rows() -> Iterator[Row]:
    fundamental = collection("ogle").select(galaxies=["LMC"], classes=["FU"])
    calls = {
        "Break search with its bootstraps, 2,429 Cepheids": partial(vd.breaks, fundamental),
        "Hertzsprung progression, 2,429 Cepheids": partial(vd.progression, fundamental),
        "Period-luminosity fits, 143,931 stars": partial(
            vd.period_luminosity, collection("paper").select()
        ),
    }
    for name, seconds in zip(calls, median_times(*calls.values(), repeats=3), strict=True):
        yield Row(name, seconds)
