"""`{% export "bills" filters account_ids=card.id %}`: links to a table's files, with the filters of its page."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django import template

register = template.Library()


@register.inclusion_tag("planning/exports/links.html")
def export(table: str, filters: Mapping[str, Any] | None = None, label: str = "", **more: Any) -> dict[str, str]:
    given = {name: value for name, value in {**(filters or {}), **more}.items() if value not in (None, "", [])}
    return {"table": table, "label": label, "query": urlencode(given, doseq=True)}
