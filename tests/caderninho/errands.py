"""Tasks for a real cluster to run."""

import errno
import os
import time
from contextlib import suppress
from pathlib import Path


def errand(folder):
    """Notes each start, then works until it is released."""
    Path(folder, "worker").write_text(str(os.getpid()))
    with Path(folder, "starts").open("a") as starts:
        starts.write("x")
    with suppress(FileNotFoundError):
        Path(folder, "disk full once").unlink()
        raise OSError(errno.ENOSPC, "No space left on device")
    while not Path(folder, "release").exists():
        time.sleep(0.05)
    Path(folder, "finished").touch()
