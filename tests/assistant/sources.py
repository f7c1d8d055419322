"""What the simulated banks hold, added up with none of the code that is under test."""

from finance.days import month_number


def rows_of(couple):
    return [row for bank in couple.banks for account in bank.accounts for row in account.rows]


def paid_to(couple, *names, months=None, year=None):
    """Up to today, less refunds."""
    return -sum(
        row.minor
        for row in rows_of(couple)
        if row.party and row.party.name in names and row.day <= couple.today
        if (months is None or month_number(row.day) in months) and year in (None, row.day.year)
    )


def cards_of(couple):
    return [couple.itau_card, couple.nubank_card, couple.bb_card, couple.mercado_pago_card]


def mortgage_of(couple):
    return couple.itau.bank.loans[0]


def centavos(reais):
    return int(reais * 100)
