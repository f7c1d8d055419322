"""A month's budget."""

from household.operations.callers import Caller
from planning.budgets.report import BudgetQuery, get_budget
from planning.exports.sheets import Rows
from planning.exports.tables import amounts, month, table


@table("Orçamento", "Mês; Nome; Moeda; Gasto; Comprometido; Limite; Do mês anterior; Disponível; Livre")
def budget(caller: Caller, query: BudgetQuery) -> Rows:
    """A month's limits, and what was spent where there is none."""
    report = get_budget.function(caller, query)
    when, currency = month(report.month), report.currency
    for line in filter(None, [report.total, *report.limits]):
        limits = line.limit_minor, line.carried_minor, line.available_minor, line.free_minor
        yield when, line.name, currency, *amounts(currency, line.spent_minor, line.committed_minor, *limits)
    for other in report.without_limit:
        yield when, other.name, currency, *amounts(currency, other.spent_minor, other.committed_minor), *[None] * 4
