"""The product's settings, cut off from the developer's own data folder and credentials."""

import atexit
import os
import shutil
import tempfile

from tests.environment import without_product_settings

_folder = tempfile.mkdtemp(prefix="caderninho-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

_environment = without_product_settings(os.environ)
os.environ.clear()
os.environ.update(_environment, CADERNINHO_DATA_DIR=_folder, DATABASE_URL=_environment.get("TEST_DATABASE_URL", ""))

from caderninho.settings import *  # noqa: E402, F403
from caderninho.settings import ALLOWED_HOSTS, DATABASES  # noqa: E402

ALLOWED_HOSTS = [*ALLOWED_HOSTS, "testserver"]
WHITENOISE_AUTOREFRESH = True  # or each test client would list every static file
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads lock it as they do in production.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
