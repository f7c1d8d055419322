"""Tasks for a real cluster to run."""

import os
import time
from pathlib import Path


def errand(folder):
    """Notes each start, then works until it is released."""
    Path(folder, "worker").write_text(str(os.getpid()))
    with Path(folder, "starts").open("a") as starts:
        starts.write("x")
    while not Path(folder, "release").exists():
        time.sleep(0.05)
    Path(folder, "finished").touch()
