"""`varstar-dash identify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

from varstar_dash.cli.common import json_option, print_json, progress_bars
from varstar_dash.cli.tables import out_option, write_out

if TYPE_CHECKING:
    from varstar_dash.analysis.identify.files import IdentifyOptions
    from varstar_dash.analysis.identify.identification import Identification
    from varstar_dash.analysis.identify.pipeline import Result


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--reference", required=True, help="The collection to compare with.")
@click.option("--period", type=float, help="Fold on this period, in days, and do not search.")
@click.option(
    "--epoch",
    type=float,
    help="The time of phase 0: a full Julian date, or on the file's scale.  [default: measured]",
)
@click.option(
    "--shortest", default=0.05, show_default=True, help="Shortest period to search, days."
)
@click.option(
    "--longest", default=2000.0, show_default=True, help="Longest period to search, days."
)
@click.option("--time", help="The column of times, by name or by number from 1.")
@click.option("--mag", help="The column of magnitudes or fluxes.")
@click.option("--err", help="The column of errors, or 'none' to weight all points equally.")
@click.option("--band", help="The band to read, or the band of a file that names none.")
@click.option("--star", help="The star to read from a file that holds several.")
@out_option("file")
@json_option
def identify(
    files: tuple[str, ...],
    reference: str,
    out: Path | None,
    as_json: bool,
    **options: "Unpack[IdentifyOptions]",
) -> None:
    """Find the period and class of the star in each light-curve file.

    With a collection of spectra as the reference, the files are spectra and get a CV score.
    A file that cannot be used is reported, the others go on, and the exit status is then 1.
    """
    from varstar_dash.analysis.identify import files as analysis
    from varstar_dash.analysis.identify.pipeline import Failure
    from varstar_dash.store.opening import open_collection

    collection = open_collection(reference)
    with progress_bars() as bars:
        shown: IdentifyOptions = {**options, "progress": bars} if len(files) > 3 else options
        results = analysis.identify(files, collection, **shown)
    failures = [result for result in results if isinstance(result, Failure)]
    if as_json:
        print_json([result.as_dict() for result in results])
    elif reports := [_report(r) for r in results if not isinstance(r, Failure)]:
        click.echo("\n\n".join(reports))
    for failure in failures:
        click.echo(f"Error: {failure.error}", err=True)
    if out:
        parameters = {"reference": collection.name, "content_id": collection.key, **options}
        write_out(out, analysis.results_table(results), parameters, collection)
    if failures:
        raise SystemExit(1)


def _report(result: "Result") -> str:
    from varstar_dash.analysis.identify.identification import Identification, percent

    if isinstance(result, Identification):
        lines = _curve_lines(result)
    else:
        scores = ", ".join(f"{value:.4f}" for value in result.score.spc)
        lines = {"CV score": percent(result.score.probability), "SPC 1–3": scores}
    facts = [f"  {key:11}{text}" for key, text in lines.items()]
    return "\n".join([result.file, *facts, *(f"  ! {note}" for note in result.notes)])


def _curve_lines(result: "Identification") -> dict[str, str]:
    from varstar_dash.analysis.identify.identification import NO_PERIOD, percent, period_text
    from varstar_dash.classes import CLASS_NAMES

    lines = {"Period": NO_PERIOD.lower()}
    if shape := result.shape:
        lines["Period"] = period_text(shape.period, result.period_error)
        lines["Epoch"] = f"{shape.epoch:.5f}"
        lines["Amplitude"] = f"{shape.amplitude:.3f} mag"
        lines["Nearest"] = ", ".join(
            f"{star['id']} ({star['class']})" for _, star in result.nearest.head(3).iterrows()
        )
    if name := result.star_class:
        (_, top), *others = result.probabilities.items()
        rest = "".join(f"; {other} {percent(p)}" for other, p in others[:3] if p >= 0.01)
        meaning = f" ({CLASS_NAMES[name]})" if CLASS_NAMES.get(name, name) != name else ""
        lines = {"Class": f"{name}{meaning} {percent(top)}{rest}", **lines}
    if result.search and result.search.runners_up:
        lines["Runners-up"] = ", ".join(
            f"{other.period:.7g} d" + (f" ({other.relation})" if other.relation else "")
            for other in result.search.runners_up
        )
    return {**lines, "Read": result.light_curve.summary()}
