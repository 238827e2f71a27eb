import numpy as np
import pytest

from varstar_dash.errors import VarstarError
from varstar_dash.words import counted, first_few, listed, spelt


def test_only_one_is_singular():
    assert [counted(n, "star") for n in (0, 1, np.int64(2000))] == [
        "0 stars",
        "1 star",
        "2,000 stars",
    ]
    assert counted(1, "point", simulated=True) == "1 simulated point"


def test_a_long_list_says_how_many_more_it_has():
    assert first_few(["a", "b"], 2) == "a, b"
    assert first_few(["a", "b", "c"], 1) == "a and 2 more"
    assert listed(["a\x1b", "b", "c"], 2) == "a\\x1b, b and 1 more"


def test_an_exact_name_wins_over_one_in_another_case():
    assert spelt(["r", "R", " fu"], ["r", "R", "FU"], owner="It", what="class") == ["r", "R", "FU"]
    assert spelt("lmc", ["LMC"], owner="It", what="galaxy") == ["LMC"]


def test_an_unknown_name_is_refused_with_the_known_ones():
    with pytest.raises(VarstarError, match=r"It has no galaxy 'M31'\. Choose from LMC, SMC\."):
        spelt(["M31"], ["LMC", "SMC"], owner="It", what="galaxy")
