"""Wording that messages, reports and pages share."""

from collections.abc import Iterable, Sequence

from varstar_dash.errors import VarstarError


def counted(count: int, noun: str, *, simulated: bool = False) -> str:
    """Write `1 star`, `2,000 stars` or `3 simulated stars`."""
    words = noun if count == 1 else f"{noun}s"
    return f"{count:,} simulated {words}" if simulated else f"{count:,} {words}"


def first_few(names: Sequence[str], most: int) -> str:
    """Join the first `most` names, and say how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def shorten(text: object, most: int = 60) -> str:
    """Quote a user's text in a message, without its control characters or all of its length."""
    text = str(text)
    return repr(text if len(text) <= most else text[: most - 1] + "…")


def listed(names: Sequence[str], most: int = 30) -> str:
    """Do `first_few` for names that come from a user's file."""
    return first_few([*(shorten(name)[1:-1] for name in names[:most]), *names[most:]], most)


def spelt(given: str | Iterable[str], known: Iterable[str], *, owner: str, what: str) -> list[str]:
    """Return one name or several, in any letter case, as `known` spells them.

    Any other name is an error, which says that `owner` has no such `what`.
    """
    known = list(dict.fromkeys(known))
    spellings = {name.casefold(): name for name in known} | {name: name for name in known}
    found = []
    for name in [given] if isinstance(given, str) else map(str, given):
        match = spellings.get(name, spellings.get(name.strip().casefold()))
        if match is None:
            raise VarstarError(
                f"{owner} has no {what} {shorten(name)}. Choose from {', '.join(known)}."
            )
        found.append(match)
    return found
