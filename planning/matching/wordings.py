"""What a row says about itself: the banks' wordings, Pluggy's categories and Open Finance's operation types.

This is the one place to teach Caderninho a new bank's words. After changing it, raise `survey.ENGINE_VERSION`.
"""

import re
from enum import Enum, auto
from functools import lru_cache


class Sign(Enum):
    BILL_PAYMENT = auto()
    BOLETO = auto()
    CARD_FUNDING = auto()  # money that a card put into the account, for a Pix
    CARRIED = auto()
    CASH = auto()
    DEBT_CLOSED = auto()
    DIVIDEND = auto()
    EXPENSE = auto()  # filed under something bought
    FEE = auto()
    FINANCING_CREDIT = auto()
    FINANCING_PART = auto()
    INTEREST = auto()
    INVESTMENT = auto()
    LOAN = auto()
    OPENS_WITH_COST = auto()
    PAYMENT = auto()
    PIX = auto()
    PORTED_SALARY = auto()
    REFUND = auto()
    REJECTED = auto()  # said of the debit as well as of the credit that undoes it
    RETURN = auto()  # a refund word that also fits a debit
    REVERSAL = auto()  # the bank's own type says so
    SALARY = auto()
    SAME_HOLDER = auto()
    TAX = auto()
    TOP_UP = auto()
    YIELD = auto()

    __hash__ = object.__hash__  # Enum's own is written in Python, and these are tested for every row


GOES_BACK = frozenset({Sign.RETURN, Sign.REVERSAL})

_PAY = r"(pagamento|pagto|pgto|pag|pg)\b\.?"
_PRODUCTS = (
    r"cdb|rdb|lci|lca|poup|poupanca|fundos?|tesouro|inv|invest\w*|aut|autom|automatic[oa]|financeira|renda fixa"
    r"|caixinhas?|cofrinhos?|porquinho|aplic|aplicacao|aplicacoes|previdencia|contamax|rdc|aviso prev\w*"
)
_CARDS = r"nubank|itau\w*|bradesco|santander|caixa|inter|c6|xp|btg|ourocard|credicard|visa|master\w*|elo|amex"
# The words of card issuers' names.
ISSUER_WORDS = frozenset(
    """
    itau itaucard unibanco holding nubank pagamentos bradesco bradescard santander brasil ourocard caixa economica
    federal inter btg pactual credicard cartoes bank
    """.split()  # noqa: SIM905
)
# Those with which a bank says why it gave a payment back.
FAILURE_WORDS = frozenset(
    """
    motivo erro falha sem saldo insuficiente destino destinatario favorecido dados cpf cnpj invalida invalido invalidos
    inexistente encerrada bloqueada divergente divergentes divergencia nao
    """.split()  # noqa: SIM905
)

# Each pattern is tried at the start of every word of the folded description.
WORDINGS = {
    Sign.BILL_PAYMENT: rf"{_PAY} ?(de |da |do )?(fat\b|fatura|cartao (de )?cred|cartao$)|fatura (paga|(do |de )?cartao)"
    r"|gastos? c(artao|/ cartao)? (de )?credito|deb(ito)?\.? aut\w*\.? (de )?(fatura|cartao)"
    rf"|(debito|antecipacao|adiantamento) (d[ea] )?fatura|(fatura|{_PAY} ?(d[eo] )?cartao) (do )?({_CARDS})\b",
    Sign.PAYMENT: r"^(pagamento|pagto|pgto)\b|pagamento (recebido|on ?line|(via )?pix|com saldo|efetuado)"
    r"|(inclusao de|obrigado pelo|^credito( de)?) pagamento|^debito automatico$|^pag\.? boleto"
    r"|^pagamentos validos",
    Sign.BOLETO: rf"boleto|{_PAY} ?(de )?(titulo|tit\b|cobranca)",
    Sign.CARD_FUNDING: r"valor adicionado na conta por cartao",
    Sign.CARRIED: r"saldo (em |de |do )?(atraso|rotativo|anterior|financiado)|credito d[eo] (atraso|rotativo)"
    r"|valor pendente do mes anterior|(saldo|total) (restante )?(da )?fatura anterior",
    Sign.CASH: r"saque|banco ?24 ?h|retirada (em |de )?(dinheiro|especie)",
    Sign.DEBT_CLOSED: r"encerramento de divida",
    Sign.DIVIDEND: r"dividendos|jcp\b|juros s\S* ?(o )?capital",
    Sign.FEE: r"iof\b|tarifa|tar\b|anuidade",
    Sign.FINANCING_CREDIT: r"credito (de |do )?parcelamento(?! d[ea] compra)",  # that one refunds a purchase
    Sign.FINANCING_PART: r"parc(elam\w*|ela|el)?\.? ?(de |da )?fat(ura|\b)|fatura parcelada"
    r"|financiam\w*\.? (de |da )?fatura",
    Sign.INTEREST: r"juros|multa (de |por )?atraso|multa$|encargos?\b|mora\b",
    Sign.INVESTMENT: rf"(apl|aplic|aplicacao|resg|resgate)\b.*\b({_PRODUCTS})\b|res aplic|^(aplicacao|resgate)$"
    r"|rende facil|invest facil|dinheiro (reservado|retirado|guardado|resgatado)|tesouro direto"
    r"|(guardado|retirado|resgatado) [nd][ao] (caixinha|cofrinho|porquinho)|emissao de cdb|^reserva por gastos",
    # "Crédito, Financiamento e Investimento" is part of many a bank's name, which some statements spell out.
    Sign.LOAN: r"emprest(imo|\b)|^consignado|financiamento(?! e inv)|financ (imob|veic)"
    r"|cred(ito)?\.? (pessoal|consignado|imobiliario|liberado|contratado)"
    r"|(libera|contrata)\w+ (de )?(credito|cdc)|prest(acao)?\.? (hab|imob|da casa)|capital de giro"
    rf"|(^|(parc\w*|deb\w*|{_PAY})\.? (d[eo] )?)consorcio",
    Sign.OPENS_WITH_COST: r"^(estorno (d[eao] )?)?(juros|iof|multa|encargos?|mora|tarifa|tar)\b",
    Sign.PIX: r"pix\b",
    Sign.REFUND: r"reembols|ressarc|cashback|chargeback",
    Sign.REJECTED: r"(pix|ted)\W+rejeitad",
    Sign.RETURN: r"estorn|devol(uc|vid|\b)|dev\.? pix|reembolso enviado",
    Sign.SALARY: r"salario|salarial|folha (de )?(pagamento|pagto)|pro.?labore|proventos",
    Sign.TAX: r"(darf|iptu|ipva|irpf|irrf|itbi|inss|gps|dare)\b|impostos?\b|tributos?\b|receita federal"
    rf"|simples nacional|das[ -]+(mei|simples)|{_PAY} (de |do )?das$|^das$|^ir\b",
    Sign.TOP_UP: r"recargas?\b|credito (de |para )?celular",
    Sign.YIELD: r"rend\.? (pago|poup|aplic)|(?<!banco )rendimentos?\b|remuner\w*\.? (basica|aplic)"
    r"|rentab\w*\.? ?inv",
}

