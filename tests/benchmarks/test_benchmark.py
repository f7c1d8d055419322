from datetime import date

import pytest

from tests.benchmarks import household
from tests.benchmarks.__main__ import main
from tests.benchmarks.calls import CALLS


@pytest.mark.parametrize("rows", [household.FEWEST_ROWS, 701, 3000])
def test_a_seed_gives_one_household_of_exactly_that_size(rows):
    day = date(2027, 3, 14)
    first, same, other = (household.totals(household.generate(rows, seed, day), day) for seed in (1, 1, 2))
    assert first == same != other
    assert first["count"] == other["count"] == rows


def test_a_tiny_run_checks_its_totals_and_makes_every_call(capsys):
    main(["--rows", "300", "--repeats", "1"])
    table = capsys.readouterr().out
    assert ": 0 rows written" in table
    assert "equal the input" in table
    assert all(call.label in table for call in CALLS)
