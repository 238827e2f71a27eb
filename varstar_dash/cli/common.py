"""Options and output that several commands share."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from varstar_dash.progress import Progress

TYPED_WORDS = "varstar.words"
"""Where a context's `meta` keeps the command line."""
if TYPE_CHECKING:
    import pandas as pd

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
name_option = click.option("--name", required=True, help="What to call the collection.")
replace_option = click.option("--replace", is_flag=True, help="Replace a collection of that name.")
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Fit the stars on this Dask cluster."
)
components_option = click.option(
    "--components", type=int, help="How many PCs and ICs.  [default: the paper's rules]"
)
method_option = click.option(
    "--method",
    type=click.Choice(["smooth", "linear"], case_sensitive=False),
    default="smooth",
    show_default=True,
    help="Curves fitted to the points, or drawn through them as in the paper.",
)


def split_names(ctx: click.Context, param: click.Parameter, text: str | None) -> list[str] | None:
    """Read an option such as `--classes FU,FO`."""
    if text is None:
        return None
    return [name.strip() for name in text.split(",") if name.strip()]


def split_range(
    ctx: click.Context, param: click.Parameter, text: str | None
) -> tuple[float, float] | None:
    """Read an option such as `--period 1:10`. An end that is left out sets no limit."""
    if text is None:
        return None
    try:
        low, high = (part.strip() for part in text.split(":"))
        return float(low or 0), float(high or math.inf)
    except ValueError:
        raise click.BadParameter(f"write two numbers as MIN:MAX, not {text!r}.") from None


def selection_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--galaxy --classes --period --where`, which reach the command as one `selection`.

    That holds the keywords of `Collection.select`.
    """

    @click.option(
        "--galaxy",
        "galaxies",
        callback=split_names,
        help="Galaxies, such as LMC,SMC.  [default: all]",
    )
    @click.option("--classes", callback=split_names, help="Classes, such as FU,FO.  [default: all]")
    @click.option(
        "--period",
        callback=split_range,
        metavar="MIN:MAX",
        help="Days; either end may be left out.",
    )
    @click.option("--where", metavar="CONDITION", help='A filter, such as "V - I < 0.8".')
    @wraps(command)
    def selecting(**options: Any) -> None:
        selection = {name: options.pop(name) for name in ("galaxies", "classes", "period", "where")}
        command(selection=selection, **options)

    return selecting


range_option = click.option(
    "--range", "span", metavar="MIN:MAX", callback=split_range, help="Wavelengths to analyse, in Å."
)


def print_json(value: Any) -> None:
    """Print `value`, which may hold NumPy arrays. NaN becomes null."""
    import orjson

    click.echo(orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS))


def print_table(table: "pd.DataFrame", *, left: bool = False) -> None:
    """Print the columns that hold anything. Text from files must not steer the terminal."""

    def cell(value: object) -> str:
        text = f"{value:.4f}" if isinstance(value, float) else str(value)
        return "".join(sign if sign.isprintable() else "?" for sign in text)

    columns = [
        [str(name), *("" if gap else cell(v) for v, gap in zip(values, values.isna(), strict=True))]
        for name, values in table.items()
    ]
    columns = [cells for cells in columns if any(cells[1:])]
    pad = str.ljust if left else str.rjust
    widths = [max(map(len, cells)) for cells in columns]
    for row in zip(*columns, strict=True):
        click.echo("  ".join(map(pad, row, widths)).rstrip())


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Draw one bar per task on standard error."""
    from rich import progress as rich
    from rich.console import Console

    bars = rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        redirect_stdout=False,
    )
    tasks: dict[str, rich.TaskID] = {}

    def report(task: str, done: float, total: float) -> None:
        if task not in tasks:
            bars.start()
            tasks[task] = bars.add_task(task)
        bars.update(tasks[task], completed=done, total=total)

    try:
        yield report
    finally:
        if tasks:
            bars.stop()
