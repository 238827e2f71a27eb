"""The classes of `data/classes.toml`, and OGLE's galaxies. A user's catalogue may bring others."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from varstar_dash.resources import data_toml

GALAXIES = ("LMC", "SMC", "MW")
UNKNOWN = "unknown"


@dataclass(frozen=True)
class Exclusion:
    """Stars that leave their class's straight line. `reason` has a place for their `{stars}`."""

    reason: str
    subtypes: str | None = None
    up_to: float = 0.0
    """Periods of at most this many days."""

    def has_subtype(self, subtype: str) -> bool:
        """Tell whether stars of this subtype, however it is spelt, are among them."""
        key = re.sub(r"[\W_]", "", subtype).casefold()
        return self.subtypes is not None and re.match(self.subtypes, key) is not None


@dataclass(frozen=True)
class OgleTable:
    """A file of the archive: how many columns it may have, and the position of each value."""

    file: str
    widths: Sequence[int] = (11,)
    columns: Mapping[str, int] = field(
        default_factory=lambda: {"i_mag": 1, "v_mag": 2, "period": 3, "epoch": 5}
    )


@dataclass(frozen=True)
class StarClass:
    """One section of `data/classes.toml`, which explains the fields."""

    name: str
    description: str
    group: str
    colour: str
    spellings: Sequence[str] = ()
    by_default: Sequence[str] = ()
    subtypes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    eclipsing: bool = False
    fitted: bool = False
    left_out: tuple[Exclusion, ...] = ()
    ogle: tuple[OgleTable, ...] = ()


def _star_class(name: str, section: Mapping[str, Any]) -> StarClass:
    fields = dict(section)
    fields |= fields.pop("relation", {})
    fields["left_out"] = tuple(Exclusion(**rule) for rule in fields.get("left_out", ()))
    fields["ogle"] = tuple(OgleTable(**table) for table in fields.get("ogle", ()))
    return StarClass(name, **fields)


STAR_CLASSES = {name: _star_class(name, one) for name, one in data_toml("classes.toml").items()}

CLASSES = tuple(STAR_CLASSES)
CLASS_NAMES = {name: one.description for name, one in STAR_CLASSES.items()}
GROUPS = {name: one.group for name, one in STAR_CLASSES.items()}
ECLIPSING = tuple(name for name, one in STAR_CLASSES.items() if one.eclipsing)
OGLE_CLASSES = tuple(name for name, one in STAR_CLASSES.items() if one.ogle)
"""Stars are stored, and learnt, with these first and the rest sorted, so that describing another
class changes no content id and no classifier."""


def in_order(names: Iterable[str], known: Sequence[str]) -> list[str]:
    """Return the distinct `names`: the `known` ones in their order, then the rest sorted."""
    present = set(names)
    return [name for name in known if name in present] + sorted(present.difference(known))
