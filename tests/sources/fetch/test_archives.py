"""Every fetch here names a loopback mirror, for the archive and for the list of CVs."""

import io
import shutil
import tarfile

import pandas as pd
import pytest

import varstar_dash as vd
from tests.sources.mirror import isolate, mirroring
from varstar_dash.sources.fetch.sdss import Fibre, comparison_fibres, read_list

CEP, ECL = "ogle4/OCVS/lmc/cep", "ogle4/OCVS/lmc/ecl"
T2, LPV, RR = (f"ogle3/OIII-CVS/lmc/{kind}" for kind in ("t2cep", "lpv", "rrlyr"))


@pytest.fixture
def archive(real_data, monkeypatch):
    isolate(monkeypatch)
    root = real_data / "ogle"
    files = [path for path in root.rglob("*") if path.is_file()]
    with mirroring({path.relative_to(root).as_posix(): path.read_bytes() for path in files}) as m:
        yield m


@pytest.fixture
def fetch(cli, archive, empty_home):
    return lambda *options: cli("fetch", "ogle", "--base-url", archive.url, *options)


def unpack(mirror, folder):
    with tarfile.open(fileobj=io.BytesIO(mirror.files[f"{folder}/phot.tar.gz"])) as packed:
        for member in filter(tarfile.TarInfo.isfile, packed):
            name = "/".join(member.name.split("/")[-2:])
            mirror.files[f"{folder}/phot/{name}"] = packed.extractfile(member).read()


def counts():
    return vd.open_collection("ogle").manifest.counts


def test_fetch_builds_the_same_collection_as_import_through_every_fault(
    ogle, archive, fetch, empty_home
):
    archive.faults.update(
        {
            f"{CEP}/phot.tar.gz": ["drop", 503, "drop", "hang up"],
            f"{CEP}/cepF.dat": [429],
            f"{CEP}/cep1O.dat": ["page"],
            f"{RR}/ident.dat": ["drop"],
            f"{RR}/phot.tar.gz": ["truncated"],
            f"{ECL}/phot.tar.gz": ["page", 503],
        }
    )
    result = fetch("--galaxy", "lmc,SMC")
    assert result.exit_code == 0, result.output
    assert not any(archive.faults.values())
    fetched = vd.open_collection("ogle")
    assert fetched.key == ogle.key
    assert "ogle4/OCVS/smc/cep" in fetched.manifest.provenance["Not downloaded"]
    assert "Udalski et al. 2015" in result.stdout
    assert "25.2 MB" in result.stderr
    assert list((empty_home / "downloads").iterdir()) == []


def test_with_no_choice_it_gets_the_cepheids_and_says_how_to_get_the_rest(archive, fetch):
    result = fetch()
    assert counts() == {"FU": 2429, "FO": 1766}
    assert "--galaxy LMC" in result.stdout
    assert all("/cep/" in target for _, target, _ in archive.requests)


def test_the_archives_readme_outlasts_the_download(archive, fetch, cli):
    archive.faults[f"{T2}/README"] = [503] * 6
    assert f"{T2}/README" in fetch("--galaxy", "LMC", "--classes", "T2").stdout
    assert "No README was kept" in cli("list", "ogle", "--readme").output
    without = vd.open_collection("ogle").key
    assert "--readme" in fetch("--galaxy", "LMC", "--classes", "T2", "--replace").stdout
    kept = cli("list", "ogle", "--readme").stdout
    assert kept.split() == [
        "==>",
        f"{T2}/README",
        "<==",
        *archive.files[f"{T2}/README"].decode().split(),
    ]
    assert vd.open_collection("ogle").key == without


def test_survey_picks_between_two_that_have_a_class(archive, fetch):
    for path in [path for path in archive.files if path.startswith(T2)]:
        archive.files[path.replace("ogle3/OIII-CVS", "ogle4/OCVS")] = archive.files[path]
    for options, survey in ([], "OGLE-IV"), (["--survey", 3], "OGLE-III"):
        fetch("--galaxy", "LMC", "--classes", "t2", "--replace", *options)
        assert set(vd.open_collection("ogle").stars["survey"]) == {survey}


