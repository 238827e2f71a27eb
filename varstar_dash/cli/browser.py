"""Opening the signed-in page. Other accounts can read a command line, so the token is in none."""

import html
import signal
import subprocess
import sys
import tempfile
import threading
import time
import webbrowser
from pathlib import Path

_SECONDS_TO_START = 60


def open_browser(address: str) -> None:
    """In a process of its own, which neither blocks the server nor ends with Ctrl+C."""
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__]
    opener = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    )
    assert opener.stdin
    with opener.stdin as pipe:
        pipe.write(address.encode())


def _open_through_file(address: str) -> None:
    """Give the browser a private file that leads on to `address`."""
    # Not in /tmp or a hidden folder, which a browser installed as a snap may not read.
    with tempfile.NamedTemporaryFile(
        "w", prefix="varstar-dash-", suffix=".html", dir=Path.home()
    ) as page:
        page.write(f'<meta http-equiv="refresh" content="0;url={html.escape(address)}">')
        page.flush()
        # With some browsers, `open` returns only when they are closed.
        link = Path(page.name).as_uri()
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        time.sleep(_SECONDS_TO_START)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # and so delete the file
    _open_through_file(sys.stdin.read())
