from random import Random

from household.operations.callers import OPERATOR
from planning.reports.spending import get_spending


def test_a_name_too_long_for_an_index_row_is_cut(pluggy, bank):
    letters = Random(1).choices(range(0x4E00, 0x9000), k=2000)
    bank.row("05/05", "-10.00", "".join(map(chr, letters)))
    pluggy.sync()
    assert [len(name) for name in get_spending(OPERATOR, {"group_by": ["merchant"]}).names["merchant"].values()] == [
        200
    ]
