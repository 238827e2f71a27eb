import re

import pandas as pd
import pytest

from varstar_dash.sources.ogle.citations import citations_for


def cited(survey, field, star_class):
    stars = pd.DataFrame({"survey": [survey], "field": field, "class": star_class})
    return " | ".join(citations_for(stars))


@pytest.mark.parametrize(
    ("survey", "field", "star_class", "papers"),
    [
        ("OGLE-IV", "LMC", "EB", {"66, 421", "74, 241"}),
        ("OGLE-IV", "BLG", "EB", {"66, 405"}),
        ("OGLE-IV", "SMC", "RRc", {"66, 131"}),
        ("OGLE-IV", "LMC", "T2", {"68, 89"}),
        ("OGLE-IV", "BLG", "T2", {"67, 297", "68, 315", "70, 101"}),
        ("OGLE-IV", "GD", "FU", {"68, 315", "70, 101"}),
        ("OGLE-IV", "GD", "Mira", {"260, 46"}),
        ("OGLE-III", "SMC", "Mira", {"61, 217"}),
    ],
)
def test_a_catalogue_cites_its_own_papers_and_its_surveys(survey, field, star_class, papers):
    photometry = {"OGLE-III": "58, 69", "OGLE-IV": "65, 1"}[survey]
    text = cited(survey, field, star_class)
    assert set(re.findall(r"\d+, \d+", text)) == {photometry, *papers}
    assert "README" not in text


def test_a_catalogue_whose_papers_we_do_not_list_points_to_its_readme():
    assert "README" in cited("OGLE-III", "GD", "EB")
