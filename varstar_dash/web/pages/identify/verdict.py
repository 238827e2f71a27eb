"""The answer in words: class, probabilities, period, cautions and the nearest known stars."""

from dash import get_relative_path, html
from dash.development.base_component import Component

from varstar_dash.analysis.identify.identification import (
    NO_PERIOD,
    UNLIKE,
    Identification,
    percent,
    period_text,
)
from varstar_dash.analysis.identify.reference import Reference
from varstar_dash.analysis.identify.spectrum import SpectrumIdentification
from varstar_dash.classes import CLASS_NAMES
from varstar_dash.science.periods.search import PeriodSearch
from varstar_dash.web.figures.palette import GREY, colours
from varstar_dash.web.pages.identify.results import rounded
from varstar_dash.web.parts.controls import button
from varstar_dash.web.parts.gallery import class_colours, thumbnails
from varstar_dash.web.parts.panels import attributes, facts, section, sentence

_BARS = 7


def curve_verdict(
    result: Identification, search: PeriodSearch | None, reference: Reference
) -> list[Component]:
    """`search` is shown even where the user has overruled it."""
    collection, shape, name = reference.collection, result.shape, result.star_class
    answer: list[Component] = [_headline(name or ("No class" if shape else NO_PERIOD))]
    if result.unlike:
        answer.append(sentence(UNLIKE, "problem"))
    if name:
        answer.append(_bars(result.probabilities, class_colours(collection)))
    if shape:
        period = period_text(shape.period, result.period_error)
        values = {
            "Period": html.Span(
                period if result.search else f"{period} (yours)", id="identify-found"
            ),
            "Epoch": f"{shape.epoch:.5f}",
            "Amplitude": f"{shape.amplitude:.3f} ± {shape.amplitude_err:.3f} mag",
        }
        answer.append(facts(values))
    cautions = [text.removeprefix(f"{NO_PERIOD}. ") for text in result.warnings if text != UNLIKE]
    answer += [sentence(text, "note") for text in cautions]
    parts: list[Component] = [html.Div(answer, className="section")]
    if search:
        parts.append(section("Periods that fit", _candidates(search, result)))
    if shape:
        thumbs = thumbnails(collection, result.nearest.index, explore=get_relative_path("/"))
        parts.append(section("Nearest reference stars", html.Div(thumbs, className="gallery")))
    return parts


def spectrum_verdict(result: SpectrumIdentification) -> html.Div:
    scores = {f"SPC{n}": f"{value:.4f}" for n, value in enumerate(result.score.spc, start=1)}
    return html.Div(
        [
            _headline(result.star_class),
            _bars(result.probabilities, colours(["CV"])),
            facts({"CV score": f"{result.score.probability:.3f}", **scores}),
            html.P(
                f"The chance of a cataclysmic variable, among spectra mixed like those of "
                f"{result.reference}.",
                className="quiet",
            ),
            *(sentence(text, "note") for text in result.notes),
        ],
        className="section",
    )


def confusion_table(reference: Reference) -> list[Component]:
    """Return the classifier's record on stars that it was not trained on."""
    notes: list[Component] = [sentence(text, "note") for text in reference.notes]
    if reference.classifier is None:
        return notes
    counts, classes = reference.classifier.confusion, reference.classes
    head = html.Tr([html.Th(text) for text in ("Known ↓ called →", *classes, "Right")])
    body = [
        html.Tr(
            [
                html.Th(name, scope="row"),
                *(html.Td(str(n or "·"), style={"--share": (n / row.sum()) ** 0.5}) for n in row),
                html.Td(f"{row[at] / row.sum():.1%}"),
            ]
        )
        for at, (name, row) in enumerate(zip(classes, counts, strict=True))
    ]
    kind = "simulated stars" if reference.collection.simulated else "stars"
    words = html.P(
        [
            html.B(f"Balanced accuracy {reference.classifier.balanced_accuracy:.1%}"),
            f" in five-fold cross-validation on {counts.sum():,} {kind} of "
            f"{reference.collection.name}, given their periods. The classifier sees shape, period "
            "and amplitude alone, and takes all its classes to be equally common.",
        ]
    )
    table = html.Table([html.Thead(head), html.Tbody(body)])
    return [html.Div(table, className="table", tabIndex=0), html.Div([words, *notes])]


def _headline(name: str) -> html.Div:
    meaning = CLASS_NAMES.get(name, name)
    words = [html.H2(name, id="identify-class"), None if meaning == name else html.Span(meaning)]
    return html.Div(words, className="headline", role="status")


def _bars(probabilities: dict[str, float], palette: dict[str, str]) -> html.Div:
    cells: list[Component] = []
    for rank, (name, probability) in enumerate(probabilities.items()):
        if rank < _BARS or probability >= 0.01:
            fill = {"--share": probability, "--swatch": palette.get(name, GREY)}
            cells += [
                html.Span(name, title=CLASS_NAMES.get(name)),
                html.Span(className="meter", style=fill),
                html.Span(percent(probability)),
            ]
    return html.Div(cells, className="chances")


def _candidates(search: PeriodSearch, result: Identification) -> html.Div:
    def choice(period: float, remark: str, odds: float, value: float | str) -> html.Button:
        control = button(
            [html.Span(f"{period:.7g} d"), html.Span(remark), html.Span(f"{odds:,.0f}")],  # type: ignore[arg-type]
            help="Fold on this period. The number is the natural log of its odds against noise; "
            "above 5 is significant.",
            **attributes(data_period=value),
        )
        current = result.period is not None and abs(result.period / period - 1) < 1e-8
        control.className = "button current" if current else "button"  # type: ignore[attr-defined]
        return control

    best = "" if search.significant else rounded(search.period)
    rows = [
        choice(search.period, "best", search.log_odds, best),
        *(
            choice(other.period, other.relation, other.log_odds, rounded(other.period))
            for other in search.runners_up
            if other.log_odds > 0
        ),
    ]
    head = html.Div([html.Span("Period"), html.Span(), html.Span("Log odds")], className="quiet")
    return html.Div([head, *rows], className="candidates")
