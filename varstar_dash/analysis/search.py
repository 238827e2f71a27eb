"""Find a star from what someone types: an id, part of one, or a position."""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from varstar_dash.errors import VarstarError
from varstar_dash.formats.sexagesimal import sexagesimal_degrees
from varstar_dash.store.collection import Collection

RADIUS = 60.0
"""How far from a position a star may be, in arcseconds."""

_POSITION = re.compile(
    r"(\d[\d.:hmsd°\s]*?)(?:[\s,;]*(?=[+-])|\s*[,;]\s*)([+-]?\d[\d.:dms°'\"′″\s]*)"
)


@dataclass(frozen=True)
class Match:
    """`separation` is in arcseconds, for a search by position."""

    id: str
    separation: float | None = None


def find_star(collection: Collection, text: str) -> Match:
    """Match an id in any letter case, a J2000 position, or the one id that contains `text`."""
    text = text.strip().replace("−", "-")
    if not 0 < len(text) <= 200:
        raise VarstarError("Type a star's id, or a position such as 05:20:31.2 -69:14:05.")
    ids = collection.stars["id"]
    with suppress(VarstarError):
        return Match(ids.iloc[collection.find(text)])
    if position := _position(text):
        return _nearest(collection, *position)
    found = ids[ids.str.contains(text, case=False, regex=False)]
    if len(found) == 1:
        return Match(found.iloc[0])
    if found.empty:
        raise VarstarError(f"No star in {collection.name} has an id like “{text}”.")
    examples = ", ".join(found.iloc[:3])
    raise VarstarError(f"{len(found):,} ids contain “{text}”, such as {examples}. Type more.")


def _position(text: str) -> tuple[float, float] | None:
    """Return degrees. A right ascension in several parts is in hours."""
    text = re.sub(r"^J(\d\d)(\d\d)([\d.]+)([+-]\d\d)(\d\d)([\d.]+)$", r"\1:\2:\3 \4:\5:\6", text)
    words = text.split()
    if len(words) in (2, 6) and not re.search(r"[,;]", text):
        text = " ".join([*words[: len(words) // 2], ",", *words[len(words) // 2 :]])
    parts = _POSITION.fullmatch(text)
    if not parts:
        return None
    ra, dec = _degrees(parts[1], is_ra=True), _degrees(parts[2], is_ra=False)
    if not (0 <= ra <= 360 and -90 <= dec <= 90):
        raise VarstarError(
            f"Cannot read “{text}” as a position. Write 80.13 -69.23 or 05:20:31.2 -69:14:05."
        )
    return ra, dec


def _degrees(text: str, *, is_ra: bool) -> float:
    try:
        return float(text)
    except ValueError:
        return float(sexagesimal_degrees([text], is_ra=is_ra)[0])


def _nearest(collection: Collection, ra: float, dec: float) -> Match:
    from astropy.coordinates import angular_separation

    stars = collection.stars
    angles = np.radians([stars["ra"].to_numpy(), stars["dec"].to_numpy()])
    separation = 3600 * np.degrees(angular_separation(*np.radians([ra, dec]), *angles))
    if np.isnan(separation).all():
        raise VarstarError(f"The stars in {collection.name} have no positions.")
    row = int(np.nanargmin(separation))
    match = Match(stars["id"].iloc[row], float(separation[row]))
    if separation[row] > RADIUS:
        raise VarstarError(
            f"No star lies within {RADIUS:g}″ of that position. "
            f"The nearest is {match.id}, {separation[row] / 60:,.1f}′ away."
        )
    return match
