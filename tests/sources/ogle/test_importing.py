import io
import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile

import numpy as np
import pytest
from distributed import LocalCluster

from tests.serving.processes import free_port, listening
from tests.sources.ogle_archive import cepheids, photometry_text, write_folder
from varstar_dash.errors import VarstarError
from varstar_dash.science.shape import fit_shape
from varstar_dash.sources.ogle import importing as source
from varstar_dash.sources.ogle.importing import import_ogle
from varstar_dash.store import registry


def star(n):
    return f"OGLE-LMC-CEP-{n:04}"


def test_the_real_archive_gives_every_star(ogle):
    counts = {"RRab": 272, "RRc": 94, "FU": 2429, "FO": 1766, "T2": 203, "EB": 295, "Mira": 58}
    assert ogle.manifest.counts == counts
    assert len(ogle.stars) == 5117
    assert ogle.stars["ra"].isna().sum() == counts["EB"]
    assert set(ogle.select(classes="T2").stars["subtype"]) == {"BLHer", "WVir", "pWVir", "RVTau"}


def test_the_stored_points_are_the_files_and_give_the_stored_curves(ogle, real_data):
    with tarfile.open(real_data / "ogle/ogle3/OIII-CVS/lmc/t2cep/phot.tar.gz") as archive:
        files = {m.name: archive.extractfile(m).read() for m in archive if m.isfile()}
    for row, listed in ogle.select(classes="T2").stars.iterrows():
        bands = ogle.photometry(row)
        assert [*bands] == [b for b in "IV" if f"phot/{b}/{listed.id}.dat" in files]
        for band, points in bands.items():
            expected = np.loadtxt(io.BytesIO(files[f"phot/{band}/{listed.id}.dat"]), ndmin=2)
            assert np.array_equal([points.time, points.mag, points.err], expected.T)
        shape = fit_shape(bands["I"], listed.period, listed.epoch)
        assert np.array_equal(shape.linear, ogle.matrix("linear")[row])
        assert np.array_equal(shape.smooth, ogle.matrix("smooth")[row])


def test_the_content_id_follows_the_data_alone(empty_home, tmp_path, monkeypatch):
    files = cepheids(30)
    first = import_ogle(write_folder(tmp_path / "a", files), name="a")
    monkeypatch.setattr(source, "_CHUNK_FILES", 7)
    backwards = write_folder(tmp_path / "b", dict(reversed(files.items())))
    assert import_ogle(backwards, name="b").key == first.key
    loose = write_folder(tmp_path / "c", files, packed=False)
    assert import_ogle(loose, name="c").key == first.key
    path = loose / f"phot/V/{star(9)}.dat"
    path.write_text(path.read_text().replace("0.010", "0.011", 1))
    assert import_ogle(loose, name="d").key != first.key


def test_bad_stars_are_left_out_with_reasons_and_do_not_disturb_the_rest(empty_home, tmp_path):
    files = cepheids(12)
    whole = import_ogle(write_folder(tmp_path / "whole", files), name="whole")
    del files[f"phot/I/{star(1)}.dat"]
    files[f"phot/I/{star(3)}.dat"] += "oops\n"
    files[f"phot/I/{star(4)}.dat"] = photometry_text(1, 0, points=4)
    files[f"phot/I/{star(6)}.dat"] = "".join(f"{t} 15 0.01\n" for t in range(30))
    files[f"phot/V/{star(7)}.dat"] = "<html>"
    files[f"phot/I/{star(8)}.dat"] += "6000 99.999 9.999\n"
    files["cepF.dat"] = files["cepF.dat"].replace(f"{2 + 9 / 7.3:.7f}", "-")
    made = import_ogle(write_folder(tmp_path / "part", files), name="part")

    reasons = {ids[0]: reason for reason, ids in made.manifest.left_out.items()}
    expected = {1: "no light curve", 3: "line 81", 4: "fewer than", 6: "flat", 9: "period"}
    assert reasons.keys() == set(map(star, expected))
    assert all(words in reasons[star(n)] for n, words in expected.items())
    same = whole.select(ids=made.stars["id"])
    assert np.array_equal(made.matrix("smooth"), same.curves("smooth"))
    assert [*made.photometry(made.find(star(7)))] == ["I"]
    assert {star(7), f"1 that are not usable measurements, in {star(8)}"} < {
        *made.manifest.provenance.values()
    }
    with pytest.raises(VarstarError, match=r"left out.*flat"):
        made.find(star(6))


def test_a_missing_mean_magnitude_is_the_intensity_mean(empty_home, tmp_path):
    made = import_ogle(write_folder(tmp_path, cepheids(1)), name="x")
    flux = 10 ** (-0.4 * made.photometry(0)["V"].mag)
    assert made.stars.loc[0, "v_mag"] == pytest.approx(-2.5 * np.log10(flux.mean()))
    assert made.stars.loc[0, "i_mag"] == 15.1


