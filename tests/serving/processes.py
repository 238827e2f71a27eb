"""Real servers on loopback, for tests and for the load benchmark."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

import psutil

from tests.support import COMMAND, program


@dataclass(frozen=True)
class Served:
    url: str
    process: subprocess.Popen

    def workers(self):
        return psutil.Process(self.process.pid).children()


@contextmanager
def serving(*args, command=COMMAND, cwd=None, **variables):
    """Run `varstar-dash serve` on a free port. `variables` are added to its environment.

    It asks for no token, so that `url + path` opens anywhere, unless given `VARSTAR_TOKEN` or
    `VARSTAR_NO_TOKEN=0`.
    """
    variables.setdefault("VARSTAR_NO_TOKEN", "VARSTAR_TOKEN" not in variables)
    with subprocess.Popen(
        [*command, "serve", "--port", "0", *map(str, args)],
        env={**os.environ, **{name: str(value) for name, value in variables.items()}},
        cwd=cwd,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # also under nohup
    ) as process:
        try:
            line = process.stdout.readline()
            assert line, "the server ended without printing its address"
            yield Served(line.split()[-1], process)
        finally:
            process.terminate()


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def listening(command, port, **options):
    """Run `command` for the length of the block, which starts once it listens on `port`."""
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            wait_until(lambda: process.poll() is not None or listens(port))
            assert process.poll() is None, f"{command} ended at once"
            yield process
        finally:
            process.terminate()


@contextmanager
def redis_server(folder, port=None):
    port = port or free_port()
    options = ["--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", folder]
    limits = ["--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru"]
    with listening([program("redis-server"), *options, *limits], port, stdout=subprocess.DEVNULL):
        yield f"redis://127.0.0.1:{port}/0"
