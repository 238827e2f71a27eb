"""Writes `0.1.0.tar.xz`: two small simulated collections, an export, and their numbers.

It calls the inside of release 0.1.0 (commit d3a07e9), so run it from this folder with a checkout
of that commit on PYTHONPATH: `python make.py`.
"""

import json
import os
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import results

import varstar_dash as vd
from varstar_dash.sources.demo import populations, spectra, survey
from varstar_dash.store.manifest import Origin
from varstar_dash.store.spectra import publish_spectra

COUNTS = {("LMC", "FU"): 12, ("LMC", "RRab"): 4, ("LMC", "EB"): 4, ("SMC", "FU"): 6}
ORIGIN = Origin({"Source": "Simulated. None of these objects exists."}, simulated=True)


def make(home):
    catalogue = populations.draw_catalogue(COUNTS, np.random.default_rng(0))
    chunks = survey._pointings(catalogue, (60, 80), with_v=True)
    stars = survey.build_collection("stars", catalogue, chunks, origin=ORIGIN)
    vd.export(stars, home / "stars.parquet")

    spectra.build_demo_spectra("all")
    every = vd.open_collection("all")
    rows = [*range(8), 200, 201, 450, 550]
    flux = np.round(np.load(every.folder / "flux.npy")[rows] * 64) / 64  # so that it packs well
    table = every.spectra.iloc[rows]
    publish_spectra(
        "spectra", table, flux, span=every.span, origin=ORIGIN, replace=False, left_out={}
    )
    few = vd.open_collection("spectra")
    numbers = {
        "keys": [stars.key, few.key],
        "stored": results.stored(stars),
        "matrices": results.digest(stars.matrix("linear"), stars.matrix("smooth"), few.flux()),
        "curves": results.of_curves(stars),
        "spectra": results.of_spectra(few),
    }
    (home / "numbers.json").write_text(json.dumps(numbers))


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, tarfile.open("0.1.0.tar.xz", "w:xz") as archive:
        os.environ["VARSTAR_HOME"] = home
        make(Path(home))
        for name in ("collections/stars", "collections/spectra", "stars.parquet", "numbers.json"):
            archive.add(Path(home, name), name, filter=anonymous)
