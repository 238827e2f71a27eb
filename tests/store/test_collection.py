import pickle

import numpy as np
import pytest

from varstar_dash.errors import VarstarError
from varstar_dash.science.components.moments import moments_of
from varstar_dash.science.folding import METHODS, align
from varstar_dash.store.opening import open_collection, open_spectra


def test_a_selection_is_the_obvious_filter(demo):
    stars, rng = demo.stars, np.random.default_rng(0)
    for _ in range(20):
        galaxies = rng.choice(stars["galaxy"].unique(), 2).tolist()
        classes = rng.choice(stars["class"].unique(), 3).tolist()
        period = sorted(rng.choice(stars["period"], 2))
        sample = demo.select([g.lower() for g in galaxies], classes, period)
        chosen = stars["galaxy"].isin(galaxies) & stars["class"].isin(classes)
        chosen &= stars["period"].between(*period)
        assert sample.stars.equals(stars[chosen])
        assert np.array_equal(sample.curves("smooth"), demo.matrix("smooth")[chosen])


def test_samples_intersect_and_take_subsets(ogle):
    short, cepheids = ogle.select(period=(None, 3)), ogle.select(classes="FU")
    both = ogle.select(classes=["FU"], period=(0, 3))
    assert (short & cepheids).key == both.key != cepheids.key
    assert cepheids.subset(cepheids.column("period") <= 3).key == both.key
    assert both.subset([2, 0, 2]).rows.tolist() == [both.rows[0], both.rows[2]]
    assert (both.position(both.rows[5]), both.position(0)) == (5, None)
    assert both.subset([]).curves().shape == (0, 1000)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"classes": ["RRd"]}, "no class 'RRd'. Choose from RRab, RRc"),
        ({"galaxies": ["SMC"]}, "no galaxy 'SMC'"),
        ({"period": (5, 1)}, "give the shorter first"),
        ({"period": 5}, "shortest, longest"),
        ({"ids": ["OGLE-LMC-CEP-0002", ".*"]}, r"no star '\.\*'"),
    ],
)
def test_a_wrong_choice_is_explained(ogle, choice, message):
    with pytest.raises(VarstarError, match=message):
        ogle.select(**choice)


@pytest.mark.parametrize("typed", ["OGLE-LMC-CEP-0002", " ogle-lmc-cep-0002 ", "LMC CEP 2"])
def test_an_id_is_found_as_people_type_it(ogle, typed):
    assert ogle.stars.loc[ogle.find(typed), "id"] == "OGLE-LMC-CEP-0002"


@pytest.mark.parametrize("method", METHODS)
def test_large_blocks_keep_the_moments_of_their_rows(ogle, method):
    (block,) = [b for b in ogle.blocks if ogle.moments(method, b)]
    curves = ogle.matrix(method)[block.start : block.stop]
    exact = np.cov(curves.T, dtype=np.float64) * (len(block) - 1)
    for moments in (ogle.moments(method, block), moments_of(np.array_split(curves, 5))):
        assert moments.count == 2429
        assert moments.mean == pytest.approx(curves.mean(axis=0, dtype=np.float64), abs=1e-7)
        assert np.abs(moments.scatter - exact).max() < 2e-6 * exact.max()


def test_the_stored_shifts_put_minimum_light_first(ogle):
    aligned = align(ogle.matrix("smooth"), ogle.stars["shift"].to_numpy())
    assert (aligned[:, 0] == 1).all()


def test_callers_cannot_change_a_collection(ogle):
    stars = ogle.select().stars
    stars.loc[0, "period"] = stars["extra"] = -1
    assert "extra" not in ogle.stars
    assert ogle.stars.loc[0, "period"] > 0
    assert not ogle.matrix().flags.writeable


def test_a_sample_pickles_by_reference(ogle):
    sample = ogle.select(period=(1, 5))
    data = pickle.dumps(sample)
    assert len(data) < 2000
    assert pickle.loads(data).key == sample.key
    assert pickle.loads(data).collection is open_collection("ogle")


def test_the_other_kind_is_refused_by_name(ogle):
    with pytest.raises(VarstarError, match="'ogle' holds light curves"):
        open_spectra("ogle")
