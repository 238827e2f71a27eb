import shutil
import tarfile

import numpy as np
import pytest

import varstar_dash as vd
from varstar_dash.sources.spectra.importing import import_spectra

pytestmark = pytest.mark.usefixtures("empty_home")


@pytest.fixture
def folder(tmp_path):
    for name, end in {"cv/a.dat": 9100, "b.txt": 9100, "c.txt": 8000, "short.txt": 6000}.items():
        path = tmp_path / "spectra" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        wavelength = np.arange(3900, end, 10.0)
        np.savetxt(path, np.c_[wavelength, wavelength * len(name)])
    return tmp_path / "spectra"


def classes(collection):
    return dict(collection.spectra[["id", "class"]].to_numpy())


def test_the_real_archive_gives_601_spectra(sdss):
    assert sdss.manifest.counts == {"CV": 163, "STAR": 267, "GALAXY": 85, "QSO": 86}
    assert sdss.flux().shape == (601, 3522)
    assert sdss.spectra.query("`class` == 'CV'")["object"].nunique() == 142
    assert not sdss.simulated


def test_the_command_reports_what_it_leaves_out(cli, folder):
    result = cli("import", "spectra", folder, "--name", "mine")
    assert "3 spectra" in result.stdout
    assert "short.txt: spans 3900–5990 Å and covers 49% of 4000–9000 Å" in result.stdout
    collection = vd.open_collection("mine")
    partial = collection.flux()[collection.find("c.txt")]
    covered = collection.wavelength() <= 7990
    np.testing.assert_allclose(partial[covered], 5 * collection.wavelength()[covered], 1e-6)
    assert np.isnan(partial[~covered]).all()


def test_a_narrower_range_admits_short_spectra(cli, folder):
    cli("import", "spectra", folder, "--name", "blue", "--range", "4000:6000")
    collection = vd.open_collection("blue")
    assert collection.flux().shape == (4, 1761)
    assert np.isfinite(collection.flux((4000, 9000))[0]).all()
    with pytest.raises(vd.VarstarError, match="holds 3800–9200 Å"):
        collection.flux((3000, 9000))


def test_an_archive_gives_the_same_collection_as_its_folder(folder, tmp_path):
    (folder / "labels.csv").write_text("file,class\ncv/a.dat,CV\n")
    (folder / "._b.txt").write_bytes(b"\0\5")
    archive = shutil.make_archive(tmp_path / "packed", "gztar", folder)
    assert import_spectra(archive, name="a").key == import_spectra(folder, name="b").key


@pytest.mark.parametrize("kind", ["tar", "gztar"])
def test_a_cut_off_archive_is_refused(folder, tmp_path, kind):
    archive = tmp_path / shutil.make_archive(tmp_path / "packed", kind, folder)
    with tarfile.open(archive) as opened:
        end = opened.getmembers()[-1].offset if kind == "tar" else archive.stat().st_size // 2
    archive.write_bytes(archive.read_bytes()[:end])
    with pytest.raises(vd.VarstarError, match="not a whole tar archive"):
        import_spectra(archive, name="cut")


def test_labels_come_from_the_option_then_the_folder_then_the_header(folder, tmp_path, real_data):
    shutil.copy(real_data / "spectrum-files/sdss_spec_lite/spec-2334-53730-0600.fits", folder / "d")
    headers = classes(import_spectra(folder, name="headers"))
    assert headers == {"b.txt": "unknown", "c.txt": "unknown", "cv/a.dat": "unknown", "d": "STAR"}
    (folder / "labels.csv").write_text("file,class\nd,CV\nb.txt,QSO\n")
    assert classes(import_spectra(folder, name="beside")) == headers | {"d": "CV", "b.txt": "QSO"}
    (tmp_path / "mine.csv").write_text("file,class\nc.txt,CV\n")
    given = import_spectra(folder, name="given", labels=tmp_path / "mine.csv")
    assert classes(given) == headers | {"c.txt": "CV"}


def test_labels_are_read_as_people_type_them(folder):
    rows = (
        "My stars\n\nFilename;Type;Object\nCV\\A.DAT;cv;U Gem\n;;\nb; Cv ;u gem\n./c.txt;Be;\nx;CV;"
    )
    (folder / "Labels.csv").write_text(rows)
    collection = import_spectra(folder, name="typed")
    assert classes(collection) == {"b.txt": "CV", "c.txt": "Be", "cv/a.dat": "CV"}
    assert collection.spectra["object"].tolist() == ["u gem", "c.txt", "u gem"]
    assert collection.manifest.left_out["is in the labels, but there is no such file"] == ["x"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("file,class\nb.txt,CV\nb,STAR", "line 3: 'b' is labelled twice"),
        ("file,class\na.dat,CV", "could be cv/a.dat or qso/a.dat"),
        ("file,class\nstar/a.dat,CV", "names none of the files"),
        ("file,kind\nb.txt,CV", "no column called 'class'"),
    ],
)
def test_doubtful_labels_stop_the_import(folder, rows, cause):
    shutil.copytree(folder / "cv", folder / "qso")
    (folder / "labels.csv").write_text(rows)
    with pytest.raises(vd.VarstarError, match=cause):
        import_spectra(folder, name="doubtful")


def test_repeats_are_one_object_by_their_position(real_data):
    collection = import_spectra(real_data / "spectrum-files", name="files")
    assert (len(collection), collection.manifest.total_left_out) == (18, 3)
    repeats = collection.spectra[collection.spectra.duplicated("object", keep=False)]
    assert ["1070" in name for name in repeats["id"]] == [True, True]
    assert "CV" not in collection.classes


def test_a_folder_of_nothing_usable_says_why(tmp_path):
    (tmp_path / "notes.txt").write_text("")
    with pytest.raises(vd.VarstarError, match=r"no spectrum that can be used.\nnotes.txt is empty"):
        import_spectra(tmp_path, name="none")


@pytest.mark.parametrize("packed", [False, True])
def test_too_many_files_are_refused_before_one_is_read(empty_home, tmp_path, monkeypatch, packed):
    source, read = tmp_path / "spectra", []
    source.mkdir()
    for name in "a.txt", "b.txt", "c.txt", "labels.csv", ".DS_Store":
        (source / name).write_text("text")
    if packed:
        source = shutil.make_archive(source, "gztar", source)

    def refuse(file, **_):
        read.append(file[0])
        raise vd.VarstarError("is no spectrum")

    monkeypatch.setattr("varstar_dash.sources.spectra.importing.read_spectrum", refuse)
    for most, words, files in (2, "more than 2 files", 0), (3, "holds no spectrum", 3):
        monkeypatch.setattr("varstar_dash.sources.spectra.importing.MOST_FILES", most)
        with pytest.raises(vd.VarstarError, match=words):
            import_spectra(source, name="many")
        assert len(read) == files
