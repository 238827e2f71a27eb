"""The page's tables as files, and the Python that gives its numbers."""

from collections.abc import Callable

import pandas as pd

from varstar_dash.formats.table_export import Export
from varstar_dash.store.opening import open_collection
from varstar_dash.store.spectra import SpectraCollection
from varstar_dash.web.jobs.polling import finished
from varstar_dash.web.pages.spectra.classifier import classification_job
from varstar_dash.web.pages.spectra.fit import fitted, sparse_arguments
from varstar_dash.web.pages.spectra.sweeps import sweep_job
from varstar_dash.web.pages.spectra.view import View
from varstar_dash.web.parts.downloads import arguments, opening_lines
from varstar_dash.web.selection import sample_lines

TABLES: dict[str, Callable[[View], pd.DataFrame]] = {
    "loadings": lambda view: fitted(view).loadings(view.at),
    "scores": lambda view: fitted(view).scores(view.at),
    "errors": lambda view: finished(classification_job(view)).errors,
    "sweep-scores": lambda view: finished(sweep_job(view)),
}


def exported(name: str, view: View) -> Export:
    fit = fitted(view)
    # The classifiers find their own optimum in each split, whatever the slider says.
    parameters = fit.parameters(view.at if name in {"loadings", "scores"} else None)
    stem = f"{view.collection}-{name}"
    return Export.of(TABLES[name](view), parameters, fit.collection.manifest, stem=stem)


def snippet(view: View) -> str:
    collection = open_collection(view.collection)
    lines = [
        *opening_lines(view.collection),
    ]
    if isinstance(collection, SpectraCollection):
        lines.append(
            f"fit = vd.sparse(collection, {arguments(**sparse_arguments(view, collection))})"
        )
    else:
        lines += sample_lines(view)
        lines.append(f"fit = vd.sparse(sample, {arguments(method=view.method, start=view.start)})")
    steps = arguments(steps=view.at)
    lines += [f"print(fit.summary({steps}))", f"print(fit.features({steps}))"]
    lines += {
        "path": [f"print(fit.loadings({steps}))"],
        "scores": [f"print(fit.scores({steps}))"],
        "classifier": [
            "print(fit.classification.scores.to_string())",
            f"print(fit.classification.misclassified({view.classifier!r}))",
        ],
        "sweeps": ["print(fit.sweeps)"],
    }[view.tab if isinstance(collection, SpectraCollection) else "scores"]
    if view.star:
        lines.append(f"print(fit.values({view.star!r}))")
    return "\n".join(lines) + "\n"
