"""A category for a debit that came with none."""

from planning.categories import standard
from planning.matching.rows import Row
from planning.matching.wordings import Sign

_BY_SIGN = {
    Sign.CASH: standard.CASH,
    Sign.FEE: standard.FEES,
    Sign.INTEREST: standard.INTEREST,
    Sign.FINANCING_PART: standard.INTEREST,
    Sign.TAX: standard.FEES,
    Sign.LOAN: standard.LOANS,
}


def built_in_category(row: Row) -> str | None:
    return next((category for sign, category in _BY_SIGN.items() if sign in row.signs), None)
