import numpy as np
import pytest
from astropy.coordinates import Angle

from varstar_dash.formats.sexagesimal import sexagesimal_degrees


@pytest.mark.parametrize("style", [{"sep": ":"}, {"sep": " "}, {}, {"sep": ":", "fields": 2}])
@pytest.mark.parametrize(("unit", "low", "high"), [("hourangle", 0, 24), ("deg", -2, 2)])
def test_angles_are_read_as_astropy_reads_them(style, unit, low, high):
    angles = Angle(np.random.default_rng(0).uniform(low, high, 100), unit)
    texts = angles.to_string(pad=True, precision=3, **style).tolist()
    found = sexagesimal_degrees(texts, is_ra=unit == "hourangle")
    np.testing.assert_allclose(found, Angle(texts, unit).deg, atol=1e-12)


@pytest.mark.parametrize(
    ("text", "is_ra", "degrees"),
    [
        ("−00:30:00", False, -0.5),
        ("- 69° 15′ 36″", False, -69.26),
        ("+69°15'36''", False, 69.26),
        (" 05:20:24,0 ", True, 80.1),
        ("05 20.4", True, 80.1),
        ("80d06m00s", True, 80.1),
        ("80.1°", True, 80.1),
        ("5.34h", True, 80.1),
        ("05:19:60.00", True, 80.0),
    ],
)
def test_angles_are_read_as_people_write_them(text, is_ra, degrees):
    assert sexagesimal_degrees([text], is_ra=is_ra) == pytest.approx([degrees])


def test_anything_else_is_not_an_angle():
    texts = ["", "80.1", "80.1 ", "-", "05:61:00", "05:20:75", "5.5:20", "5:2.5:3", "1:2:3:4", None]
    assert np.isnan(sexagesimal_degrees(texts, is_ra=True)).all()
