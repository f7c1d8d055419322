"""Companies, their stocks, and who was granted each. A household is a company with no CNPJ."""

from typing import Literal

from django.contrib.auth.models import User

from household.documents import bare, is_cnpj
from household.operations.callers import Caller, Scope
from household.operations.changes import Write, find
from household.operations.refusals import Refusal
from household.operations.registry import reads, writes
from household.operations.schemas import Done, Id, Input, Name, Nothing, Output, Saved, Text
from planning.invoices.access import stocks_of
from planning.invoices.models import Company, Stock, StockGrant
from planning.matching.words import fold

HOME, PANTRY = "Casa", "Despensa"


class CompanyDraft(Input):
    id: Id | None = None
    name: Name
    cnpj: Text | None = None
    """Left out, it stays; empty, it is cleared."""
    stock_name: Name | None = None
    """Of a new company's main stock. By default, the company's name."""


class SavedCompany(Saved):
    stock_id: str


@writes(rest="POST companies, PUT companies/{id}")
def save_company(write: Write, data: CompanyDraft) -> SavedCompany:
    """Creates a company with its main stock or, given an id, changes its name and CNPJ."""
    values = {"name": data.name} | ({} if data.cnpj is None else {"cnpj": bare(data.cnpj)})
    if data.cnpj and not is_cnpj(values["cnpj"]):
        raise Refusal.of_field("cnpj", "Este CNPJ não confere. Uma casa pode ficar sem CNPJ.")
    if data.cnpj and Company.objects.filter(cnpj=values["cnpj"]).exclude(id=data.id or "").exists():
        raise Refusal.of_field("cnpj", "Já existe uma empresa com este CNPJ.", "DUPLICATE_COMPANY")
    if data.id:
        company = write.update(find(Company, data.id), **values)
        stock = company.stocks.get(main=True)
    else:
        name = _free(data.stock_name or data.name, "stock_name")
        company = write.create(Company(**values))
        stock = write.create(Stock(company=company, name=name, main=True))
    return SavedCompany(id=company.id, revision=company.revision, stock_id=stock.id)


class StockDraft(Input):
    id: Id | None = None
    company_id: Id | None = None
    """Of a new stock."""
    name: Name


@writes(rest="POST stocks, PUT stocks/{id}")
def save_stock(write: Write, data: StockDraft) -> Saved:
    """Adds a stock to a company or, given an id, renames it."""
    name = _free(data.name, "name", data.id)
    if data.id:
        return Saved.model_validate(write.update(find(Stock, data.id), name=name))
    if not data.company_id:
        raise Refusal.of_field("company_id", "Informe a empresa do novo estoque.")
    return Saved.model_validate(write.create(Stock(company=find(Company, data.company_id), name=name)))


def _free(name: str, path: str, own_id: str | None = None) -> str:
    """Commands and assistants call a stock by its name alone."""
    if fold(name) in map(fold, Stock.objects.exclude(id=own_id or "").values_list("name", flat=True)):
        raise Refusal.of_field(path, f"Já existe um estoque chamado “{name}”. Escolha outro nome.", "DUPLICATE_STOCK")
    return name


class Access(Input):
    stock_id: Id
    login_id: int
    right: Literal["none", "view", "create"]


@writes(Scope.MANAGE)
def grant_stock(write: Write, data: Access) -> Done:
    """Sets what a login may do in one stock."""
    stock, user = find(Stock, data.stock_id), find(User, data.login_id)
    grant = StockGrant.objects.filter(stock=stock, user=user).first()
    if data.right == "none":
        write.delete_all([grant] if grant else [])
    elif grant:
        write.update(grant, can_create=data.right == "create")
    else:
        write.create(StockGrant(stock=stock, user=user, can_create=data.right == "create"))
    return Done()


class Ownership(Input):
    id: Id
    owner: int | None


@writes(Scope.MANAGE)
def set_company_owner(write: Write, data: Ownership) -> Done:
    """The owner reaches all of the company's stocks, present and future."""
    write.update(find(Company, data.id), owner=None if data.owner is None else find(User, data.owner))
    return Done()


class ListedStock(Output):
    id: str
    name: str
    main: bool
    can_create: bool


class ListedCompany(Output):
    id: str
    name: str
    cnpj: str | None = None
    stocks: list[ListedStock]


class Companies(Output):
    companies: list[ListedCompany]


@reads(rest="GET companies", authorise=lambda caller, data: None)
def get_companies(caller: Caller, _: Nothing) -> Companies:
    """The stocks that the caller may see, by company."""
    writable = set(stocks_of(caller, to_create=True).values_list("id", flat=True))
    companies: dict[str, ListedCompany] = {}
    for stock in stocks_of(caller).select_related("company").order_by("company__name", "-main", "name"):
        company = stock.company
        listed = ListedCompany(id=company.id, name=company.name, cnpj=company.cnpj or None, stocks=[])
        companies.setdefault(company.id, listed).stocks.append(
            ListedStock(id=stock.id, name=stock.name, main=stock.main, can_create=stock.id in writable)
        )
    return Companies(companies=list(companies.values()))
