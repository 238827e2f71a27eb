"""The Python that gives the numbers on the page."""

from varstar_dash.analysis.cepheids.progression import FEWEST_IN_STEP
from varstar_dash.science.breaks.search import FEWEST_STARS
from varstar_dash.web.pages.cepheids.fit import class_shown, fit_options, samples
from varstar_dash.web.pages.cepheids.view import View
from varstar_dash.web.parts.downloads import arguments, opening_lines
from varstar_dash.web.views import periods


def snippet(view: View) -> str:
    chosen = samples(view)
    scope = arguments(classes=[class_shown(view)], period=periods(view), where=view.where or None)
    if view.picture == "progression":
        fewest = FEWEST_IN_STEP
        work = [
            f"result = vd.progression(sample, {arguments(method=view.method, steps=view.steps)})",
            "print(galaxy, result.table, result.curves, sep='\\n')",
        ]
    else:
        fewest = FEWEST_STARS
        work = [
            f"result = vd.breaks(sample, {arguments(**fit_options(view))})",
            "print(galaxy, result.table.to_string(), result.conclusion, sep='\\n')",
            "print(result.quoted.to_string())",
            "stars = result.analysis.table  # the plotted points: period, pc1, ic1, r21…",
        ]
    enough = [galaxy for galaxy, sample in chosen.items() if len(sample) >= fewest]
    remark = f"  # those with at least {fewest} stars" if len(enough) < len(chosen) else ""
    lines = [
        *opening_lines(view.collection),
        f"for galaxy in {enough!r}:{remark}",
        f"    sample = collection.select(galaxies=[galaxy], {scope})",
        *(f"    {line}" for line in work),
    ]
    return "\n".join(lines) + "\n"
