from finance.days import today
from tests.benchmarks.calls import YEAR, Call

SPENDING = ("get_spending", "GET spending")
COMPARISON = ("compare_spending", "GET spending/comparison")
LAST_YEAR = {"year": today().year - 1}

CALLS = [
    Call("This month's overview", "get_overview", "GET overview", {"month": f"{today():%Y-%m}", "explain": True}, "/"),
    Call("Spending, 12 months by category and month", *SPENDING, {"group_by": ["category", "month"], **YEAR}),
    Call("Spending, 12 months by merchant", *SPENDING, {"group_by": ["merchant"], **YEAR}),
    Call("Spending, 12 months by tag", *SPENDING, {"group_by": ["tag"], **YEAR}),
    Call("A month against the one before", *COMPARISON, page="/relatorios/"),
    Call("Chart, 12 months", "get_chart", "GET spending/chart", {"group_by": "month", **YEAR}),
    Call("The year", "get_year", "GET year", LAST_YEAR, f"/relatorios/ano/?year={LAST_YEAR['year']}"),
    Call(
        "Income-tax worksheet",
        "get_year",
        "GET year",
        {"sections": ["tax"], **LAST_YEAR},
        "/relatorios/imposto-de-renda/",
    ),
]
