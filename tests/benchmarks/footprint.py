"""What an installation costs when it does nothing: memory, the time to restart, and its first page's weight."""

import re
import time
from contextlib import suppress
from pathlib import Path

import requests

from tests.running import wait_until


def restart_seconds(installation, client):
    """From starting a stopped server to a logged-in person's first page."""
    installation.server.terminate()
    installation.server.wait()
    started = time.perf_counter()
    installation.server = installation.start("serve", "--port", str(installation.port))

    def answers():
        with suppress(requests.ConnectionError):
            return client.page("/")

    wait_until(answers)
    return time.perf_counter() - started


def megabytes(pid):
    """The proportional set size of a process and its descendants. Only Linux tells it."""
    process = Path("/proc", str(pid))
    if not process.exists():
        return 0
    own = int(re.search(r"^Pss:\s+(\d+)", (process / "smaps_rollup").read_text(), re.MULTILINE)[1]) / 1024
    children = [child for path in process.glob("task/*/children") for child in path.read_text().split()]
    return own + sum(map(megabytes, children))


def first_page_kilobytes(client):
    """The overview and every file that it or its stylesheets name, as sent to a browser with an empty cache."""
    waiting, seen, total = ["/"], set(), 0
    while waiting:
        with client.browser.get(client.url + (path := waiting.pop()), stream=True) as reply:
            total += len(reply.raw.read(decode_content=False))
        if path == "/" or path.endswith(".css"):
            found = set(re.findall(r"""["(](/static/[^")#]+)""", client.page(path).decode())) - seen
            seen |= found
            waiting += found
    return total / 1000
