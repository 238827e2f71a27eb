import numpy as np
import pytest

import varstar_dash as vd
from tests.analysis.toy_stars import toy_collection, wave
from tests.reference import shapes as slow
from varstar_dash.analysis.discovery import misfit_space, misfits, nearest, oddest
from varstar_dash.science.similarity import oddness


def test_the_nearest_are_those_of_a_direct_comparison(ogle, monkeypatch):
    monkeypatch.setattr("varstar_dash.analysis.discovery._AT_ONCE", 200)
    sample = ogle.select(classes=["T2", "EB", "Mira"])
    aligned = slow.aligned_curves(sample.curves("smooth"))
    for position in range(0, len(sample), 60):
        distances = (aligned - aligned[position]).std(axis=1)
        expected = np.argsort(distances)[1:7]
        found = nearest(sample, sample.rows[position], 6)
        assert found.index.tolist() == sample.rows[expected].tolist()
        np.testing.assert_allclose(found["score"], distances[expected], rtol=1e-3)


@pytest.mark.parametrize("name", ["OGLE-LMC-CEP-1616", "OGLE-LMC-ECL-00056"])
def test_a_curve_finds_its_own_star_at_any_epoch(ogle, name):
    found = nearest(ogle.select(), np.roll(ogle.matrix("smooth")[ogle.find(name)], 321), 4)
    assert found["id"].tolist() == [name, *nearest(ogle.select(), name, 3)["id"]]
    assert found["score"].iloc[0] < 1e-5


@pytest.mark.parametrize(("seed", "count"), [(0, 1), (1, 20), (2, 100), (3, 900)])
def test_pruning_loses_none_of_the_most_isolated(seed, count):
    random = np.random.default_rng(seed)
    points = random.standard_t(5, (2000, 6)).astype(np.float32)
    errors = random.uniform(0.2, 0.6, len(points))
    exact = (slow.isolation(points) - errors) / np.hypot(errors, 0.01)
    best, scores = oddness.most_isolated(points, errors, count)
    np.testing.assert_allclose(scores, np.sort(exact)[::-1][:count], atol=1e-3)
    np.testing.assert_allclose(scores, exact[best], atol=1e-3)


def test_a_clean_odd_curve_outranks_noisy_ordinary_ones(empty_home):
    ordinary = [wave(0.2 + seed / 400, noise=0.02, seed=seed) for seed in range(40)]
    noisy = [wave(noise=1.5, seed=seed) for seed in range(10)]
    toy = toy_collection([*ordinary, *noisy, wave(angle=0.6, noise=0.02)]).select()
    unweighted = slow.isolation(slow.aligned_curves(toy.curves("smooth")))
    assert toy.stars["id"].iloc[unweighted.argmax()] != "s50"
    assert oddest(toy)["id"].iloc[0] == "s50"


@pytest.mark.parametrize("classes", [["RRab", "RRc"], ["FU"], ["FO"], ["EB"], None], ids=str)
def test_the_oddest_real_curves_are_not_the_noisiest(ogle, classes):
    sample = ogle.select(classes=classes)
    noisiest = sample.column("noise").nlargest(len(sample) // 10).index
    assert oddest(sample, 10).index.isin(noisiest).sum() <= 3


def test_misfits_are_those_of_a_direct_comparison(ogle):
    sample = ogle.select().subset(np.arange(0, len(ogle), 6))
    points, errors = misfit_space(sample), sample.column("smooth_error").to_numpy()
    codes = sample.column("class").cat.codes.to_numpy()
    classes = [np.flatnonzero(codes == code) for code in range(7)]
    stars, *found = oddness.strangers(points, classes, errors, np.arange(len(points)))
    expected = slow.strangers(points, codes, errors)
    assert stars.tolist() == list(expected)
    np.testing.assert_allclose(np.transpose(found), list(expected.values()), rtol=1e-3)


def test_screening_a_large_set_keeps_the_wrong_labels():
    random = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2], [12_000, 4000, 200])
    points = (8 * np.eye(4)[truth] + random.standard_normal((len(truth), 4))).astype(np.float32)
    wrong = np.sort(random.choice(len(truth), 12, replace=False))
    labels = truth.copy()
    labels[wrong] = (truth[wrong] + 1) % 3
    classes = [np.flatnonzero(labels == code) for code in range(3)]
    everyone = np.arange(len(truth))
    stars, _, rival, _ = oddness.strangers(points, classes, np.zeros(len(truth)), everyone)
    assert (stars.tolist(), rival.tolist()) == (wrong.tolist(), truth[wrong].tolist())


def test_a_mislabelled_star_is_found_from_within_its_own_class(empty_home):
    curves = [wave(0.1 if seed < 13 else 0.5, noise=0.02, seed=seed) for seed in range(27)]
    labels = ["FO"] * 12 + ["FU"] * 13 + ["unknown", "lone"]
    toy = toy_collection(curves, **{"class": labels})
    found = misfits(toy.select(classes=["FU"]))
    assert found[["id", "neighbours_class", "share"]].values.tolist() == [["s12", "FO", 1]]
    assert misfits(toy.select(classes=["unknown", "lone"])).empty


def test_a_search_that_cannot_be_made_gets_a_sentence(empty_home):
    toy = toy_collection([wave(0.1), wave(0.2), wave(0.3)]).select()
    assert len(oddest(toy)) == 3
    for search, cause in [
        (lambda: misfits(toy), "needs at least two"),
        (lambda: oddest(toy.subset([0])), "has 1 star"),
        (lambda: oddest(toy, 0), "from 1 to 1,000"),
        (lambda: nearest(toy.subset([0]), 0), "no other star"),
        (lambda: nearest(toy, 3), "from 0 to 2"),
        (lambda: nearest(toy, np.zeros(10)), "1000 finite values"),
    ]:
        with pytest.raises(vd.VarstarError, match=cause):
            search()
