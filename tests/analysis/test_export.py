import nested_pandas
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import varstar_dash as vd
from varstar_dash.analysis import export as exporting
from varstar_dash.analysis.export import export
from varstar_dash.errors import VarstarError
from varstar_dash.sources.curves.importing import import_curves


@pytest.fixture(scope="module")
def exported(demo, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "demo.parquet"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exporting, "_GROUP_STARS", 1000)
        export(demo, path)
    return path


def test_nested_pandas_reads_one_row_per_star_with_its_light_curve(demo, exported):
    assert pq.ParquetFile(exported).num_row_groups > 1
    frame = nested_pandas.read_parquet(exported)
    assert frame.nested_columns == ["lightcurve"]
    assert frame["simulated"].all()
    for column in ("id", "class", "period", "ra", "dec"):
        assert frame[column].tolist() == demo.stars[column].tolist()
    for row in (0, 1000, len(demo) - 1):
        curve = frame["lightcurve"].iloc[row]
        for band, points in demo.photometry(row).items():
            found = curve[curve["band"] == band][["time", "mag", "magerr"]].to_numpy(float)
            np.testing.assert_array_equal(found.T, [points.time, points.mag, points.err])


def test_an_export_of_simulated_stars_imports_as_the_same_collection(demo, exported, empty_home):
    back = import_curves(exported, name="back")
    assert back.simulated
    assert back.key == demo.key


def test_an_export_of_real_stars_imports_as_the_same_collection(ogle, cli, tmp_path, empty_home):
    export(ogle, tmp_path / "ogle.parquet")
    path = tmp_path / "ogle.parquet"
    result = cli("import", "curves", path, "--photometry", path, "--name", "back")
    assert "Udalski" in result.stdout
    back = vd.open_collection("back")
    pd.testing.assert_frame_equal(back.stars, ogle.stars)
    assert back.key == ogle.key


def test_a_part_saved_by_nested_pandas_imports_and_is_still_marked(
    demo, exported, tmp_path, empty_home
):
    nested_pandas.read_parquet(exported).iloc[::100].to_parquet(tmp_path / "part.parquet")
    part = import_curves(tmp_path / "part.parquet", name="part")
    assert part.simulated
    np.testing.assert_allclose(part.matrix(), demo.matrix()[::100], atol=1e-6)


def test_a_damaged_export_is_refused(exported, tmp_path, empty_home):
    data = bytearray(exported.read_bytes())
    data[pq.ParquetFile(exported).metadata.row_group(0).total_byte_size // 10] ^= 1
    for content in data, data[:-100]:
        (tmp_path / "bad.parquet").write_bytes(content)
        with pytest.raises(VarstarError, match="damaged or cut short"):
            import_curves(tmp_path / "bad.parquet", name="bad")


def test_an_existing_file_survives_a_refusal_and_a_failure(demo, cli, tmp_path):
    path = tmp_path / "mine.parquet"
    path.write_text("precious")
    assert "--replace" in cli("export", "demo", path).stderr
    assert "end it in .parquet" in cli("export", "demo", tmp_path / "mine.csv").stderr

    def interrupt(*report):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export(demo, path, replace=True, progress=interrupt)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]