def test_a_star_in_both_surveys_comes_from_ogle_iv_alone(empty_home, tmp_path):
    old = cepheids(8, field="GD", seed=1, digits=3)
    new = cepheids(7, field="GD", offset=2_450_000)
    del new["phot/I/OGLE-GD-CEP-0002.dat"], new["phot/V/OGLE-GD-CEP-0003.dat"]
    write_folder(tmp_path / "ogle3/OIII-CVS/gd/cep", old)
    write_folder(
        tmp_path / "ogle4/OCVS/gd/cep", {n.replace("phot", "phot_ogle4"): t for n, t in new.items()}
    )
    made = import_ogle(tmp_path, name="x")
    assert len(made) == 8
    assert made.stars.query("survey == 'OGLE-III'")["id"].str[-4:].tolist() == ["-002", "-008"]
    assert [*made.photometry(made.find("GD-CEP-3"))] == ["I"]
    assert made.photometry(0)["I"].time.max() < 7000


@pytest.mark.parametrize("column", [1, 4, 5, 6])
@pytest.mark.parametrize("table", ["t2cep/t2cep.dat", "lpv/Miras.dat"])
def test_a_misread_period_column_stops_the_import(empty_home, tmp_path, real_data, table, column):
    path = real_data / "ogle/ogle3/OIII-CVS/lmc" / table
    shutil.copyfile(path.with_name("phot.tar.gz"), tmp_path / "phot.tar.gz")
    rows = [line.split() for line in path.read_text().splitlines()]
    if path.name == "Miras.dat" and column == 5:
        column = 2  # their second period does fold them, in part
    lines = (" ".join([*row[:3], row[column], *row[4:]]) for row in rows)
    (tmp_path / path.name).write_text("\n".join(lines))
    with pytest.raises(VarstarError, match=f"periods in {path.name} do not fold"):
        import_ogle(tmp_path, name="x")
    assert registry.listing() == {}


def test_a_folder_with_nothing_to_import_says_what_is_missing(cli, empty_home, tmp_path):
    def message(path):
        result = cli("import", "ogle", path, "--name", "x")
        assert result.exit_code == 1
        return result.stderr

    assert "does not exist" in message(tmp_path / "nowhere")
    assert "no OGLE table" in message(tmp_path)
    assert "phot.tar.gz" in message(write_folder(tmp_path, {"cepF.dat": cepheids(2)["cepF.dat"]}))


def test_import_list_verify_and_remove(cli, empty_home, tmp_path):
    command = ("import", "ogle", write_folder(tmp_path / "cep", cepheids(6)), "--name", "mine")
    assert "No collections" in cli("list").stdout
    assert "6 stars (FU 6)" in cli(*command).stdout
    assert "--replace" in cli(*command).stderr
    assert "--replace" in cli(*command[:-1], "MINE").stderr
    assert cli(*command, "--replace").exit_code == 0
    (listed,) = json.loads(cli("list", "--json").stdout)
    assert (listed["name"], listed["counts"], listed["simulated"]) == ("mine", {"FU": 6}, False)
    assert "Udalski" in cli("list", "mine").stdout
    assert "intact" in cli("verify", "mine").stdout
    assert cli("remove", "mine").exit_code == 0
    assert "no collection named 'mine'" in cli("remove", "mine").stderr
    assert json.loads(cli("list", "--json").stdout) == []


def test_a_malformed_scheduler_address_is_explained(empty_home, tmp_path):
    with pytest.raises(VarstarError, match="No Dask scheduler answers at tpc://"):
        import_ogle(write_folder(tmp_path, cepheids(1)), name="x", scheduler="tpc://127.0.0.1:1")


@pytest.mark.parametrize(
    ("victim", "words"), [("worker", "lost all its workers"), ("scheduler", "stopped answering")]
)
def test_a_cluster_that_dies_ends_the_import(empty_home, tmp_path, monkeypatch, victim, words):
    monkeypatch.setattr(source, "_CHUNK_FILES", 2)
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    start = [sys.executable, "-m", "dask"]
    with (
        listening([*start, "scheduler", "--port", port, *local], port) as scheduler,
        subprocess.Popen([*start, "worker", address, "--no-nanny", *local]) as worker,
    ):

        def kill(task, done, total):
            if task.startswith("Fitting") and done:
                monkeypatch.setattr("varstar_dash.sources.pipeline.workers._PATIENCE", 1)
                {"worker": worker, "scheduler": scheduler}[victim].kill()

        try:
            with pytest.raises(VarstarError, match=words):
                import_ogle(
                    write_folder(tmp_path, cepheids(60)), name="x", scheduler=address, progress=kill
                )
        finally:
            worker.kill()
    assert not (empty_home / "collections" / "x").exists()


def test_a_cluster_that_loses_a_worker_gives_the_plain_import(empty_home, tmp_path, monkeypatch):
    folder = write_folder(tmp_path / "cep", cepheids(120))
    plain = import_ogle(folder, name="plain")
    monkeypatch.setattr(source, "_CHUNK_FILES", 8)
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        doomed = [cluster.workers[0].pid]

        def kill_a_worker(task, done, total):
            if task.startswith("Fitting") and 0 < done < total and doomed:
                os.kill(doomed.pop(), signal.SIGKILL)

        address = cluster.scheduler_address
        spread = import_ogle(folder, name="spread", scheduler=address, progress=kill_a_worker)
    assert not doomed
    assert spread.key == plain.key
    assert np.array_equal(spread.matrix("smooth"), plain.matrix("smooth"))
