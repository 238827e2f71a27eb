"""Our names for the classes and galaxies of other people's catalogues."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from varstar_dash.classes import STAR_CLASSES, UNKNOWN
from varstar_dash.formats.tables.cells import column_key
from varstar_dash.resources import data_toml


@dataclass(frozen=True)
class _Meaning:
    star_class: str
    subtype: str = UNKNOWN
    by_default: bool = False


def standard_names(stars: pd.DataFrame) -> dict[str, str]:
    """Spell the classes and galaxies as we do, in place. Return the names that changed."""
    renamed = {}
    own: dict[tuple[str, str], str] = {}  # names that differ only in letter case go by the first

    def ours(column: str, given: str, known: str | None) -> str:
        name = known or own.setdefault((column, " ".join(given.casefold().split())), given)
        if name != given:
            renamed[given] = name
        return name

    if "galaxy" in stars:
        galaxies = data_toml("spellings.toml")
        found = {column_key(other): name for name in galaxies for other in galaxies[name]}
        names = {g: ours("galaxy", g, found.get(column_key(g))) for g in stars["galaxy"].unique()}
        stars["galaxy"] = stars["galaxy"].map(names)
    if "class" in stars:
        pairs = stars.reindex(columns=["class", "subtype"], fill_value=UNKNOWN)
        codes, distinct = pd.MultiIndex.from_frame(pairs).factorize()
        translated = []
        for given, subtype in distinct:
            meaning = _meaning(given)
            if both := _meanings().get(_key(given) + _key(subtype)):
                name = ours("class", f"{given} {subtype}", both.star_class)
            elif meaning is None or (meaning.by_default and subtype != UNKNOWN):
                name = ours("class", given, None)
            else:
                name = ours("class", given, meaning.star_class)
            implied = meaning.subtype if meaning and subtype == UNKNOWN else subtype
            translated.append((name, implied))
        stars["class"], stars["subtype"] = np.array(translated, dtype=object)[codes].T
    return renamed


def _meaning(given: str) -> _Meaning | None:
    """Look a class up, if need be without a remark in brackets. `EA|EW` is what both are."""
    known = _meanings()
    found = {known.get(_key(one)) or known.get(column_key(one)) for one in given.split("|")}
    if len(found) == 1:
        return found.pop()
    classes = {one.star_class if one else "" for one in found}
    return _Meaning(classes.pop()) if len(classes) == 1 else None


def _key(name: str) -> str:
    """Brackets count: RR(B) is a double-mode star, and RRb is not."""
    return re.sub(r"[^\w()]|_", "", name.casefold())


@cache
def _meanings() -> dict[str, _Meaning]:
    found = {UNKNOWN: _Meaning(UNKNOWN)}
    for name, one in STAR_CLASSES.items():
        found |= dict.fromkeys([name, *one.spellings], _Meaning(name))
        found |= dict.fromkeys(one.by_default, _Meaning(name, by_default=True))
        for subtype, spellings in one.subtypes.items():
            found |= dict.fromkeys(spellings, _Meaning(name, subtype))
    return {_key(spelling): meaning for spelling, meaning in found.items()}
