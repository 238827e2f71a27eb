"""The numbers that every later release must give again, by the manual's calls alone."""

import hashlib

import numpy as np

import varstar_dash as vd


def digest(*arrays):
    return hashlib.sha256(b"".join(np.asarray(a).tobytes() for a in arrays)).hexdigest()


def stored(collection):
    bands = [item for row in range(len(collection)) for item in collection.photometry(row).items()]
    return {
        "bands": "".join(band for band, _ in bands),
        "points": digest(*(a for _, p in bands for a in (p.time, p.mag, p.err))),
        **{name: values.tolist() for name, values in collection.stars.items()},
    }


def of_curves(collection):
    numbers = {}
    for method in ("linear", "smooth"):
        result = vd.analyse(collection.select(), method=method, components=2, clusters=3, seed=0)
        numbers[f"{method} eigenvalues"] = result.eigenvalues[:5]
        numbers[f"{method} inertia"] = result.inertia
        for name in ("pc1", "pc2", "ic1", "ic2", "cluster"):
            numbers[f"{method} {name}"] = result.table[name]
    for name in ("I", "V", "W", "M_I", "colour", "log_period", "residual"):
        numbers[name] = vd.quantity(result, name)
    for band in ("I", "W"):
        fits = vd.period_luminosity(collection.select(), band).table
        numbers[f"relations in {band}"] = fits[["slope", "intercept", "scatter", "stars"]]
    numbers["nearest"] = vd.nearest(collection.select(), "SIM-LMC-FU-01", 5)["score"]
    return _listed(numbers)


def of_spectra(collection):
    fit = vd.sparse(collection, classes=["CV"], components=2)
    return _listed({"pca": fit.pca_explained, "pc1": fit.scores()["pc1"], "mean": fit.mean[::100]})


def _listed(numbers):
    return {name: np.ravel(values).astype(float).tolist() for name, values in numbers.items()}
