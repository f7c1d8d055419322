"""A group's history, or one participant's statement, as a spreadsheet."""

from finance.money import HOME_CURRENCY
from household.operations.callers import Caller
from household.operations.schemas import Id
from planning.exports.sheets import Rows
from planning.exports.tables import amounts, table
from planning.ledger.books import own_group
from planning.ledger.listing import LedgerQuery, get_ledger
from planning.ledger.models import Kind


class OneGroup(LedgerQuery):
    group: Id


@table(
    "Rateio",
    "Data; Tipo; Descrição; Valor; Sai do saldo de; Entra no saldo de; Rodada; Pontos; Nº; Estorna o nº",
    own_group,
)
def ledger(caller: Caller, query: OneGroup) -> Rows:
    """A season's entries of shared costs; with `participant`, all that make up that one's balance."""
    for line in get_ledger.function(caller, query).entries or ():
        what = line.date, str(Kind(line.kind).label), line.description, *amounts(HOME_CURRENCY, line.amount_minor)
        yield *what, line.debtor, line.creditor, line.round, line.points, line.id, line.reverses