# By the start of Pluggy's category id.
CATEGORIES = {
    "0101": Sign.SALARY,
    "02": Sign.LOAN,
    "03": Sign.INVESTMENT,
    "0306": Sign.YIELD,
    "04": Sign.SAME_HOLDER,
    "0401": Sign.CASH,
    "0501": Sign.BOLETO,
    "0502": Sign.CASH,
    "0507": Sign.PIX,
    "05090001": Sign.BOLETO,
    "05090004": Sign.PIX,
    "0510": Sign.BILL_PAYMENT,
    "07010002": Sign.TOP_UP,
    "0809": Sign.REFUND,
    "15": Sign.TAX,
    "1704": Sign.TAX,
    "19050004": Sign.TAX,
}
EXPENSE_ROOTS = {f"{root:02d}" for root in range(6, 22)}

# By a part of the operation type, the payment method or a card's `otherCreditsType`.
OPERATIONS = {
    "APLICACAO": Sign.INVESTMENT,
    "BILL_INSTALLMENT": Sign.FINANCING_PART,
    "BOLETO": Sign.BOLETO,
    "CASHBACK": Sign.REFUND,
    "ESTORNO": Sign.REVERSAL,
    "FOLHA_PAGAMENTO": Sign.SALARY,
    "OPERACAO_CREDITO": Sign.LOAN,
    "PAGAMENTO_FATURA": Sign.BILL_PAYMENT,
    "PIX": Sign.PIX,
    "PORTABILIDADE_SALARIO": Sign.PORTED_SALARY,
    "RENDIMENTO": Sign.YIELD,
    "RESERVA": Sign.INVESTMENT,
    "RESGATE": Sign.INVESTMENT,
    "SAQUE": Sign.CASH,
}

_PATTERNS = {sign: re.compile(rf"\b(?:{pattern})") for sign, pattern in WORDINGS.items()}
_ANY = re.compile(rf"\b(?=[a-z])(?:{'|'.join(WORDINGS.values())})")


def signs_in(folded: str) -> frozenset[Sign]:
    if not _ANY.search(folded):  # most descriptions are just a shop's name
        return frozenset()
    return frozenset(sign for sign, pattern in _PATTERNS.items() if pattern.search(folded))


@lru_cache(maxsize=4096)
def all_signs(worded: frozenset[Sign], category_id: str, *types: str) -> frozenset[Sign]:
    """Everything that a row says, less what its own words contradict."""
    signs = set(worded)
    if Sign.LOAN in worded:  # "Empréstimo 13º salário"
        signs.discard(Sign.SALARY)
    signs.update(sign for start, sign in CATEGORIES.items() if category_id.startswith(start))
    signs.update(sign for part, sign in OPERATIONS.items() if any(part in name for name in types))
    if category_id[:2] in EXPENSE_ROOTS:
        signs.add(Sign.EXPENSE)
    if {Sign.DIVIDEND, Sign.INVESTMENT} <= signs:  # otherwise it may come from the household's own business
        signs.add(Sign.YIELD)
    if Sign.OPENS_WITH_COST in signs:  # "Juros de saldo em atraso" and "Tarifa de saque" are costs
        signs -= {Sign.CARRIED, Sign.FINANCING_PART, Sign.CASH}
    return frozenset(signs)
