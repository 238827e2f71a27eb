"""The token that a server makes for itself."""

import hashlib
import secrets
from pathlib import Path

from varstar_dash.store.home import home
from varstar_dash.web.cache.folder import CacheFolder, write_whole


def kept_token(cache_dir: Path) -> str:
    """Return this user's token for the home folder, which is made on first use.

    It is kept in the private cache folder, as a home may be shared or read-only. Each home has its
    own, so that those who were given one cannot open another.
    """
    folder = CacheFolder(cache_dir)
    path = folder.subfolder("tokens") / hashlib.sha256(bytes(home().resolve())).hexdigest()[:16]
    with folder.holding("token"):
        if not path.exists() or not path.read_text().strip():
            write_whole(path, secrets.token_urlsafe(24).encode())
        return path.read_text().strip()
