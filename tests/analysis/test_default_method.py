"""Smooth curves are the default, and the paper's linear ones are one option away."""

import json

import numpy as np
import pandas as pd
import pytest

import varstar_dash as vd
from varstar_dash.science.photometry import Photometry
from varstar_dash.sources.pipeline.build import build_collection
from varstar_dash.sources.pipeline.chunks import StarBand
from varstar_dash.store.manifest import Origin


def test_noise_does_not_pass_for_shape_by_default_as_it_does_on_linear_curves(ogle, empty_home):
    rng, fundamental = np.random.default_rng(0), ogle.select(["LMC"], ["FU"])
    chosen = fundamental.subset(rng.choice(len(fundamental), 300, replace=False))
    clean = [ogle.photometry(row)["I"] for row in chosen.rows]
    noisy = [
        Photometry(p.time, p.mag + rng.normal(0, 0.03, len(p)), np.hypot(p.err, 0.03))
        for p in clean
    ]
    bands = [StarBand(row, "I", points) for row, points in enumerate([*clean, *noisy])]
    catalogue = pd.concat([chosen.stars[["period", "epoch"]]] * 2, ignore_index=True)
    catalogue = catalogue.assign(id=range(600), galaxy=np.repeat(["clean", "noisy"], 300))
    twins = build_collection("twins", catalogue, [lambda: bands], origin=Origin()).select()
    is_noisy = (twins.column("galaxy") == "noisy").to_numpy()

    def largest_shift(**options):
        pcs = vd.analyse(twins, components=3, **options).pcs
        shifts = pcs[is_noisy].mean(axis=0) - pcs[~is_noisy].mean(axis=0)
        return np.abs(shifts / pcs[~is_noisy].std(axis=0)).max()

    assert largest_shift() < 0.1
    assert largest_shift(method="linear") > 0.7


def test_one_option_gives_the_papers_table_2(ogle, cli):
    choice = "--galaxy", "LMC", "--classes", "FU", "--method", "linear"
    printed = json.loads(cli("analyse", "ogle", *choice, "--json").stdout)
    assert printed["eigenvalues"][:3] == pytest.approx([5.615, 2.348, 0.945], rel=0.02)
    assert printed["explained"][:3] == pytest.approx([0.5593, 0.2339, 0.0941], abs=0.01)
