import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.units import arcsec

from varstar_dash.science.sky import match_positions, separations


def crowd(rng, centre, count, width):
    """Positions within `width` arcseconds of a place."""
    angle, distance = rng.uniform(0, 360, count), width * np.sqrt(rng.random(count))
    return SkyCoord(*centre, unit="deg").directional_offset_by(np.radians(angle), distance * arcsec)


def degrees(places):
    return places.ra.deg, places.dec.deg


@pytest.mark.parametrize("centre", [(80, -69), (0, 0), (359.999, 30), (0, 90), (123, -90)])
def test_the_matches_are_astropys_across_the_wrap_and_at_the_poles(centre):
    rng = np.random.default_rng(1)
    rows, stars = crowd(rng, centre, 600, 40), crowd(rng, centre, 500, 40)
    match = match_positions(degrees(rows), degrees(stars), 1.5)

    nearest, apart, _ = rows.match_to_catalog_sky(stars)
    near = apart.arcsec <= 1.5
    assert np.array_equal(match.star, np.where(near, nearest, -1))
    assert np.allclose(match.separation[near], apart.arcsec[near], atol=1e-6)
    assert np.allclose(separations(degrees(rows), degrees(stars[nearest])), apart.arcsec)

    within = rows[:, None].separation(stars).arcsec <= 1.5
    torn = within.sum(axis=1) > 1
    assert 20 < torn.sum() < near.sum()
    assert np.array_equal(match.contested, near & within[torn].any(axis=0)[nearest])


def test_a_missing_position_matches_nothing_and_moves_no_other():
    ra, dec = np.array([np.nan, 10, 20, 30]), np.array([0, np.nan, 5, 6])
    assert match_positions((ra, dec), (ra[::-1], dec[::-1]), 1).star.tolist() == [-1, -1, 1, 0]
    assert match_positions((ra, dec), (ra[:2], dec[:2]), 1).star.tolist() == [-1] * 4


def test_a_long_table_is_matched_in_pieces_as_a_whole():
    rng = np.random.default_rng(2)
    ra, dec = rng.uniform(0, 360, 50), rng.uniform(-90, 90, 50)
    star = rng.integers(50, size=150_000)
    assert np.array_equal(match_positions((ra[star], dec[star]), (ra, dec), 1).star, star)


@pytest.mark.parametrize("radius", [0.01, 1, 60, 3600])
def test_lone_stars_all_over_the_sky_are_matched_as_astropy_does(radius):
    rng = np.random.default_rng(3)
    stars = SkyCoord(rng.uniform(0, 360, 3000), rng.uniform(-90, 90, 3000), unit="deg")
    angle, distance = rng.uniform(0, 7, 3000), rng.uniform(0, 1.2 * radius, 3000)
    rows = stars.directional_offset_by(angle, distance * arcsec)
    nearest, apart, _ = rows.match_to_catalog_sky(stars)
    expected = np.where(apart.arcsec <= radius, nearest, -1)
    assert np.array_equal(match_positions(degrees(rows), degrees(stars), radius).star, expected)
