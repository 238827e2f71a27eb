"""The Python that gives the numbers on the page."""

from dataclasses import asdict
from typing import Any

from varstar_dash.errors import VarstarError
from varstar_dash.web.pages.identify import results
from varstar_dash.web.pages.identify.curve import COMPONENTS
from varstar_dash.web.pages.identify.uploads import Upload, chosen, with_edits
from varstar_dash.web.pages.identify.view import Edits, Setup, View
from varstar_dash.web.parts.downloads import arguments, opening_lines


def snippet(view: View, files: Any, edits: Any) -> str:
    lines = [
        *opening_lines(view.collection),
        "reference = vd.train_reference(collection)",
        "print(reference.confusion)",
    ]
    batch, upload = with_edits(files, edits), chosen(view, files)
    if upload is None:
        return "\n".join(lines) + "\n"
    lines += ["", "# Run this in the folder that holds the files."]
    if len(batch) > 1:
        calls = (
            f"    *vd.identify([{one.name!r}], {_options(one, its, view)})," for one, its in batch
        )
        lines += ["results = [", *calls, "]", "print(vd.results_table(results))", ""]
    return "\n".join([*lines, *_in_view(upload, view)]) + "\n"


def _in_view(upload: Upload, view: View) -> list[str]:
    call = f"result = vd.identify({upload.name!r}, {_options(upload, view, view)})"
    try:
        result = results.identified(upload, view, view)
    except VarstarError:
        return []  # the call would only raise what the page says
    if result is None:
        return [call, "print(result.probabilities, result.score.spc)"]
    lines = [call, "print(result.period, result.epoch, result.probabilities, result.warnings)"]
    if result.shape is None:
        return lines
    options = arguments(method=view.method, components=COMPONENTS)
    return [
        *lines,
        "print(result.nearest)",
        f"fit = vd.analyse(collection.select(), {options})",
        f"pcs, ics = fit.project(result.shape.curve({view.method!r}))",
        "print(pcs)",
    ]


def _options(upload: Upload, edits: Edits, view: View) -> str:
    """Return the arguments of `identify` after the file."""
    try:
        if results.light_curve(upload, edits) is None:
            return repr(results.spectra(view).name)
    except VarstarError:
        pass  # Python will report the same failure
    changed = {k: v for k, v in asdict(results.part(Edits, edits)).items() if v not in ("", None)}
    for name in ("shortest", "longest"):
        if getattr(view, name) != getattr(Setup(), name):
            changed[name] = getattr(view, name)
    return ", ".join(filter(None, ["reference", arguments(**changed)]))
