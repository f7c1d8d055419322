"""Own money moving. It needs proof: equal amounts on nearby days are only a suggestion."""

from collections.abc import Iterator, Sequence

from planning.matching.household import Household, Member, account_digits
from planning.matching.pairing import Edge, SameAmount
from planning.matching.rows import Row
from planning.matching.wordings import GOES_BACK, Sign

TRANSFER_DAYS = 5
SUGGESTION_DAYS = 3
BANK_CODE_LENGTH = 3

SALARY = frozenset({Sign.SALARY, Sign.PORTED_SALARY})
# These carry the holder's own document although the money is gone.
_SPENT_ANYWAY = frozenset({Sign.CASH, Sign.TOP_UP, Sign.TAX, Sign.LOAN, Sign.OPENS_WITH_COST})
_SOMETHING_ELSE = _SPENT_ANYWAY | SALARY | {
    Sign.BILL_PAYMENT, Sign.CARD_FUNDING, Sign.CARRIED, Sign.EXPENSE, Sign.INVESTMENT, Sign.REFUND,
    Sign.REJECTED, Sign.RETURN, Sign.REVERSAL, Sign.YIELD,
}  # fmt: skip


def member_in(row: Row, household: Household) -> Member | None:
    return household.member(row.document, row.party_name or row.source.description) if row.document else None


def has_proof(row: Row, household: Household) -> bool:
    """That the other side is the household's too. A boleto also needs its matching credit."""
    spent_anyway = not row.signs.isdisjoint(_SPENT_ANYWAY)
    if row.account.is_card or (row.debit and spent_anyway):
        return False
    if member := member_in(row, household):
        return row.debit or member.connected or not member.is_company
    if row.debit and Sign.PORTED_SALARY in row.signs:
        return True
    if spent_anyway and not row.signs.isdisjoint(GOES_BACK):  # "Estorno de recarga"
        return False
    return Sign.SAME_HOLDER in row.signs and not _names_a_stranger(row, household)


def transfers(rows: Sequence[Row], household: Household) -> Iterator[Edge]:
    """Debits with their credits: one side has proof, and the other has it too or says nothing against it."""
    in_banks = [row for row in rows if not row.account.is_card]
    proven = {
        row.id: row
        for row in in_banks
        if Sign.YIELD not in row.signs and (Sign.PORTED_SALARY in row.signs or has_proof(row, household))
    }
    nearby = SameAmount(in_banks if proven else ())
    for row in proven.values():
        for other in nearby.near(row, TRANSFER_DAYS):
            if not _opposite(row, other) or (_names_another_bank(row, other) and _names_another_bank(other, row)):
                continue
            debit, credit = (row, other) if row.debit else (other, row)
            if other.id in proven:
                if row is credit:
                    continue  # the debit's turn finds this pair
            elif not (_could_reach(row, other) and _could_be_its_leg(other, row, household)):
                continue
            elif row is credit and not row.signs.isdisjoint(SALARY):
                continue  # salary stays income unless a debit is known to have gone to a member
            rank = (
                other.id not in proven,
                Sign.INVESTMENT in debit.signs | credit.signs,
                account_digits(debit.party.get("account_number", "")) != credit.account.number,
                not _could_reach(debit, credit),
                bool(debit.missing_since or credit.missing_since),
                debit.days_from(credit),
            )
            yield rank, debit.id, credit.id


def possible_transfers(rows: Sequence[Row], household: Household) -> Iterator[Edge]:
    def unexplained(row: Row) -> bool:
        explained = row.merchant or not row.signs.isdisjoint(_SOMETHING_ELSE)
        return not explained and not _names_a_stranger(row, household)

    in_banks = [row for row in rows if not row.account.is_card]
    credits = [row for row in in_banks if not row.debit and unexplained(row)]
    nearby = SameAmount(in_banks if credits else ())
    for credit in credits:
        for debit in nearby.near(credit, SUGGESTION_DAYS):
            if _opposite(credit, debit) and unexplained(debit):
                yield (debit.days_from(credit),), debit.id, credit.id


def destination_of(row: Row) -> str:
    """Where a transfer with one leg went, or came from: the key under which a person is asked once."""
    bank = row.party.get("routing_number_ispb") or row.party.get("routing_number", "")
    where = (row.document or row.text.key, bank, account_digits(row.party.get("account_number", "")))
    return ":".join(("to" if row.debit else "from", *where))[:200]


def _opposite(row: Row, other: Row) -> bool:
    return row.debit != other.debit and row.account.family != other.account.family


def _could_reach(row: Row, other: Row) -> bool:
    """Whether the other row's account may be the one that this row names."""
    holders = other.account.holders
    return not row.document or not holders or any(Member(holder).could_be(row.document) for holder in holders)


def _names_another_bank(row: Row, other: Row) -> bool:
    named, theirs = row.party.get("routing_number", "").lstrip("0"), other.account.bank_code.lstrip("0")
    return named.isdecimal() and len(named) <= BANK_CODE_LENGTH and theirs not in ("", named)


def _could_be_its_leg(row: Row, proven: Row, household: Household) -> bool:
    return _is_silent(row, proven, household) or _only_seems_spent(row, proven, household)


def _only_seems_spent(debit: Row, credit: Row, household: Household) -> bool:
    """A Pix between two members that says what it is for, as in 'IPVA', or whose surname reads so."""
    is_only_worded = debit.signs & _SPENT_ANYWAY <= debit.text.signs
    between_members = member_in(debit, household) and member_in(credit, household) and _could_reach(debit, credit)
    return debit.debit and Sign.PIX in debit.signs and is_only_worded and bool(between_members)


def _names_a_stranger(row: Row, household: Household) -> bool:
    members = household.members.values()
    if row.document and not any(member.could_be(row.document) for member in members):
        return True
    return bool(row.party_name) and not any(member.is_called(row.party_name) for member in members)


def _is_silent(row: Row, proven: Row, household: Household) -> bool:
    """Like 'TED RECEBIDA': it names nobody outside the household, and claims to be nothing else."""
    if row.merchant or not row.signs.isdisjoint(_SOMETHING_ELSE) or _names_a_stranger(row, household):
        return False
    if member_in(row, household):  # and yet it has no proof: a business with no connected account paid it
        return False
    if Sign.BOLETO in row.signs & proven.signs and not row.debit:  # a deposit by boleto, however it is worded
        return True
    if row.party_name:
        return True
    if row.debit and ("compra" in row.text.folded or (Sign.BOLETO in row.signs and Sign.PIX in proven.signs)):
        return False
    # Banks cut names short.
    names = [word for member in household.members.values() for name in member.names for word in name.split()]
    return all(any(name.startswith(word) for name in names) for word in row.text.key.split())
