"""Cuts the demo off from the real installation. It runs before Django reads its settings."""

import atexit
import os
import shutil
import socket
import tempfile
from collections.abc import Sequence
from functools import cache

LOOPBACK = "127.0.0.1"
IGNORED = ("DATABASE_URL", "ADMIN_PASSWORD", "CADERNINHO_", "PLUGGY_", "SENTRY_", "CLEF_", "CLOUDFLARE_", "GEMINI_")


def isolate(argv: Sequence[str]) -> None:
    """For a `demo` command line: a fresh data folder, no credential, and Pluggy at the simulator's address."""
    if "demo" not in argv[:2]:
        return
    for name in list(os.environ):
        if name.upper().startswith(IGNORED):  # the configuration reads names in any case
            del os.environ[name]
    folder = tempfile.mkdtemp(prefix="caderninho-demo-")
    atexit.register(_remove, folder, os.getpid())
    os.environ.update(
        CADERNINHO_DATA_DIR=folder,
        PLUGGY_API_URL=f"http://{LOOPBACK}:{simulator_listener().getsockname()[1]}",
        no_proxy=LOOPBACK,
    )


@cache
def simulator_listener() -> socket.socket:
    """Bound before the settings load, because they need its port."""
    return socket.create_server((LOOPBACK, 0))


def _remove(folder: str, owner: int) -> None:
    if os.getpid() == owner:  # forked workers inherit the exit handlers
        shutil.rmtree(folder, ignore_errors=True)
