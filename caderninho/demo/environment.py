"""Cuts the demo off from the real installation. It runs before Django reads its settings."""

import atexit
import os
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

LOOPBACK = "127.0.0.1"
FOLDER_PREFIX = "caderninho-demo-"
IGNORED = ("DATABASE_URL", "ADMIN_PASSWORD", "CADERNINHO_", "PLUGGY_", "SENTRY_", "CLEF_", "CLOUDFLARE_", "GEMINI_")


def isolate(argv: Sequence[str]) -> None:
    """For a `demo` command line: a fresh data folder, no credential, and Pluggy at the simulator's address."""
    if "demo" not in argv[:2]:
        return
    for name in list(os.environ):
        if name.upper().startswith(IGNORED):  # the configuration reads names in any case
            del os.environ[name]
    folder = tempfile.mkdtemp(prefix=FOLDER_PREFIX)
    atexit.register(_remove, folder, os.getpid())
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # by default, no exit handler would run
    os.environ.update(
        CADERNINHO_DATA_DIR=folder,
        CADERNINHO_LOG_LEVEL="warning",  # or the link would scroll away
        PLUGGY_API_URL=f"http://{LOOPBACK}:{simulator_listener().getsockname()[1]}",
        no_proxy=LOOPBACK,
    )


def is_isolated(data_folder: Path) -> bool:
    """False when the command was reached around `isolate`, as through django-admin."""
    return data_folder.name.startswith(FOLDER_PREFIX)


@cache
def simulator_listener() -> socket.socket:
    """Bound before the settings load, because they need its port."""
    return socket.create_server((LOOPBACK, 0))


def _remove(folder: str, owner: int) -> None:
    if os.getpid() == owner:  # forked workers inherit the exit handlers
        shutil.rmtree(folder, ignore_errors=True)
