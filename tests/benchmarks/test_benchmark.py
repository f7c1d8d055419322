from datetime import date

import pytest
from django.urls import get_resolver

from household.operations.registry import OPERATIONS
from tests.benchmarks import household
from tests.benchmarks.__main__ import main
from tests.benchmarks.calls import UNTIMED, every_call
from tests.benchmarks.direct import routes
from tests.benchmarks.pages import example_for, pages_among


@pytest.mark.parametrize("rows", [household.FEWEST_ROWS, 701, 3000])
def test_a_seed_gives_one_household_of_exactly_that_size(rows):
    day = date(2027, 3, 14)
    first, same, other = (household.totals(household.generate(rows, seed, day), day) for seed in (1, 1, 2))
    assert first == same != other
    assert first["count"] == other["count"] == rows


def test_every_operation_has_a_call():
    get_resolver().url_patterns  # noqa: B018
    ours = {name for name, operation in OPERATIONS.items() if not operation.function.__module__.startswith("tests.")}
    assert ours == {call.operation for call in every_call() if call.operation} | set(UNTIMED)


def test_every_page_with_parameters_has_an_example():
    pages = pages_among(routes(get_resolver().url_patterns))
    assert "/lancamentos/detalhes/<path:id>/" in pages
    assert [page for page in pages if "<" in page and not example_for(page)] == []


@pytest.mark.long
def test_a_tiny_run_checks_its_totals_and_makes_every_call(capsys):
    main(["--rows", "300", "--repeats", "1"])
    table = capsys.readouterr().out
    assert ": 0 rows written" in table
    assert "equal the input" in table
    assert all(call.label in table for call in every_call())
