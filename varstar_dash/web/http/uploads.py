"""Files on their way from a browser, each as the body of one request.

As a callback's input a file would be held several times over, in base64 and as JSON.
"""

from dataclasses import dataclass

from flask import Flask, request

from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import ONE_FILE
from varstar_dash.web.cache.shelves import check_kept, keep, recall

UPLOAD_MB = 100
"""The most that one drop of files may hold."""


@dataclass(frozen=True)
class Upload:
    """`ticket` is its key for `recall`. A file that was not sent, or not kept, has none."""

    name: str
    size: int = 0
    ticket: str = ""
    problem: str = ""

    def check(self) -> None:
        """Raise unless the server holds this file: no result may outlive it on the page."""
        ONE_FILE.check_size(self.name, self.size)
        if not self.ticket:
            raise VarstarError(
                self.problem
                or f"{self.name} was not sent. Drop files, not folders, and at most {UPLOAD_MB} MB "
                "at once."
            )
        check_kept(self.ticket)

    def source(self) -> tuple[str, bytes]:
        return self.name, recall(self.ticket)


def serve_uploads(server: Flask, url_prefix: str) -> None:
    server.add_url_rule(f"{url_prefix}_upload", "upload", _receive, methods=["POST"])


def _receive() -> dict[str, str]:
    """Keep the request's body, and answer with the fields that complete its `Upload`."""
    try:
        ONE_FILE.check_size("This file", request.content_length or 0)
        return {"ticket": keep(request.get_data(cache=False))}
    except VarstarError as error:
        return {"problem": str(error)}
