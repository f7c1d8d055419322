"""Unpacks the wheel and checks that Django, run from there, finds every template and static file in it."""

import os
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

CHECKOUT = Path(__file__).resolve().parent.parent


def assets(folder: str) -> list[str]:
    root = CHECKOUT / folder
    return [str(path.relative_to(root)) for path in root.rglob("[!.]*") if path.is_file()]


def check(unpacked: str) -> None:
    sys.path.insert(0, unpacked)
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    import django
    from django.contrib.staticfiles import finders
    from django.template.loader import get_template

    django.setup()
    found = {name: get_template(name).origin.name for name in assets("templates")}
    found |= {name: finders.find(name) or "" for name in assets("static")}
    if missing := [name for name, path in found.items() if not path.startswith(unpacked)]:
        sys.exit(f"Not served from the wheel: {', '.join(missing)}")
    print(f"The wheel serves all {len(found)} templates and static files.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, ZipFile(sys.argv[1]) as wheel:
        wheel.extractall(folder)
        check(os.path.realpath(folder))
