"""`varstar-dash list`, `verify` and `remove`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from varstar_dash.cli.common import json_option, print_json, progress_bars
from varstar_dash.words import first_few

if TYPE_CHECKING:
    from varstar_dash.store.manifest import Manifest

_REASONS_SHOWN = 5


@click.command("list")
@click.argument("name", required=False)
@click.option("--readme", is_flag=True, help="Print the READMEs of the archive that NAME is from.")
@json_option
def list_collections(name: str | None, readme: bool, as_json: bool) -> None:
    """List the collections, or describe the one named in full."""
    from varstar_dash.store import registry
    from varstar_dash.store.pointer import read_manifest

    if readme:
        if name is None:
            raise click.UsageError("--readme needs the NAME of a collection.")
        text = registry.readme(name)
        if as_json:
            print_json(text)
        else:
            _print_lines(text.expandtabs().splitlines())
        return
    if name is not None:
        manifest = registry.read_current(name, read_manifest)
        if as_json:
            print_json(_fields(manifest) | {"left_out": manifest.left_out})
        else:
            _print_details(manifest)
        return
    manifests, unreadable = registry.listing().values(), registry.unreadable()
    if as_json:
        errors = [{"name": name, "error": why} for name, why in unreadable.items()]
        print_json([*map(_fields, manifests), *errors])
        return
    width = max((len(manifest.name) for manifest in manifests), default=0)
    for manifest in manifests:
        click.echo(f"{manifest.name:<{width}}  {_summary(manifest)}")
    for why in unreadable.values():
        click.echo(why)
    if not manifests and not unreadable:
        click.echo("No collections yet. Make one with `varstar-dash demo`, `fetch` or `import`.")


@click.command()
@click.argument("name")
def verify(name: str) -> None:
    """Check every byte of a collection against its checksums."""
    from varstar_dash.store import registry

    with progress_bars() as progress:
        manifest = registry.verify(name, progress=progress)
    click.echo(f"{manifest.name} is intact: {_summary(manifest)}")


@click.command()
@click.argument("name")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
def remove(name: str, yes: bool) -> None:
    """Delete a collection and its added columns. The files it was made from are not touched.

    On a terminal it asks first.
    """
    from varstar_dash.store import pointer, registry

    if not yes and sys.stdin and sys.stdin.isatty():
        name = pointer.published(name).parent.name
        manifest = registry.listing().get(name)
        contents = _summary(manifest) if manifest else "it cannot be read"
        click.confirm(f"Delete {name}: {contents}, with any added columns?", abort=True, err=True)
    registry.remove(name)
    click.echo(f"Removed {name}.")


def print_imported(manifest: "Manifest") -> None:
    """Report a new collection: what is in it, what is not, and whom to cite."""
    _print_details(manifest, most_reasons=_REASONS_SHOWN)
    if manifest.left_out:
        click.echo(f"`varstar-dash list {manifest.name} --json` names all that were left out.")


def _summary(manifest: "Manifest") -> str:
    from rich.filesize import decimal

    mark = "simulated " if manifest.simulated else ""
    counts = ", ".join(f"{name} {count:,}" for name, count in manifest.counts.items())
    return f"{manifest.total:,} {mark}{manifest.noun} ({counts}), {decimal(manifest.size)}"


def _print_details(manifest: "Manifest", *, most_reasons: int | None = None) -> None:
    lines = [f"{manifest.name}: {_summary(manifest)}"]
    lines += [f"  {label}: {text}" for label, text in manifest.provenance.items()]
    lines.append(f"  Content id: {manifest.content_id}")
    if manifest.left_out:
        lines.append(f"Left out: {manifest.total_left_out:,}")
    reasons = sorted(manifest.left_out.items(), key=lambda item: -len(item[1]))
    for reason, ids in reasons[:most_reasons]:
        lines.append(f"  {first_few(ids, 1)}: {reason}")
    if most_reasons is not None and len(reasons) > most_reasons:
        lines.append(f"  and {len(reasons) - most_reasons:,} more reasons")
    if manifest.citations:
        lines += ["Please cite:", *(f"  {citation}" for citation in manifest.citations)]
    _print_lines(lines)


def _print_lines(lines: list[str]) -> None:
    for line in lines:  # they come from files, and must not steer the terminal
        click.echo("".join(sign if sign.isprintable() else "?" for sign in line))


def _fields(manifest: "Manifest") -> dict[str, Any]:
    shown = {k: v for k, v in vars(manifest).items() if k not in ("left_out", "checksums")}
    return shown | {"total": manifest.total, "total_left_out": manifest.total_left_out}
