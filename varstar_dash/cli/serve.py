"""`varstar-dash serve`."""

import errno
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import urlencode

import click

from varstar_dash.cli.browser import open_browser
from varstar_dash.cores import usable_cores
from varstar_dash.errors import VarstarError
from varstar_dash.store.home import make_home
from varstar_dash.web.settings import HOST_NAME, Settings, is_loopback, with_slashes

_USUAL_PORTS = range(8050, 8070)
_MOST_THREADS = 16


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    envvar="VARSTAR_HOST",
    show_default=True,
    help="Address to listen on. Use 0.0.0.0 to admit other machines.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    envvar="VARSTAR_PORT",
    help=f"Port to listen on.  [default: the first free from {_USUAL_PORTS[0]}]",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 64),
    default=2,
    envvar="VARSTAR_WORKERS",
    show_default=True,
    help="Server processes.",
)
@click.option("--url-prefix", metavar="/PATH/", help="Serve under this path, behind a proxy.")
@click.option("--no-token", is_flag=True, help="Admit everyone: your own proxy signs people in.")
@click.option("--no-browser", is_flag=True, help="Do not open the page.")
def serve(
    host: str,
    port: int | None,
    workers: int,
    url_prefix: str | None,
    no_token: bool,
    no_browser: bool,
) -> None:
    """Serve the dashboard. With no collection, build the demo first."""
    if os.name != "posix":
        raise VarstarError("The server does not run on Windows itself. Use WSL or Docker.")
    _cap_threads()
    listener = _bind(host, port)
    make_home()  # before the cache folder, which may lie in it
    settings = _settings(host, url_prefix, no_token)
    address = _address(listener, settings)
    signed_in = f"{address}?{urlencode({'token': settings.token})}" if settings.token else address

    def ready() -> None:
        # A token that the operator chose is kept out of the log.
        shown = address if Settings.from_environment().token else signed_in
        click.echo(f"varstar-dash is at {shown}")
        if settings.no_token:
            click.echo("There is no token: anyone who can reach the port can use it.", err=True)
        elif not is_loopback(host):
            click.echo("Anyone with the token can also use it from another machine.", err=True)
        click.echo("Press Ctrl+C to stop it.", err=True)
        if not no_browser and _on_desktop():
            open_browser(signed_in)

    with _demo_if_empty():
        from varstar_dash.web.app.workers import Workers

        server = Workers(settings, listener, workers, ready)
    server.run()


def _cap_threads() -> None:
    """Let a lone refit use the cores, without idle threads spinning against other users' work.

    The libraries read these when they load, so this comes before any import of NumPy.
    """
    os.environ.setdefault("OMP_NUM_THREADS", str(min(usable_cores(), _MOST_THREADS)))
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # threads then share one heap


def _settings(host: str, url_prefix: str | None, no_token: bool) -> Settings:
    from varstar_dash.web.http.token import kept_token

    settings = Settings.from_environment()
    settings = replace(
        settings,
        url_prefix=with_slashes(url_prefix or settings.url_prefix),
        no_token=no_token or settings.no_token,
    )
    if not settings.token and not settings.no_token:
        settings = replace(settings, token=kept_token(settings.cache_dir))
    if all(map(is_loopback, [host, *settings.allowed_hosts])):
        return settings
    names = {host, socket.gethostname(), socket.getfqdn()}
    own_names = sorted(name.lower() for name in names if HOST_NAME.fullmatch(name))
    return replace(settings, allowed_hosts=(*settings.allowed_hosts, *own_names))


def _bind(host: str, port: int | None) -> socket.socket:
    """Claim the port now, so that a mistake shows before the demo is built."""
    for candidate in _USUAL_PORTS if port is None else [port]:
        listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind((host, candidate))
        except OSError as error:
            listener.close()
            if error.errno != errno.EADDRINUSE:
                raise VarstarError(
                    f"Cannot listen on {host}, port {candidate}: {error.strerror}. "
                    "Check --host and --port."
                ) from error
        else:
            return listener
    raise VarstarError(f"Port {candidate} is in use. Choose another with --port.")


def _address(listener: socket.socket, settings: Settings) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    host = f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}{settings.url_prefix}"


@contextmanager
def _demo_if_empty() -> Iterator[None]:
    """Build the demo while the body runs, and meanwhile compile what its first fit needs."""
    from varstar_dash.store.registry import listing

    # A container's first process ignores SIGTERM unless it asks for it.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if listing():
        yield
        return
    click.echo("There is no collection yet, so a simulated one is being built.", err=True)
    compiling = "from varstar_dash.web.app.kernels import load_kernels; load_kernels()"
    with _alongside("-m", "varstar_dash", "demo"), _alongside("-c", compiling):
        yield
    if not listing():
        raise VarstarError("The demo could not be built; the lines above say why.")


@contextmanager
def _alongside(*arguments: str) -> Iterator[None]:
    """Run Python in another process, since the master must not compute, and wait for it."""
    with subprocess.Popen([sys.executable, "-P", *arguments], stdout=subprocess.DEVNULL) as child:
        try:
            yield
            child.wait()
        finally:
            child.terminate()


def _on_desktop() -> bool:
    has_screen = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    return bool(has_screen) and sys.stdout.isatty() and "SSH_CONNECTION" not in os.environ