def test_a_survey_that_is_out_of_reach_is_not_exchanged_for_the_other(archive, fetch):
    archive.faults["ogle4/OCVS/lmc/t2cep/t2cep.dat"] = [503] * 9
    assert "503" in fetch("--galaxy", "LMC", "--classes", "T2").stderr
    assert not any(T2 in target for _, target, _ in archive.requests)


def test_miras_come_one_by_one_when_their_archive_is_huge(archive, fetch):
    unpack(archive, LPV)
    have = {path.split("/")[-1][:-4] for path in archive.files if f"{LPV}/phot/I/" in path}
    lines = archive.files[f"{LPV}/Miras.dat"].splitlines(keepends=True)
    archive.files[f"{LPV}/Miras.dat"] = b"".join(x for x in lines if x.split()[0].decode() in have)
    archive.files[f"{LPV}/phot.tar.gz"] *= 2
    fetch("--galaxy", "LMC", "--classes", "Mira")
    assert counts() == {"Mira": 58}
    assert archive.asked("phot.tar.gz") == []


def test_single_files_stand_in_for_an_archive_that_is_always_cut_short(archive, fetch):
    unpack(archive, T2)
    archive.faults[f"{T2}/phot.tar.gz"] = ["truncated"] * 9
    fetch("--galaxy", "LMC", "--classes", "T2")
    assert counts() == {"T2": 203}


@pytest.mark.parametrize("fault", [503, "page", "truncated"])
def test_a_missing_file_costs_only_its_stars_and_a_second_run_gets_it(archive, fetch, fault):
    choice = "--galaxy", "LMC", "--classes", "T2,EB", "--replace"
    archive.faults[f"{ECL}/phot.tar.gz"] = [fault] * 20
    result = fetch(*choice)
    assert counts() == {"T2": 203}
    assert f"Not downloaded: {ECL}/ident.dat: not on the server. {ECL}/phot.tar.gz" in result.stdout
    assert "was not replaced" in fetch(*choice).stderr

    archive.faults.clear()
    fetch(*choice)
    assert counts() == {"T2": 203, "EB": 295}
    assert len(archive.asked(f"{T2}/phot.tar.gz")) == 1


def test_a_disk_that_is_too_small_is_noticed_before_the_large_files(archive, fetch, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=10**7)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    assert "10.0 MB are free" in fetch().stderr
    assert archive.asked("phot.tar.gz") == []


def test_a_wrong_choice_or_address_is_named(archive, fetch, empty_home):
    assert "no class 'RRd'. Choose from RRab" in fetch("--classes", "RRd").stderr
    assert archive.requests == []
    assert "Nothing could be downloaded" in fetch("--galaxy", "MW").stderr
    assert list((empty_home / "downloads").iterdir()) == []


@pytest.mark.parametrize(
    "content",
    [
        "Source,Name\nSDSS,spSpec-51941-0272-461.fit\nSDSS,spSpec-56685-6840-755.fit\n",
        "My CVs\n\nFiber;MJD;PLATE\r\n461;51941;272\r\n755.0;56685;6840\r\n",
        "272 51941 461\n6840 56685 755\n",
        "cv/spec-0272-51941-0461-catB.dat\n6840-56685-0755\nspec-0272-51941-0461.fits\n",
    ],
)
def test_a_list_names_spectra_in_any_of_the_usual_ways(tmp_path, content):
    (tmp_path / "list").write_text(content)
    assert read_list(tmp_path / "list") == ([Fibre(272, 51941, 461), Fibre(6840, 56685, 755)], [])


