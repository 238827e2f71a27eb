"""The `varstar-dash` command."""

from importlib import import_module
from typing import Any

import click

from varstar_dash import __version__
from varstar_dash.cli.common import TYPED_WORDS
from varstar_dash.errors import VarstarError

_COMMANDS = {
    "serve": "serve:serve",
    "demo": "demo:demo",
    "fetch": "fetch:fetch",
    "import": "importing:import_group",
    "combine": "combine:combine",
    "list": "collections:list_collections",
    "verify": "collections:verify",
    "remove": "collections:remove",
    "export": "export:export",
    "attach": "attach:attach",
    "analyse": "analyse:analyse",
    "columns": "columns:columns",
    "define": "columns:define",
    "relations": "relations:relations",
    "oddest": "discovery:oddest",
    "misfits": "discovery:misfits",
    "nearest": "discovery:nearest",
    "compare": "compare:compare",
    "correlations": "compare:correlations",
    "breaks": "breaks:breaks",
    "progression": "progression:progression",
    "sparse": "sparse:sparse",
    "identify": "identify:identify",
}


class _Commands(click.Group):
    """Loads a command when it is named, and treats bare options as those of `serve`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _COMMANDS[cmd_name].split(":")
        return getattr(import_module(f"varstar_dash.cli.{module}"), name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own = {*ctx.help_option_names, "--version"}
        if not args or (args[0].startswith("-") and args[0] not in own):
            args = ["serve", *args]
        ctx.meta[TYPED_WORDS] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has had enough
        except (VarstarError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="varstar-dash")
def main() -> None:
    """Explore variable stars. With no command, serve the dashboard."""
