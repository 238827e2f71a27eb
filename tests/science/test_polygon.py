import numpy as np
import pytest
from matplotlib.path import Path

from varstar_dash.science.polygon import within_polygon


@pytest.mark.parametrize("seed", range(20))
def test_membership_matches_matplotlib_on_outlines_that_cross_themselves(seed):
    random = np.random.default_rng(seed)
    corners, points = random.normal(size=(random.integers(3, 40), 2)), random.normal(size=(2000, 2))
    expected = Path(corners).contains_points(points)
    np.testing.assert_array_equal(within_polygon(*points.T, corners), expected)


def test_a_star_without_a_value_is_outside():
    box = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], dtype=float)
    x, y = np.array([[0.5, np.nan, 0.5], [0.5, 0.5, np.nan]])
    assert within_polygon(x, y, box).tolist() == [True, False, False]
