"""The class and the object of each spectrum: from a table of labels, or else from its header."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from varstar_dash.classes import UNKNOWN
from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import Source
from varstar_dash.formats.tables.reader import read_table
from varstar_dash.store.spectra import SPECTRUM_CLASSES
from varstar_dash.words import shorten

_COLUMNS = {
    "file": ("file", "filename", "path", "spectrum", "name", "id"),
    "class": ("class", "label", "type"),
    "subclass": ("subclass", "subtype"),
    "object": ("object", "objid", "star", "target"),
}
_SAME_OBJECT = np.radians(2 / 3600)  # an SDSS fibre is 2–3″ across


def apply_labels(spectra: pd.DataFrame, source: Source, files: Sequence[str]) -> list[str]:
    """Overwrite the header's values in `spectra`, and return the labelled names with no file.

    `files` are all that were found, readable or not. A label names one by the end of its path,
    in any letter case, with or without the extension.
    """
    table = read_table(source, expect=[name for names in _COLUMNS.values() for name in names])
    columns = {key: table.require(*_COLUMNS[key]) for key in ("file", "class")}
    columns |= {key: name for key in ("subclass", "object") if (name := table.find(*_COLUMNS[key]))}
    cells = {key: table.text(name) for key, name in columns.items()}
    by_ending = defaultdict(list)
    for file in files:
        endings = _endings(file)
        for ending in {*endings, *(re.sub(r"(?<=.)\.[a-z]+$", "", end) for end in endings)}:
            by_ending[ending].append(file)
    whole = {_endings(file)[0]: [file] for file in files}

    given: dict[str, dict[str, str]] = {}
    missing = []
    for row, name in enumerate(cells.pop("file")):
        endings = _endings(name) or [""]
        found = by_ending.get(endings[0]) or next((whole[e] for e in endings if e in whole), [])
        exact = [file for file in found if file.casefold() == name.casefold()]
        if len(exact or found) > 1:
            raise VarstarError(
                f"{table.where(row)}: {shorten(name)} could be {found[0]} or {found[1]}. "
                "Write its folder and extension too."
            )
        labels = {key: values[row] for key, values in cells.items() if values[row]}
        if not found:
            missing.append(name)
        elif _folded(given.setdefault((exact or found)[0], labels)) != _folded(labels):
            raise VarstarError(f"{table.where(row)}: {shorten(name)} is labelled twice. Keep one.")
    if not given:
        raise VarstarError(
            f"{table.name} names none of the files: it has {shorten(missing[0])} where the files "
            f"are like {shorten(files[0])}."
        )
    labelled = pd.DataFrame.from_dict(given, orient="index").reindex(
        spectra["id"], columns=[*cells]
    )
    labelled.index = spectra.index
    relabelled = labelled["class"].notna()
    changed = labelled["class"].fillna("").astype(str).str.upper() != spectra["class"]
    spectra.loc[relabelled & changed, "subclass"] = ""
    spectra.loc[relabelled, "label_source"] = "labels"
    for key in cells:
        spectra[key] = labelled[key].astype(object).where(labelled[key].notna(), spectra[key])
    return missing


def one_spelling(names: pd.Series) -> pd.Series:
    """Spell alike the classes that differ only in letter case or a full stop."""
    names = names.str.normalize("NFKC").str.rstrip(".")
    first = {name.casefold(): name for name in reversed([*SPECTRUM_CLASSES, UNKNOWN, *names])}
    return names.map(lambda name: first[name.casefold()])


def group_objects(spectra: pd.DataFrame) -> np.ndarray:
    """Give one name to spectra that share a name or lie within 2″ of each other.

    A classifier is tested on other objects than it was trained on, so repeats must be known.
    """
    named = (spectra["object"] != "").to_numpy()
    names = np.where(named, spectra["object"], spectra["id"])
    _, first, same = np.unique(
        ["".join(name.casefold().split()) for name in names], return_index=True, return_inverse=True
    )
    ra, dec = np.radians(spectra[["ra", "dec"]].to_numpy(float).T)
    placed = np.flatnonzero((np.abs(dec) <= np.pi / 2) & (ra >= 0) & ((ra != 0) | (dec != 0)))
    points = np.c_[np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)][placed]
    near = placed[KDTree(points).query_pairs(_SAME_OBJECT, output_type="ndarray")]
    links = np.r_[near, np.c_[np.arange(len(names)), first[same]]].T
    graph = coo_array((np.ones(links.shape[1]), tuple(links)), shape=(len(names),) * 2)
    group = connected_components(graph, directed=False)[1]
    order = np.argsort(~named, kind="stable")
    return names[order[np.unique(group[order], return_index=True)[1]]][group]


def _endings(path: str) -> list[str]:
    """Return "a/b.fits" and "b.fits" for "A/b.fits.gz"."""
    parts = PurePosixPath(path.replace("\\", "/").casefold().removesuffix(".gz")).parts
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _folded(labels: dict[str, str]) -> dict[str, str]:
    return {key: value.casefold() for key, value in labels.items()}
