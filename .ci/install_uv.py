"""Installs uv into .tools/ with nothing but Python: Debian's comes without pip or venv."""

import hashlib
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from urllib.request import urlopen

UV = "uv==0.14.0"
PIP_URL = "https://files.pythonhosted.org/packages/b7/3f/945ef7ab14dc4f9d7f40288d2df998d1837ee0888ec3659c813487572faa/pip-25.2-py3-none-any.whl"
PIP_SHA256 = "6d67a2b4e7f14d8b31b8b52648866fa717f45a1eb70e83002f4331d07e953717"
TOOLS = Path(".tools")


def download_pip() -> Path:
    with urlopen(PIP_URL, timeout=120) as reply:
        content = reply.read()
    if hashlib.sha256(content).hexdigest() != PIP_SHA256:
        sys.exit("The download of pip is not the expected file. Try again.")
    TOOLS.mkdir(exist_ok=True)
    wheel = TOOLS / "pip.whl"
    wheel.write_bytes(content)
    return wheel


if __name__ == "__main__":
    environment = os.environ | {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_ROOT_USER_ACTION": "ignore"}
    if not find_spec("pip"):
        environment["PYTHONPATH"] = str(download_pip().resolve())
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--target", str(TOOLS), UV]
    sys.exit(subprocess.call(install, env=environment))
