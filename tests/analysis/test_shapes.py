import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import varstar_dash as vd
from tests.analysis.toy_stars import toy_collection, wave
from tests.reference.shapes import errors_against_scikit_learn, random_selection
from varstar_dash.analysis.shapes import components
from varstar_dash.analysis.shapes.options import Options
from varstar_dash.classes import GROUPS, OGLE_CLASSES


@pytest.fixture(scope="module")
def cepheids(ogle):
    return vd.analyse(ogle.select(galaxies=["LMC"], classes=["FU"]), method="linear")


@pytest.fixture(scope="module")
def everything(ogle):
    return vd.analyse(ogle.select(), method="linear")


def test_lmc_cepheids_give_the_papers_table_2(cepheids):
    np.testing.assert_allclose(cepheids.eigenvalues[:3], [5.615, 2.348, 0.945], rtol=0.02)
    np.testing.assert_allclose(100 * cepheids.explained[:3], [55.93, 23.39, 9.41], atol=1)
    assert (cepheids.components, cepheids.notes) == (3, ())


def test_standardising_gives_the_eigenvalues_of_the_correlation_matrix(cepheids):
    result = vd.analyse(cepheids.sample, standardise=True)
    exact = np.linalg.eigvalsh(np.corrcoef(cepheids.sample.curves().T))[::-1]
    np.testing.assert_allclose(result.eigenvalues, exact[:10], rtol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_ic1_alone_plunges_at_the_ten_day_resonance(cepheids, seed):
    ics = vd.analyse(cepheids.sample, seed=seed).ics
    resonant = np.log10(cepheids.column("period")).between(0.92, 0.98)
    first, *others = np.median(ics[resonant], axis=0)
    assert first < -3
    assert np.abs(others).max() < 1


def test_twenty_selections_agree_with_scikit_learn(ogle):
    trials = [errors_against_scikit_learn(*random_selection(ogle, s), s) for s in range(20)]
    eigenvalues, scores, inertia = np.transpose(trials)
    assert eigenvalues.max() < 1e-4
    assert scores.max() < 1e-4
    assert np.median(inertia) <= 1.005


@pytest.mark.parametrize("method", ["linear", "smooth"])
@pytest.mark.parametrize("classes", [*([name] for name in OGLE_CLASSES), None], ids=str)
def test_defaults_keep_at_most_ten_components_and_converge(ogle, classes, method):
    result = vd.analyse(ogle.select(classes=classes), method=method)
    assert result.components <= 10
    assert result.converged
    passed = result.explained[: result.components].sum() > 0.85
    assert passed != any("do not reach 85%" in note for note in result.notes)


def test_an_unconverged_ica_is_reported(cepheids, monkeypatch):
    rotate = components.independent_rotation
    monkeypatch.setattr(
        components, "independent_rotation", lambda *a, **k: rotate(*a, **k, iterations=1)
    )
    result = vd.analyse(cepheids.sample)
    assert not result.converged
    assert "ICA did not converge" in result.notes[0]


FINGERPRINT = """
import hashlib, sys, numpy, threadpoolctl
import varstar_dash as vd
from varstar_dash.analysis.shapes.analysis import analyse
assert not {"sklearn", "astropy"} & set(sys.modules)
with threadpoolctl.threadpool_limits(int(sys.argv[1])):
    result = analyse(vd.open_collection("ogle").select(period=(0.5, 9)), components=8, seed=3)
    parts = result.eigenvalues, result.ics, result.labels, result.distortion().values
print(hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest())
"""


def test_every_process_gives_the_same_bits_whatever_its_threads(ogle):
    command = [sys.executable, "-c", FINGERPRINT]
    assert subprocess.check_output([*command, "1"]) == subprocess.check_output([*command, "3"])


@pytest.mark.parametrize("standardise", [False, True])
def test_pcs_and_ics_rebuild_the_same_curves(ogle, standardise):
    result = vd.analyse(ogle.select(classes=["T2"]), components=5, standardise=standardise)
    curves = result.sample.curves()
    pcs, ics = result.project(curves)
    np.testing.assert_allclose(pcs, result.pcs, atol=1e-3)
    np.testing.assert_allclose(ics, result.ics, atol=1e-4)
    np.testing.assert_allclose(np.cov(ics.T), np.eye(5), atol=1e-5)
    rebuilt = result.reconstruct(curves)
    np.testing.assert_allclose(result.mean + ics @ result.mixing, rebuilt, atol=1e-9)
    np.testing.assert_allclose(result.reconstruct(rebuilt[0]), rebuilt[0], atol=1e-9)
    assert np.all(np.diff(np.linalg.norm(result.mixing, axis=1)) <= 0)


def test_diagnostics_describe_the_labels(everything):
    classes, labels = everything.column("class").astype(str), everything.labels
    assert everything.ari == pytest.approx(adjusted_rand_score(classes.map(GROUPS), labels))
    assert everything.ari_classes == pytest.approx(adjusted_rand_score(classes, labels))
    expected = pd.crosstab(classes, labels + 1).loc[list(OGLE_CLASSES)]
    np.testing.assert_array_equal(everything.crosstab, expected)
    assert everything.cluster_names[3].startswith("4: EB 9")
    means = [
        everything.sample.curves("linear")[labels == k].mean(axis=0, dtype=float) for k in range(4)
    ]
    np.testing.assert_allclose(everything.cluster_curves(), means, atol=1e-6)
    curve = everything.distortion()
    assert curve.values[3] == pytest.approx(everything.inertia / everything.ics.size)
    assert (curve.clusters.tolist(), curve.suggested) == (list(range(1, 11)), 4)


def test_clustering_on_pcs_keeps_their_variances(cepheids):
    result = vd.analyse(cepheids.sample, cluster_on="pc", clusters=1)
    assert result.inertia == pytest.approx(result.eigenvalues[:3].sum() * 2428, rel=1e-5)


def test_parts_of_the_table_are_those_of_the_whole(cepheids):
    table = cepheids.table
    assert list(table.columns[:15]) == [
        *("id", "galaxy", "class", "period", "pc1", "pc2", "pc3", "ic1", "ic2", "ic3"),
        *("cluster", "r21", "phi21", "r31", "phi31"),
    ]
    assert table["id"].equals(cepheids.sample.stars["id"])
    for positions in ([5, 2], [], slice(3, 9)):
        pd.testing.assert_frame_equal(cepheids.table_of(positions), table.iloc[positions])
    for name in table:
        pd.testing.assert_series_equal(cepheids.column(name), table[name], check_index_type=False)


def test_a_pickle_holds_the_scores_but_not_the_table(everything):
    table = everything.table
    data = pickle.dumps(everything)
    assert len(data) < 2.2 * everything.pcs.nbytes + 70_000
    pd.testing.assert_frame_equal(pickle.loads(data).table, table)


def test_the_selected_curves_are_never_copied(ogle, everything):
    sample = ogle.select().subset(np.arange(len(ogle)) % 10 > 0)
    tracemalloc.start()
    vd.analyse(sample.subset(sample.column("class") != "FU"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.75 * 4000 * (sample.column("class") != "FU").sum()


def test_a_feature_counts_twice_as_much_as_the_whole_shape(everything):
    plain, joined = (
        vd.analyse(everything.sample, clusters=1, features=names) for names in ([], ["log_period"])
    )
    assert joined.inertia == pytest.approx((1 + 2**2) * plain.inertia, rel=1e-4)


def test_stars_without_colour_are_counted(cepheids):
    missing = cepheids.column("v_mag").isna().sum()
    (note,) = vd.analyse(cepheids.sample, features=["colour"]).notes
    assert f"missing for {missing} of 2,429 stars" in note


def test_equal_requests_are_equal_options(demo):
    sample, features = demo.select(classes=["T2"]), ["Color", "log-period"]
    typed = vd.analyse(sample, method="Smooth", clusters=np.int64(5), features=features).options
    assert typed == Options(method="smooth", clusters=5.0, features=("log_period", "colour"))


@pytest.mark.parametrize(
    ("stars", "options", "cause"),
    [
        (0, {}, "has no stars"),
        (2, {"clusters": 1}, "has 2 stars, and PCA needs at least 3"),
        (5, {"clusters": 6}, "5 stars cannot form 6 clusters"),
        (5, {"components": 5}, "cannot give 5 components: choose at most 4"),
        (50, {"components": 0}, "components must be a whole number from 1 to 100"),
        (50, {"clusters": 2.5}, "clusters must be a whole number"),
        (50, {"seed": -1}, "seed must be a whole number"),
        (50, {"method": "cubic"}, "one of linear, smooth"),
        (50, {"features": ["nose"]}, "no column 'nose'. Did you mean noise"),
    ],
)
def test_an_impossible_request_gets_a_sentence(ogle, stars, options, cause):
    with pytest.raises(vd.VarstarError, match=cause):
        vd.analyse(ogle.select().subset(np.arange(stars)), **options)


def test_three_stars_are_enough(ogle):
    result = vd.analyse(ogle.select().subset([0, 1, 2]), clusters=3)
    assert result.explained.sum() == pytest.approx(1)
    assert sorted(result.labels) == [0, 1, 2]
    assert result.distortion().clusters.tolist() == [1, 2, 3]


def test_copies_of_a_curve_are_one_shape(empty_home):
    toy = toy_collection([wave(0.1)] * 300 + [wave(0.4)] * 7).select()
    with pytest.raises(vd.VarstarError, match="300 curves are identical"):
        vd.analyse(toy.subset(np.arange(300)))
    with pytest.raises(vd.VarstarError, match="only 2 different shapes"):
        vd.analyse(toy)
    with pytest.raises(vd.VarstarError, match="None of these stars has V − I"):
        vd.analyse(toy, clusters=2, features=["colour"])
    result = vd.analyse(toy, clusters=2, features=["log_period"])
    assert np.bincount(result.labels).tolist() == [300, 7]
    assert np.isnan(result.ari)
    assert result.cluster_names == ["1: median 1 d", "2: median 1 d"]
