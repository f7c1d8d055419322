"""Comparing what banks write."""

import re
import unicodedata
from collections.abc import Set

_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W\d_]{3,}")

PAYMENT_WORDS = frozenset(
    "pix ted compra pagamento pagto pgto enviado enviada recebido recebida agendado agendada".split()  # noqa: SIM905
)
REFUND_WORDS = frozenset(
    """
    estorno estornado estornada devolucao devolvido devolvida reembolso ressarcimento cancelamento rejeitado rejeitada
    """.split()  # noqa: SIM905
)
# They say how money moved, or what form a company has, but not with whom.
NAMELESS_WORDS = PAYMENT_WORDS | frozenset(
    """
    doc tev tef transf transferencia transferido deposito dep boleto titulo cobranca debito deb credito cred cartao
    conta contas corrente agencia entre mesma titularidade outra outro banco para por pelo pela via com aut automatico
    envio recebimento efetuado efetuada realizado realizada emitido emitida pag qrs qrcode code chave online internet
    eletronico eletron vista visa electron elo maestro parcela parc des rem dest ltda eireli epp
    """.split()  # noqa: SIM905
)


def fold(text: str) -> str:
    """Lower case, no accents, single spaces."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return " ".join(text.casefold().split())


def words_in(folded: str, ignoring: Set[str] = PAYMENT_WORDS) -> list[str]:
    """Without digits and words under three letters."""
    return [word for word in _WORD.findall(folded) if word not in ignoring]


def one_within_other(a: Set[str], b: Set[str]) -> bool:
    return bool(a and b) and (a <= b or b <= a)
