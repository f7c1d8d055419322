"""The product's settings, cut off from the developer's own data folder and credentials."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="caderninho-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

for _name in list(os.environ):
    if _name.startswith(
        ("CADERNINHO_", "PLUGGY_", "SENTRY_", "CLEF_", "CLOUDFLARE_", "ADMIN_PASSWORD", "DATABASE_URL")
    ):
        del os.environ[_name]
os.environ["CADERNINHO_DATA_DIR"] = _folder
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
# Nothing listens on the discard port, so a request that a test forgot to mock goes nowhere.
os.environ["PLUGGY_API_URL"] = "http://127.0.0.1:9"

from caderninho.settings import *  # noqa: E402, F403
from caderninho.settings import ALLOWED_HOSTS, DATABASES  # noqa: E402

ALLOWED_HOSTS = [*ALLOWED_HOSTS, "testserver"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads lock it as they do in production.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
