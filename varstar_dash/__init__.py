"""Explore variable stars by the shapes of their light curves and spectra.

Names are imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "DCPCA": "science.dcpca.estimator",
    "VarstarError": "errors",
    "analyse": "analysis.shapes.analysis",
    "attach": "analysis.columns.join",
    "breaks": "analysis.cepheids.breaks",
    "combine": "sources.combined.combining",
    "export": "analysis.export",
    "identify": "analysis.identify.files",
    "import_curves": "sources.curves.importing",
    "import_ogle": "sources.ogle.importing",
    "inside": "analysis.columns.quantities",
    "misfits": "analysis.discovery",
    "nearest": "analysis.discovery",
    "oddest": "analysis.discovery",
    "open_collection": "store.opening",
    "open_star": "analysis.star",
    "period_luminosity": "analysis.cepheids.luminosity",
    "progression": "analysis.cepheids.progression",
    "quantity": "analysis.columns.quantities",
    "read_light_curve": "formats.curves.reader",
    "results_table": "analysis.identify.files",
    "sparse": "analysis.spectra.sparse",
    "train_reference": "analysis.identify.reference",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