def test_the_published_list_names_its_sdss_spectra_and_no_lamost_ones(real_data):
    path = real_data / "sdss" / "parameter_sdss_and_lamost.csv"
    table = pd.read_csv(path)
    fibres, others = read_list(path)
    named = {f"spSpec-{f.mjd}-{f.plate:04d}-{f.number:03d}.fit" for f in fibres}
    assert named == set(table["Name"][table["Source"] == "SDSS"])
    assert len(others) == (table["Source"] != "SDSS").sum()


def test_comparison_fibres_share_a_plate_with_a_cv_and_are_never_one():
    cvs = [Fibre(272, 51941, number) for number in range(1, 201)]
    repeat = Fibre(272, 51957, 640)
    others = comparison_fibres(cvs, [*cvs, repeat], 3)
    assert set(others) == {Fibre(272, 51941, number) for number in range(201, 640)}


def test_too_many_spectra_are_refused_before_one_is_downloaded(cli, empty_home, tmp_path, archive):
    cvs = tmp_path / "list"
    cvs.write_text("".join(f"{plate} 51941 1\n" for plate in range(300, 340)))
    result = cli("fetch", "sdss", "--list", cvs, "--comparison", 500, "--base-url", archive.url)
    assert "That is 20,040 spectra" in result.stderr
    assert archive.requests == []


def test_fetch_sdss_builds_the_same_spectra_as_import(
    real_data, cli, empty_home, tmp_path, monkeypatch
):
    with tarfile.open(real_data / "sdss" / "spectra.tar.gz") as packed:
        real = {m.name: packed.extractfile(m).read() for m in packed if m.name.endswith(".fits")}
    runs = {
        Fibre(987, 52523, 26): "sdss/spectro/redux/26",
        Fibre(1688, 53462, 232): "sdss/spectro/redux/103",
        Fibre(2951, 54592, 65): "sdss/spectro/redux/104",
        Fibre(6840, 56685, 755): "eboss/spectro/redux/v5_13_2",
    }
    cvs = list(runs)
    # These plates' other fibres are not among the real data, so other real spectra stand in.
    stand_ins = (content for name, content in real.items() if name.startswith("other/"))
    wanted = {cv: (f"cv/{cv.file}", real[f"cv/{cv.file}"]) for cv in cvs}
    wanted |= {f: (f"other/{f.file}", next(stand_ins)) for f in comparison_fibres(cvs, cvs, 2)}
    run_of = {cv.plate: run for cv, run in runs.items()}
    files = {}
    for fibre, (name, content) in wanted.items():
        files[f"{run_of[fibre.plate]}/spectra/lite/{fibre.plate:04d}/{fibre.file}"] = content
        (tmp_path / "hand" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "hand" / name).write_bytes(content)
    labels = "".join(f"cv/{cv.file},CV\n" for cv in cvs)
    (tmp_path / "hand" / "labels.csv").write_text("file,class\n" + labels)
    listed = "\n".join(["spSpec-51941-0272-461.fit", *(cv.file for cv in cvs)]).encode()

    isolate(monkeypatch)
    with mirroring(files | {"cvs.txt": listed}) as mirror:
        faults = "drop", "hang up", 429, 503, "truncated", "page"
        mirror.faults.update({path: [fault] for path, fault in zip(files, faults, strict=False)})
        result = cli("fetch", "sdss", "--base-url", mirror.url, "--list", mirror.url + "cvs.txt")
    assert result.exit_code == 0, result.output
    assert not any(mirror.faults.values())
    assert "York et al. 2000" in result.stdout

    cli("import", "spectra", tmp_path / "hand", "--name", "hand")
    fetched, imported = vd.open_collection("sdss"), vd.open_collection("hand")
    assert fetched.manifest.checksums == imported.manifest.checksums
    assert (fetched.manifest.counts["CV"], fetched.manifest.total) == (4, 12)
    assert fetched.manifest.left_out == {
        "was not downloaded: not on the server": ["cv/spec-0272-51941-0461.fits"]
    }
