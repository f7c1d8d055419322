import logging
import traceback

import pytest

from tests.demo_household import demo_household as demo_household
from tests.doors.walking import only_the_simulator as only_the_simulator


@pytest.fixture
def crashes():
    """Each unexpected error, once, by where it was raised: a walk reports them all, and not only the first."""
    found = {}

    class Collector(logging.Handler):
        def emit(self, record):
            if error := record.exc_info and record.exc_info[1]:
                frames = [f for f in traceback.extract_tb(error.__traceback__) if "site-packages" not in f.filename]
                place = " < ".join(f"{'/'.join(f.filename.split('/')[-3:])}:{f.lineno}" for f in frames[:-4:-1])
                request = getattr(record, "request", None)
                if place not in found:
                    found[place] = f"{error!r:.200} {request and request.get_full_path()!s:.120}"
                    print("CRASH", place, found[place], flush=True)  # with -s, before a long walk ends

    collector = Collector(logging.ERROR)
    logging.getLogger().addHandler(collector)
    yield found
    logging.getLogger().removeHandler(collector)
