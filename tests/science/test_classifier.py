import numpy as np
import pytest

from tests.reference.periods import eclipses, sawtooth
from varstar_dash.science import classifier
from varstar_dash.science.folding import PHASES
from varstar_dash.science.similarity import likeness


def two_overlapping_classes(rng, counts):
    labels = np.repeat([0, 1], counts)
    return rng.normal(size=(len(labels), 3)) + np.outer(labels, [2, 0, 0]), labels


def test_probabilities_are_calibrated_and_ignore_how_common_a_class_is():
    rng = np.random.default_rng(0)
    trained = classifier.train(*two_overlapping_classes(rng, [900, 300]))
    described, labels = two_overlapping_classes(rng, [3000, 3000])
    chances = trained.probabilities(described)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    bayes = 1 / (1 + np.exp(2 - 2 * described[:, 0]))
    assert np.mean(abs(chances[:, 1] - bayes)) < 0.09
    right = chances.argmax(axis=1) == labels
    assert chances.max(axis=1).mean() == pytest.approx(right.mean(), abs=0.03)
    assert trained.balanced_accuracy == pytest.approx(right.mean(), abs=0.04)


def test_labels_that_mean_nothing_score_as_chance_and_give_no_confidence():
    rng = np.random.default_rng(0)
    trained = classifier.train(rng.normal(size=(400, 5)), np.arange(400) % 4)
    assert trained.confusion.sum() == 400
    assert trained.balanced_accuracy < 0.33
    assert trained.probabilities(rng.normal(size=(100, 5))).max() < 0.45


def test_shape_distance_is_the_least_rms_difference_over_shifts():
    curve = sawtooth(PHASES)
    others = np.array([np.roll(curve, 200) + 3, curve[::-1], eclipses(1, 0.3)(PHASES)])
    expected = [min(np.std(np.roll(one, k) - curve) for k in range(1000)) for one in others]
    distance = likeness.shape_distance(curve, 0, others)
    np.testing.assert_allclose(distance * likeness.SHAPE_TOLERANCE, expected, atol=1e-3)
