"""Small collections whose every curve is known."""

import numpy as np
import pandas as pd

from varstar_dash.science.photometry import Photometry
from varstar_dash.sources.pipeline.build import build_collection
from varstar_dash.sources.pipeline.chunks import StarBand
from varstar_dash.store.manifest import Origin

TIMES = np.random.default_rng(0).uniform(0, 500, 400)


def wave(second=0.3, angle=0.0, noise=0.0, seed=0):
    """Magnitudes at `TIMES`, counted in cycles, of a curve with two harmonics."""
    turn = 2 * np.pi * TIMES
    scatter = np.random.default_rng(seed).normal(0, noise, len(TIMES))
    return 15 + np.cos(turn) + second * np.cos(2 * turn + angle) + scatter


def toy_collection(curves, **columns):
    """Publish stars `s0`, `s1`, … of period 1 d as `toy`. Use it with `empty_home`."""
    ids = [f"s{number}" for number in range(len(curves))]
    catalogue = pd.DataFrame({"id": ids, "period": 1.0, **columns})
    series = [StarBand(row, "I", Photometry(TIMES, mag, None)) for row, mag in enumerate(curves)]
    origin = Origin(provenance={}, citations=(), simulated=True)
    return build_collection("toy", catalogue, [series.copy], origin=origin)
