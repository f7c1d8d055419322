import pytest

from tests.planning.ledger.groups import Group


@pytest.fixture
def group(db):
    return Group()
