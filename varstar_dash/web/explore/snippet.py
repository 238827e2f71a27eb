"""The Python that gives the numbers on the page."""

import textwrap

from varstar_dash.analysis.luminosity import parse_moduli
from varstar_dash.web.explore.diagnostics import agreements
from varstar_dash.web.explore.fit import choices, fitted, read_lasso, scope
from varstar_dash.web.explore.stars import RANKED, RANKINGS
from varstar_dash.web.explore.view import Fit, View
from varstar_dash.web.parts.downloads import arguments, opening_lines


def snippet(view: View) -> str:
    lines = opening_lines(view.collection)
    if view.lasso:
        lines += _selection(view.lasso, "lasso")
    lines += [*_fit(view), "print(result.eigenvalues, result.explained, sep='\\n')"]
    scores = {"groups": "result.ari", "classes": "result.ari_classes"}
    lines += [f"print('ARI with the {name}', {scores[name]})" for name in agreements(fitted(view))]
    stars = "sample & lasso" if view.lasso else "sample"
    if view.tab == "diagnostics":
        lines += ["print(result.crosstab)", "print(result.distortion())"]
    elif view.tab == "relations":
        options = arguments(moduli=_moduli(view.moduli), all_classes=view.all_classes or None)
        call = ", ".join(filter(None, ["sample", repr(view.band), options]))
        lines += [f"relations = vd.period_luminosity({call})", "print(relations.table)"]
    elif view.ranking in RANKINGS:
        lines.append(f"print(vd.{RANKINGS[view.ranking].__name__}({stars}, {RANKED}))")
    else:
        lines.append(
            f"print(result.table.loc[({stars}).rows])" if view.lasso else "print(result.table)"
        )
    if view.star:
        lines += ["", f"star = vd.open_star(collection, {view.star!r})", "print(star.values)"]
    return "\n".join(lines) + "\n"


def _moduli(text: str) -> dict[str, float] | None:
    return dict(parse_moduli(text)) or None


def sample_lines(fit: Fit) -> list[str]:
    """Return the lines that set `sample`, given `collection`."""
    select = f"sample = collection.select({arguments(**scope(fit))})"
    return [*_selection(fit.within, "within"), f"{select} & within"] if fit.within else [select]


def _fit(fit: Fit) -> list[str]:
    options = ", ".join(filter(None, ["sample", arguments(**choices(fit))]))
    return [*sample_lines(fit), f"result = vd.analyse({options})"]


def _selection(text: str, name: str) -> list[str]:
    lasso, corners = read_lasso(text)
    moduli = arguments(moduli=_moduli(lasso.moduli))
    call = ", ".join(filter(None, ["result", repr(lasso.x), repr(lasso.y), "outline", moduli]))
    outline = textwrap.fill(f"outline = {corners}", 88, subsequent_indent=" " * 11)
    return [*_fit(lasso), outline, f"{name} = vd.inside({call})", ""]
