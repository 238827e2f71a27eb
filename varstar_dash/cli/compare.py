"""`varstar-dash compare` and `varstar-dash correlations`."""

import csv
from pathlib import Path
from typing import Any

import click

from varstar_dash.cli.common import (
    components_option,
    json_option,
    method_option,
    print_json,
    print_table,
    selection_options,
)
from varstar_dash.cli.tables import out_option, write_out
from varstar_dash.words import counted

_SHOWN = 20


@click.command()
@click.argument("name")
@click.option(
    "--by",
    required=True,
    metavar="COLUMN",
    help='The column that holds the groups, such as galaxy, or a condition such as "V - I > 0.8".',
)
@click.option(
    "--groups",
    metavar="A,B",
    help="Two of its values, or one to compare with the rest. Put one that has a comma in double "
    "quotes.  [default: both, if it has two]",
)
@selection_options
@click.option("--seed", type=int, default=0, show_default=True, help="Of the permutations.")
@out_option("phase and range of period")
@json_option
def compare(
    name: str,
    by: str,
    groups: str | None,
    selection: dict[str, Any],
    seed: int,
    out: Path | None,
    as_json: bool,
) -> None:
    """Test whether two groups of stars in collection NAME differ in shape at equal period."""
    from varstar_dash.analysis.shapes import comparison
    from varstar_dash.store.opening import open_curves

    collection = open_curves(name)
    named = next(csv.reader([groups], skipinitialspace=True)) if groups else None
    result = comparison.compare(collection.select(**selection), by=by, groups=named, seed=seed)
    if out:
        write_out(out, result.curves, result.parameters(), collection)
    if not as_json:
        click.echo(repr(result))
        return
    print_json(
        {
            "p_value": result.p_value,
            "groups": result.names,
            "stars": result.stars,
            "pairs": len(result.pairs),
            "verdict": result.verdict,
            "curves": [curves.to_dict("list") for curves in result.ranges],
            "simulated": collection.simulated,
            "notes": result.notes,
            "parameters": result.parameters(),
        }
    )


@click.command()
@click.argument("name")
@click.option(
    "--column",
    "columns",
    multiple=True,
    help="A column or an expression. May be repeated.  [default: all numeric ones]",
)
@selection_options
@method_option
@components_option
@click.option("--seed", type=int, default=0, show_default=True, help="Of ICA.")
@out_option("column and component")
@json_option
def correlations(
    name: str,
    columns: tuple[str, ...],
    selection: dict[str, Any],
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Rank how the columns of collection NAME correlate with shape at fixed period and class."""
    from varstar_dash.analysis.shapes import correlations as ranking
    from varstar_dash.analysis.shapes.analysis import analyse
    from varstar_dash.store.opening import open_curves

    collection = open_curves(name)
    result = analyse(collection.select(**selection), **options)
    table = ranking.correlations(result, columns or None)
    notes = [*dict.fromkeys([*result.sample.notes, *result.notes]), *ranking.unranked(table)]
    if out:
        write_out(out, table, result.parameters(), collection)
    if as_json:
        about = {"simulated": collection.simulated, "parameters": result.parameters()}
        print_json({"correlations": table.to_dict("records"), "notes": notes, **about})
        return
    stars = counted(len(result.sample), "star", simulated=collection.simulated)
    click.echo(f"{collection.name}: rank correlations at fixed period and class, for {stars}\n")
    ranked = table.dropna()
    print_table(ranking.written(ranked[:_SHOWN]))
    if len(ranked) > _SHOWN:
        notes.append(f"These are the strongest {_SHOWN} of {len(ranked):,}. --out saves them all.")
    click.echo("\n".join(["", *notes]).rstrip())
