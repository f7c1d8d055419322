import pytest


@pytest.fixture
def item(pluggy):
    """Marina's connection."""
    return pluggy.item()


@pytest.fixture
def bank(item):
    return item.bank()


@pytest.fixture
def card(item):
    return item.card()
