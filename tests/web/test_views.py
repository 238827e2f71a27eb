import random
from urllib.parse import parse_qsl, urlencode

import pytest

from varstar_dash.errors import VarstarError
from varstar_dash.web.pages.explore.view import View
from varstar_dash.web.views import defaults, from_query, from_values, to_query


@pytest.mark.parametrize("seed", range(30))
def test_a_view_survives_its_url(seed):
    chance = random.Random(seed)

    def name():
        return "".join(chance.choices("aZ9 ,&=%+#?/<é", k=chance.randint(1, 8)))

    view = View(
        classes=(name(), name()),
        star=name(),
        shortest=chance.random(),
        standardise=chance.random() < 0.5,
        zoom1=tuple(chance.uniform(-1e9, 1e9) for _ in range(4)),
    )
    assert from_query(View, to_query(view, defaults(View))) == (view, [])


def test_a_mangled_query_keeps_its_good_parts_and_names_the_bad():
    view, problems = from_query(View, "classes=FU,FO&seed=x&shortest=nan&%zz&method=wavy")
    assert view == View(classes=("FU", "FO"))
    for word, problem in zip(("seed", "shortest", "%zz", "method"), problems, strict=True):
        assert word in problem


def test_a_link_survives_being_encoded_again_on_its_way():
    view = View(classes=("FU", "a,b"), zoom1=(1, 2, 3, 4))
    query = urlencode(parse_qsl(to_query(view, defaults(View))))
    assert from_query(View, query) == (view, [])


def test_an_empty_control_means_its_default():
    assert from_values(View, {"clusters": "", "components": None}) == View()


@pytest.mark.parametrize(
    "values",
    [{"star": "x" * 201}, {"classes": ["a"] * 201}, {"page": 0}, {"seed": {}}, {"zoom1": [1] * 5}],
)
def test_values_from_a_browser_are_bounded(values):
    with pytest.raises(VarstarError, match=next(iter(values))):
        from_values(View, values)
