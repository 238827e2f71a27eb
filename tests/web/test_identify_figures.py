import pandas as pd
import pytest

import varstar_dash as vd
from varstar_dash.web.pages.identify.curve import folded


@pytest.mark.parametrize("simulated", [True, False])
def test_the_fold_of_an_upload_says_whether_its_points_are_simulated(demo, simulated):
    star = vd.open_star(demo, demo.column("id").iloc[0])
    points = {"time": star.photometry.time, "mag": star.photometry.mag, "simulated": simulated}
    reference = vd.train_reference(demo)
    result = vd.identify(pd.DataFrame(points), reference, period=star.values["period"])
    notes = [note["text"] for note in folded(result, reference)["layout"]["annotations"]]
    assert any("Simulated data" in note for note in notes) == simulated
