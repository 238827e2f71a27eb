"""What the Compare tab makes a user wait for."""

from collections.abc import Iterator
from functools import partial

import varstar_dash as vd
from benchmarks.harness import Row, collection, median_times


def rows() -> Iterator[Row]:
    real, paper = collection("ogle").select(), collection("paper").select()
    calls = {
        "Two groups compared, 5,117 stars": partial(vd.compare, real, by="I > 15.5"),
        "Two groups compared, 143,931 stars": partial(vd.compare, paper, by="galaxy", groups="LMC"),
        "Correlations, 143,931 stars": partial(vd.correlations, vd.analyse(paper)),
    }
    for name, seconds in zip(calls, median_times(*calls.values(), repeats=3), strict=True):
        yield Row(name, seconds)
