"""The period search and Identify, on real stars."""

from collections.abc import Iterator

from astropy.timeseries import LombScargle

from benchmarks.harness import Row, collection, median_times
from benchmarks.identify_accuracy import points
from tests.support import REAL_DATA
from varstar_dash.analysis.identify.files import identify
from varstar_dash.analysis.identify.reference import train_reference
from varstar_dash.formats.curves.reader import read_light_curve
from varstar_dash.science.periods.search import LONGEST, SHORTEST, find_period

FILES = REAL_DATA / "lightcurve-files"


def lomb_scargle(photometry):
    """astropy's quickest algorithm, which is not its default, on its default grid."""
    return LombScargle(photometry.time, photometry.mag, photometry.err).autopower(
        minimum_frequency=1 / LONGEST,
        maximum_frequency=1 / SHORTEST,
        method="fast",
        method_kwds={"algorithm": "fasper"},
    )


def _search_row(name, curves, repeats):
    ours, theirs = median_times(
        lambda: list(map(find_period, curves)),
        lambda: list(map(lomb_scargle, curves)),
        repeats=repeats,
    )
    return Row(name, ours / len(curves), theirs / len(curves), target=2)


def rows() -> Iterator[Row]:
    ogle = collection("ogle")
    first_of_class = [points(ogle, block.start) for block in ogle.blocks]
    yield _search_row("Period search, an OGLE star (mean of one per class)", first_of_class, 3)
    century = read_light_curve(FILES / "aavso_eta_aql.csv").photometry
    yield _search_row("Period search, 95 years of η Aql", [century], 1)
    # So short a span has few frequencies, and the fits after Lomb-Scargle take all the time.
    sector = read_light_curve(FILES / "tess_votable_TIC455790537.vot").photometry
    yield _search_row("Period search, three weeks of TESS", [sector], 3)

    reference = train_reference(ogle)
    training, one_file = median_times(
        lambda: train_reference(ogle),
        lambda: identify(FILES / "ztf_irsa_dde60_zr.csv", reference),
        repeats=3,
    )
    yield Row("Train and cross-validate the classifier", training)
    yield Row("Identify a ZTF file: read, search, classify, find neighbours", one_file)
