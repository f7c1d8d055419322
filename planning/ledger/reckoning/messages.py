"""Statements to paste into WhatsApp, where *asterisks* make bold."""

from collections.abc import Iterable

from finance.money import format_money

_MARKUP = str.maketrans("*_~`", "∗‗∼'")

Owed = tuple[str, str, int]  # payer, receiver, amount


def group_message(title: str, payments: Iterable[Owed]) -> str:
    return "\n".join([_bold(title), *(_owed(payments) or ["Tudo acertado!"])])


def statement_message(
    title: str,
    lines: Iterable[tuple[str, int]],
    balance: int,
    payments: Iterable[Owed],
    codes: Iterable[tuple[str, str]],
) -> str:
    """`codes` are each receiver's Pix code, which has a line to itself so that it can be copied."""
    outcome = (
        f"A {'pagar' if balance < 0 else 'receber'}: {format_money(abs(balance))}" if balance else "Tudo acertado!"
    )
    blocks = [
        [_bold(title), *(f"{_plain(label)}: {'+' * (amount > 0)}{format_money(amount)}" for label, amount in lines)],
        [_bold(outcome), *_owed(payments)],
        *([f"Pix copia e cola para {_plain(receiver)}:", code] for receiver, code in codes),
    ]
    return "\n\n".join("\n".join(block) for block in blocks)


def _owed(payments: Iterable[Owed]) -> list[str]:
    return [f"• {_plain(payer)} → {_plain(receiver)}: {format_money(amount)}" for payer, receiver, amount in payments]


def _bold(text: str) -> str:
    return f"*{_plain(text)}*"


def _plain(text: str) -> str:
    return " ".join(text.translate(_MARKUP).split())
