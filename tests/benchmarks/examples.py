"""Records for calls and pages to be about. Each `new_` function makes another; the others always give the same."""

from datetime import timedelta
from functools import cache

from finance.days import today
from tests.benchmarks.household import SPARE
from tests.planning.invoices.fixtures import item, nfe
from tests.running import PASSWORD

MONTH = f"{today():%Y-%m}"
LAST_MONTH = f"{today().replace(day=1) - timedelta(1):%Y-%m}"


def same(new):
    return cache(lambda doors: new(doors))


def named(operation, **fields):
    """Makes a record that needs no more than a name of its own and those fields."""
    return lambda doors: doors.run(operation, name=doors.unique(), **fields)["id"]


@cache
def transactions(doors):
    return doors.run("get_transactions", kind="spending", to=str(today() - timedelta(1)), limit=20)["transactions"]


def transaction(doors):
    return transactions(doors)[0]["id"]


def credit(doors):
    return doors.run("get_transactions", kind="income", limit=1)["transactions"][0]["id"]


@cache
def connection(doors):
    return doors.run("caderninho_status")["connections"][0]


def bank_account(doors):
    return next(account["id"] for account in connection(doors)["accounts"] if account["type"] == "BANK")


@cache
def card(doors):
    return doors.run("get_cards")["cards"][0]


def bill(doors):
    return card(doors)["bills"][0]["id"]


def new_typed_row(doors, amount=-4200):
    row = {"account_id": wallet(doors), "amount_minor": str(amount), "description": doors.unique()}
    return doors.run("add_transactions", transactions=[row])["ids"][0]


def plan_terms(doors):
    return {"description": doors.unique(), "account_id": card(doors)["id"], "total_minor": "120000", "installments": 10}


def new_plan(doors):
    return doors.run("save_installment_plan", **plan_terms(doors))["id"]


def recurrence_terms(doors):
    terms = {"amount_minor": "-9900", "frequency": "monthly", "start": str(today())}
    return terms | {"name": doors.unique(), "account_id": bank_account(doors)}


def new_recurrence(doors):
    return doors.run("save_recurrence", **recurrence_terms(doors))["id"]


def rule_terms(word):
    return {"any_of": [[{"field": "text", "op": "contains", "value": word}]], "set": {"category": "Lazer"}}


def new_rule(doors):
    return doors.run("save_rule", **rule_terms(doors.unique()))["id"]


def last_write(doors):
    doors.run("edit_transactions", ids=[transaction(doors)], set={"note": doors.unique()})
    return doors.run("get_activity", limit=1)["activity"][0]["id"]


def new_grant(doors):
    return doors.run("create_token", name=doors.unique())["grant_id"]


def grant(doors):
    """The benchmark's own."""
    return next(each["id"] for each in doors.run("list_grants")["active"] if each["name"] == "Benchmark")


def new_profile(doors):
    """One at a time: they share an application."""
    return doors.run("save_profile", name="Outro", client_id=SPARE.client_id, client_secret=SPARE.client_secret)["id"]


def new_login(doors):
    name = f"pessoa{doors.number()}"
    return {"username": name, "id": int(doors.run("save_login", username=name, password=PASSWORD)["id"])}


def statement_file(doors, rows=100):
    """A CSV file that no account has yet."""
    mark = doors.number()
    lines = (
        f"{today() - timedelta(n % 90):%d/%m/%Y};Compra {mark} {n};-{n % 400 + 1},{mark % 100:02}" for n in range(rows)
    )
    return [f"extrato-{mark}.csv", "\n".join(["Data;Descrição;Valor", *lines])]


def invoice_file(doors, description=None, **fields):
    number = doors.number()
    items = [
        item(description or f"PRODUTO {number} LOTE {n}", code=f"{number}-{n}") for n in range(1 if description else 20)
    ]
    text = nfe(items, number=number, **fields)
    return [f"nota-{number}.xml", text.decode() if isinstance(text, bytes) else text]


def new_invoice(doors, **fields):
    return doors.run("upload_invoice", by=None, stock=company(doors)["stock_id"], file=invoice_file(doors, **fields))[
        "documents"
    ][0]["id"]


@cache
def company(doors):
    return doors.run("save_company", name="Mercearia", stock_name="Depósito")


@cache
def product(doors):
    new_invoice(doors, description="CAFE TORRADO MOIDO TRADICIONAL 500G")
    return doors.run("get_stock", text="cafe")["products"][0]["id"]


def new_suggestion(doors):
    product(doors)
    new_invoice(doors, description=f"CAFE TORRADO MOIDO TRADICIONAL 500G L{doors.number()}")
    return doors.run("get_suggestions")["suggestions"][0]["id"]


def channel(doors):
    """On loopback: the simulator, which ignores what it is sent."""
    return {"channel": "ntfy", "server": doors.simulator_url, "topic": f"t{doors.number()}"}


def new_destination(doors):
    return int(doors.run("add_alert_destination", name=doors.unique(), address=channel(doors))["id"])


@cache
def friends(doors):
    return doors.run(
        "save_ledger_group", name="Amigos", participants=[{"name": "Eu", "person_id": "self"}, {"name": "Lia"}]
    )["id"]


def new_settlement(doors):
    entry = {"type": "settlement", "participant": "Lia", "to": "Eu", "amount_minor": "4200"}
    return doors.run("post_ledger_entries", group=str(friends(doors)), entries=[entry])["entries"][0]["id"]


new_account = named("save_account", type="bank")
new_asset = named("save_asset", type="fixed_income", value_minor="500000")
new_category = named("save_category")
new_category_group = named("save_category_group")
new_goal = named("save_goal", target_minor="900000")
new_person = named("save_person")
new_space = named("save_space")
new_tag = named("save_tag")
LOAN = {
    "system": "sac",
    "principal_minor": "15000000",
    "rate_percent": "0.3",
    "installments": 360,
    "first_due": "2022-01-10",
}
# Its instalments are the size of many ordinary rows, which makes suggesting payments hardest.
new_loan = named("save_loan", **LOAN)

profile = same(new_profile)
wallet, asset, goal, loan, invoice = map(same, (new_account, new_asset, new_goal, new_loan, new_invoice))
