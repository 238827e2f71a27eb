"""What makes two requests equal.

flask-caching's own `memoize` keys on `repr`, which NumPy abbreviates, so two different selections
could share a result. Here every argument is written out in full, or refused.
"""

import dataclasses
import enum
import functools
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import version
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

import varstar_dash
from varstar_dash.resources import bundled

_LIBRARIES = ("astropy", "nifty-ls", "numba", "numpy", "pandas", "plotly", "scikit-learn", "scipy")


@functools.cache
def code_version() -> str:
    """A digest of the package's source and tables, and of the versions that compute with them."""
    sources = Path(varstar_dash.__file__).parent.rglob("*.py")
    tables = (path for path in bundled("data").rglob("*") if path.is_file())
    contents = [path.read_bytes() for path in sorted([*sources, *tables])]
    return digest(sys.version, [version(name) for name in _LIBRARIES], contents)


def digest(*values: Any) -> str:
    """Return 64 hexadecimal digits that differ whenever `values` do."""
    state = hashlib.sha256()
    for part in _parts(values):
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        state.update(len(data).to_bytes(8))
        state.update(data)
    return state.hexdigest()


def _parts(value: Any) -> Iterator[str | bytes]:
    if isinstance(value, np.generic):
        value = value.item()
    yield type(value).__qualname__
    if isinstance(value, str | bytes):
        yield value
    elif value is None or isinstance(value, int | float | range | enum.Enum | PurePath):
        yield repr(value)
    elif isinstance(value, tuple | list):
        yield str(len(value))
        for item in value:
            yield from _parts(item)
    else:
        yield from _parts(_plain(value))


def _plain(value: Any) -> Any:
    """Reduce a structured value by one step towards tuples of scalars."""
    if isinstance(value, np.ndarray):
        by_bytes = value.dtype.kind in "biufcmMSU"
        return value.dtype.str, value.shape, value.tobytes() if by_bytes else value.tolist()
    if isinstance(value, pd.DataFrame):
        return list(value.items())
    if isinstance(value, pd.Series):
        return value.name, value.index.to_numpy(), value.to_numpy()
    if isinstance(value, Mapping):
        return sorted(map(digest, value.items()))
    if isinstance(value, set | frozenset):
        return sorted(map(digest, value))
    if isinstance(value, functools.partial):
        return value.func, value.args, value.keywords
    if inspect.ismethod(value):
        return value.__func__, value.__self__
    if callable(value) and hasattr(value, "__qualname__"):
        return _importable_name(value)
    if isinstance(getattr(value, "key", None), str):
        # Equal content may be published under two names, and results quote the name.
        return value.key, getattr(value, "name", None)
    if dataclasses.is_dataclass(value):
        return [getattr(value, field.name) for field in dataclasses.fields(value)]
    if hasattr(value, "model_dump"):
        return value.model_dump()
    raise TypeError(f"A {type(value).__name__} cannot be part of a cache key; give it a `key`.")


def _importable_name(function: Callable[..., Any]) -> str:
    name = f"{function.__module__}.{function.__qualname__}"
    if "<" in name:
        raise TypeError(f"{name} may close over values that a key cannot see; move it to a module.")
    return name
