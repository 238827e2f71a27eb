"""`varstar-dash demo`."""

import click

from varstar_dash.cli.common import progress_bars, replace_option


@click.command()
@click.option(
    "--scale",
    type=click.Choice(["small", "paper"], case_sensitive=False),
    help="A few thousand stars, or the 143,931 of the paper's Table 1.  [default: small]",
)
@click.option(
    "--stars", type=int, help="This many instead, in the paper's proportions, of 100 points each."
)
@click.option("--name", default="demo", show_default=True, help="What to call the collection.")
@replace_option
def demo(scale: str | None, stars: int | None, name: str, replace: bool) -> None:
    """Simulate a survey of light curves, NAME, and one of spectra, NAME-spectra."""
    from varstar_dash.sources.demo.spectra import build_demo_spectra
    from varstar_dash.sources.demo.survey import build_demo, demo_origin
    from varstar_dash.store import pointer, registry

    if scale and stars is not None:
        raise click.UsageError("--scale and --stars both set the size: give one of them.")
    scale = scale or "small"
    name, spectra = pointer.place(name).name, pointer.place(f"{name}-spectra").name
    source = demo_origin(scale, stars).provenance["Source"]
    existing = registry.listing()
    built = name in existing and existing[name].provenance.get("Source") == source
    # --replace is about NAME, so it never costs the user real spectra that are called NAME-spectra.
    with_spectra = spectra not in existing or (replace and existing[spectra].simulated)
    with progress_bars() as progress:
        if replace or not built:
            build_demo(name, scale=scale, stars=stars, replace=replace, progress=progress)
        if with_spectra:
            build_demo_spectra(spectra, replace=replace, progress=progress)

    now = registry.listing()
    state = "Already built" if built and not replace else "Built"
    click.echo(f"{state} {name}: {now[name].total:,} simulated stars.")
    if now[name].total_left_out:
        click.echo(f"Left out {now[name].total_left_out:,}: see `varstar-dash list {name}`.")
    if with_spectra:
        click.echo(f"Built {spectra}: {now[spectra].total:,} simulated spectra.")
    else:
        click.echo(f"Kept the existing {spectra}.")
    click.echo("Run `varstar-dash` to explore them, or `varstar-dash fetch ogle` for real stars.")
