import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

import varstar_dash as vd
from tests.reference import dcpca as reference
from varstar_dash.analysis.identify.cv_score import cv_model
from varstar_dash.analysis.spectra import classification as spectra_classification
from varstar_dash.analysis.spectra.classification import classify, sweep
from varstar_dash.analysis.spectra.sample import SpectraSample
from varstar_dash.formats.spectra.reader import read_spectrum

BALMER = {"Hα": 6564.6, "Hβ": 4862.7, "Hγ": 4341.7, "Hδ": 4102.9}


@pytest.fixture(scope="module")
def fit(sdss):
    return vd.sparse(sdss)


def test_the_first_vector_of_real_cvs_is_the_balmer_series(fit):
    first = fit.components()[0]
    shares = [np.sum(first[np.abs(fit.wavelength - at) <= 40] ** 2) for at in BALMER.values()]
    assert fit.count == 163
    assert 0.95 <= np.mean(first == 0) <= 0.98
    assert sum(shares) >= 0.9
    assert min(shares) > 0.05
    assert fit.paths[0].vectors[0] @ fit.pca[0] > 0.999
    np.testing.assert_allclose(fit.features().loc[[*BALMER], "spc1"], shares)


def test_the_optimum_of_real_cvs_has_its_reference_values(fit):
    assert fit.steps() == [19, 52, 71]
    assert fit.summary()["nonzero"].tolist() == [100, 119, 112]
    assert fit.summary()["explained"].tolist() == pytest.approx([0.1793, 0.0327, 0.0203], abs=1e-4)


def test_the_dense_end_is_pca_and_no_steps_explain_more(fit):
    np.testing.assert_allclose(fit.components([0, 0, 0]), fit.pca, atol=1e-5)
    np.testing.assert_allclose(fit.summary([0, 0, 0])["explained"], fit.pca_explained)
    scores = fit.scores([0, 0, 0])
    np.testing.assert_allclose(scores["spc3"], scores["pc3"], atol=1e-4)
    for steps in [5, 14, 19], [0, 52, 71], [19, 0, 0], [100, 0, 0]:
        vectors = fit.components(steps)
        assert np.abs(vectors @ vectors.T - np.eye(3)).max() < 0.3
        assert fit.summary(steps)["explained"].sum() < fit.pca_explained.sum()


def test_the_real_path_matches_the_literal_iteration(fit):
    covariance, path = np.cov(fit.sample.flux[fit.sample.fitted], rowvar=False), fit.paths[0]
    for step in path.optimum, 60, 100:
        slow = reference.iterate(covariance, np.ones(3522) / np.sqrt(3522), path.rho[step])
        np.testing.assert_allclose(np.abs(path.vectors[step]), np.abs(slow), atol=1e-9)


def test_scores_are_those_of_the_estimator_and_of_pca(fit):
    cvs, scores = fit.sample.flux[fit.sample.fitted], fit.scores().query("`class` == 'CV'")
    np.testing.assert_allclose(scores.filter(like="spc"), vd.DCPCA().fit_transform(cvs), atol=1e-9)
    dense = PCA(3, svd_solver="full").fit_transform(cvs)
    np.testing.assert_allclose(scores[["pc1", "pc2", "pc3"]].abs(), np.abs(dense), atol=1e-9)


def test_the_command_classifies_real_cvs(cli, sdss, fit, tmp_path):
    result = cli("sparse", "sdss", "--classes", "cv", "--json", "--loadings", tmp_path / "v.csv")
    answer = json.loads(result.stdout)
    assert len(answer["wavelength"]) == 3522
    np.testing.assert_allclose([c["loadings"] for c in answer["components"]], fit.components())
    assert all(c["rho"] > 0 and 0.95 <= c["sparsity"] <= 0.98 for c in answer["components"])
    accuracy = answer["accuracy"]
    assert accuracy["dcpca"] >= 0.90
    assert accuracy["pca"] > answer["classification"]["baseline"] + 0.1
    assert 1 - accuracy["tuned"] <= (1 - accuracy["dcpca"]) / 2
    np.testing.assert_allclose(pd.read_csv(tmp_path / "v.csv")["spc1"], fit.components()[0])


def test_shuffled_labels_cannot_be_learnt(fit, monkeypatch):
    monkeypatch.setattr(spectra_classification, "SPLITS", 2)
    sample = SpectraSample(fit.collection, fit.options)
    # By object, so that a repeat on the other side of a split would give the answer away.
    by_object = np.random.default_rng(0).random(sample.objects.max() + 1) < 0.3
    vars(sample)["target"] = by_object[sample.objects]
    tested = classify(sample)
    assert tested.scores["accuracy"].max() < tested.baseline + 0.02


