"""The Python that gives the numbers on the page."""

from contextlib import suppress

from varstar_dash.analysis.identify.identification import Identification
from varstar_dash.errors import VarstarError
from varstar_dash.formats.spectra.reader import Spectrum
from varstar_dash.web.pages.identify.curve import COMPONENTS
from varstar_dash.web.pages.identify.results import identified, pipeline_of, subject_of
from varstar_dash.web.pages.identify.uploads import EditedFile, files_of, in_view
from varstar_dash.web.pages.identify.view import View
from varstar_dash.web.parts.downloads import arguments, opening_lines


def snippet(view: View, stored: object) -> str:
    lines = [
        *opening_lines(view.collection),
        "reference = vd.train_reference(collection)",
        "print(reference.confusion)",
    ]
    files, shown = files_of(stored), in_view(view, stored)
    if shown is None:
        return "\n".join(lines) + "\n"
    lines += ["", "# Run this in the folder that holds the files."]
    if len(files) > 1:
        calls = (f"    *vd.identify([{f.upload.name!r}], {_arguments(f, view)})," for f in files)
        lines += ["results = [", *calls, "]", "print(vd.results_table(results))", ""]
    return "\n".join([*lines, *_shown_lines(shown, view)]) + "\n"


def _shown_lines(file: EditedFile, view: View) -> list[str]:
    call = f"result = vd.identify({file.upload.name!r}, {_arguments(file, view)})"
    try:
        result = identified(pipeline_of(view), file)
    except VarstarError:
        return []  # the call would only raise what the page says
    if not isinstance(result, Identification):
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


def _arguments(file: EditedFile, view: View) -> str:
    """Return the arguments of `identify` after the file."""
    with suppress(VarstarError):  # Python will report the same failure
        if isinstance(subject_of(pipeline_of(view), file).content, Spectrum):
            return repr(view.spectra)
    changed = file.options()
    for name in ("shortest", "longest"):
        if getattr(view, name) != getattr(View(), name):
            changed[name] = getattr(view, name)
    return ", ".join(filter(None, ["reference", arguments(**changed)]))
