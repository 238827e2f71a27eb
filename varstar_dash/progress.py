"""How long work reports itself, to a terminal bar or to a page."""

from collections.abc import Callable

Progress = Callable[[str, float, float], None]
"""Called with (what is being done, amount done, total). It may raise to cancel the work."""


def silent(task: str, done: float, total: float) -> None:
    """Report nothing."""
