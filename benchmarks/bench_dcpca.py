"""The DCPCA path of the real CVs (3 components × 101 steps), and the other waits on spectra."""

import tempfile
import time
from collections.abc import Iterator

from sklearn.decomposition import SparsePCA

import varstar_dash as vd
from benchmarks.harness import Row, collection, median_times
from tests.reference import dcpca as literal
from tests.support import REAL_DATA, run_command
from varstar_dash.analysis.spectra.classification import classify, sweep


def once(call) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def rows() -> Iterator[Row]:
    fit = vd.sparse(collection("sdss"))
    sample = fit.sample
    cvs = sample.flux[sample.fitted]
    ours, peer = median_times(
        lambda: vd.DCPCA(3).fit(cvs), lambda: SparsePCA(3, alpha=0.04, random_state=0).fit(cvs)
    )
    yield Row("DCPCA path, 3 × 101, against one `SparsePCA` fit", ours, peer, 3)
    dense = once(lambda: list(literal.paths(cvs, 3)))
    yield Row("DCPCA path, against the literal dense loop", ours, dense, 20)
    stops = [[step, *fit.steps()[1:]] for step in range(101)]
    yield Row("The later components at each step of the first", once(lambda: fit.along(stops)))
    curves = collection("ogle").select(classes=["FU"])
    yield Row("DCPCA path of 2,429 light curves", once(lambda: vd.sparse(curves)))
    yield Row("Three CV classifiers on 10 splits", once(lambda: classify(sample)))
    yield Row("Their curves against sparsity, components and σ", once(lambda: sweep(sample)))
    with tempfile.TemporaryDirectory() as home:
        command = "import", "spectra", REAL_DATA / "sdss" / "spectra.tar.gz", "--name", "timed"
        yield Row("`import spectra`, 601 files", once(lambda: run_command(*command, home=home)))