def test_the_sweeps_pass_through_the_headline_figures(fit, monkeypatch):
    monkeypatch.setattr(spectra_classification, "SPLITS", 1)
    tested, table = classify(fit.sample), sweep(fit.sample)
    three = table[table["components"] == 3].set_index(["varied", "value", "method"])["accuracy"]
    assert three["components", 3, "pca"] == tested.scores.loc["pca", "accuracy"]
    assert three["sparsity", 0, "dcpca"] == tested.scores.loc["pca", "accuracy"]
    for setting in ("components", 3), ("sigma", 1), ("sparsity", 0.965):
        assert three[(*setting, "dcpca")] == tested.scores.loc["dcpca", "accuracy"]
    assert table["components"].max() == 11
    wrong = tested.misclassified("dcpca")
    assert wrong["target"].sum() == tested.scores.loc["dcpca", "missed"]
    assert (~wrong["target"]).sum() == tested.scores.loc["dcpca", "false_alarms"]


def test_options_change_what_is_fitted(sdss):
    options = {"classes": ["qso", "Galaxy"], "span": (4000, 5000), "normalisation": "continuum"}
    fit = vd.sparse(sdss, components=1, start="blue", **options)
    assert fit.options.classes == ("GALAXY", "QSO")
    assert fit.wavelength[[0, -1]] == pytest.approx([4000, 5000], abs=1.2)
    assert not fit.components()[0, len(fit.wavelength) * 29 // 100 :].any()
    assert len(fit.scores()) == 599
    assert any("2 of the spectra cover under 75%" in note for note in fit.notes)
    assert pickle.loads(pickle.dumps(fit)).scores().equals(fit.scores())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": ["nova"]}, "no class 'nova'. Choose from CV, STAR, GALAXY, QSO"),
        ({"span": (9000, 4000)}, "must rise"),
        ({"span": (5000, 5010)}, "widen"),
        ({"components": 12}, "1 to 11"),
        ({"normalisation": "peak"}, "unit, median, continuum"),
    ],
)
def test_bad_options_are_named(demo_spectra, options, message):
    with pytest.raises(vd.VarstarError, match=message):
        vd.sparse(demo_spectra, **options)


def test_light_curves_go_through_the_same_dcpca(demo):
    sample = demo.select(classes=["FU"]).subset(range(120))
    fit = vd.sparse(sample, components=1)
    estimator = vd.DCPCA(1).fit(sample.curves())
    np.testing.assert_allclose(fit.components(), estimator.components_, atol=1e-4)
    assert fit.notes == ()
    assert fit.paths[0].nonzero[-1] < 5 < 20 <= fit.summary()["nonzero"].item() <= 50
    assert fit.features()["spc1"].sum() == pytest.approx(1)


def test_the_command_chooses_stars_as_the_others_do(cli, demo, demo_spectra):
    choice = "--classes", "FU", "--period", "2:9", "--where", "amplitude > 0.6", "--galaxy", "LMC"
    answer = json.loads(cli("sparse", "demo", *choice, "--components", 1, "--json").stdout)
    sample = demo.select(["LMC"], ["FU"], period=(2, 9), where="amplitude > 0.6")
    assert (answer["fitted"], answer["where"]) == (len(sample), "amplitude > 0.6")
    np.testing.assert_allclose(
        answer["components"][0]["loadings"], vd.sparse(sample, components=1).components()[0]
    )
    assert "holds spectra" in cli("sparse", "demo-spectra", "--where", "period > 1").stderr


def test_the_demo_is_marked_simulated_and_shows_the_balmer_lines(demo_spectra):
    fit = vd.sparse(demo_spectra, components=1)
    assert "simulated" in repr(fit)
    assert fit.features().loc[[*BALMER], "spc1"].sum() > 0.9


def test_a_new_spectrum_is_placed_among_the_reference(sdss, real_data):
    model, folder = cv_model(sdss), real_data / "spectrum-files"
    for name in "lamost_image/spec-55862-B6212_sp06-250.fits", "iraf_wcs/hr2421.fit":
        assert model.score(read_spectrum(folder / name)).probability < 0.2
    row = model.reference["spc1"].where(model.reference["class"] == "CV").idxmax()
    pixels = np.c_[sdss.wavelength((3900, 9100)), sdss.flux((3900, 9100))[row] * 1e17]
    score = model.score(
        read_spectrum(("cv.txt", "\n".join(f"{w} {f}" for w, f in pixels).encode()))
    )
    assert score.probability > 0.8
    np.testing.assert_allclose(score.spc, model.reference.filter(like="spc").loc[row], atol=1e-6)
