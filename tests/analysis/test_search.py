import pytest
from astropy.coordinates import SkyCoord

from varstar_dash.analysis.search import find_star
from varstar_dash.errors import VarstarError

STAR = "OGLE-LMC-CEP-0002"


@pytest.mark.parametrize("text", [STAR, " ogle-lmc-cep-0002 ", "lmc-cep-2", "C-CEP-0002"])
def test_an_id_is_found_in_any_case_or_by_a_part_that_only_it_has(ogle, text):
    assert find_star(ogle, text).id == STAR


@pytest.mark.parametrize(
    "text",
    [
        "04:31:47.05 -69:49:09.5",
        "04 31 47.05 -69 49 09.5",
        "04h31m47.05s -69d49m09.5s",
        "04:31:47.05−69:49:09.5",
        "J043147.05-694909.5",
        "67.94604 -69.81931",
        "67.94604, -69.81931",
    ],
)
def test_a_position_is_read_as_astronomers_write_it(ogle, text):
    match = find_star(ogle, text)
    assert match.id == STAR
    assert match.separation < 0.1


def test_the_separation_is_astropys(ogle):
    star = SkyCoord("04:31:47.05 -69:49:09.5", unit=("hourangle", "deg"))
    expected = star.separation(SkyCoord(67.95, -69.82, unit="deg")).arcsec
    assert find_star(ogle, "67.95 -69.82").separation == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Betelgeuse", "No star in ogle"),
        ("CEP-00", "Type more"),
        ("10.0 20.0", "No star lies within"),
        ("10.0 +95", "Cannot read"),
        ("25:61:00 -69:00:00", "Cannot read"),
    ],
)
def test_a_search_that_fails_says_why(ogle, text, cause):
    with pytest.raises(VarstarError, match=cause):
        find_star(ogle, text)
