import pytest

from tests.sources.toy_survey import LONG, STARS
from varstar_dash.sources.curves.importing import import_curves


@pytest.fixture
def build(tmp_path, empty_home):
    """Write a catalogue, and a long table or the files of a folder, and import them."""

    def imported(stars=STARS, photometry=LONG, **options):
        place = tmp_path / str(len(list(tmp_path.iterdir())))
        files = photometry if isinstance(photometry, dict) else {"": photometry}
        for name, frame in {"../stars.csv": stars, **files}.items():
            path = (place / "points" / name).resolve()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(frame if isinstance(frame, str) else frame.to_csv(index=False))
        return import_curves(place / "stars.csv", place / "points", name=place.name, **options)

    return imported
