"""The classes and galaxies of the OGLE catalogues. A user's catalogue may bring others."""

from collections.abc import Iterable, Sequence

CLASSES = ("RRab", "RRc", "FU", "FO", "T2", "EB", "Mira")
GALAXIES = ("LMC", "SMC", "MW")
UNKNOWN = "unknown"

CLASS_NAMES = {
    "RRab": "RR Lyrae, fundamental mode",
    "RRc": "RR Lyrae, first overtone",
    "FU": "Classical Cepheid, fundamental mode",
    "FO": "Classical Cepheid, first overtone",
    "T2": "Type II Cepheid",
    "EB": "Eclipsing binary",
    "Mira": "Mira",
}

GROUPS = {
    "RRab": "RR Lyrae",
    "RRc": "RR Lyrae",
    "FU": "Cepheids",
    "FO": "Cepheids",
    "T2": "Cepheids",
    "EB": "EB",
    "Mira": "Mira",
}


def in_order(names: Iterable[str], known: Sequence[str]) -> list[str]:
    """Return the distinct `names`: the `known` ones in their order, then the rest sorted."""
    present = set(names)
    return [name for name in known if name in present] + sorted(present.difference(known))
