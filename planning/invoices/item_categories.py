"""The category that an item's NCM points at. Food and the unknown have none, and so keep their transaction's."""

from collections.abc import Container

from household.operations.changes import Write
from planning.categories.references import Move
from planning.invoices.models import Product

_BY_NCM_START = {
    "petshop": ("2309", "4201"),
    "combustivel": ("2710",),
    "gas": ("2711",),
    "farmacia": ("30",),
    "cuidados-pessoais": ("3303", "3304", "3305", "3306", "3307", "8212", "9619"),
    "casa": ("2828", "3402", "3405", "3808", "3924", "6302", "6911", "6912", "7013", "7323", "8539", "94"),
    "compras": ("61", "62", "64"),
}


def category_of(ncm: str, existing: Container[str]) -> str:
    return next((slug for slug, starts in _BY_NCM_START.items() if ncm.startswith(starts) and slug in existing), "")


def follow_category(write: Write, move: Move) -> None:
    if not move.only_in:
        write.update_all([(product, {"category": move.new}) for product in Product.objects.filter(category=move.old)])
