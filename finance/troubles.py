"""Why a connection's data may be incomplete: safe codes, and what a person can do about each."""

from collections.abc import Iterable

from finance.models import Account, Connection, ImportStatus
from household.operations.schemas import Output

MESSAGES = {
    # The profile.
    "NOT_CONFIGURED": "Faltam as credenciais da Pluggy. Informe o Client ID e o Client Secret.",
    "PROFILE_PAUSED": "O perfil Pluggy está pausado. Retome-o para voltar a importar.",
    "CREDENTIALS_REFUSED": "A Pluggy recusou o Client ID ou o Client Secret. Confira os dois em dashboard.pluggy.ai.",
    "SECRET_EXPIRED": "O Client Secret expirou. Gere outro em dashboard.pluggy.ai e troque-o no perfil.",
    "SECRET_UNREADABLE": "O Client Secret foi guardado com outra chave de criptografia. Informe-o de novo.",
    "CLIENT_DISABLED": "A aplicação foi desativada na Pluggy. Verifique-a em dashboard.pluggy.ai.",
    "ADDRESS_NOT_ALLOWED": "A Pluggy não aceita o endereço IP deste servidor. Libere-o em dashboard.pluggy.ai.",
    # The item.
    "ITEM_NOT_FOUND": "A Pluggy não conhece este item. Confira o id e se ele pertence a este perfil.",
    "ITEM_NOT_READY": "A Pluggy ainda está lendo este banco. Tente de novo em alguns minutos.",
    "CONSENT_EXPIRED": "O consentimento expirou. Renove a conexão; o histórico fica guardado.",
    "LOGIN_ERROR": "O banco recusou o acesso. Autorize a conexão de novo.",
    "ITEM_ERROR": "A Pluggy não conseguiu atualizar este banco. Os dados podem estar atrasados.",
    "PARTIAL_SUCCESS": "O banco entregou só parte dos dados à Pluggy. Pode faltar algum lançamento.",
    "ACCOUNT_ABSENT": "Uma conta deixou de vir do banco. Se ela foi encerrada, marque isso em Contas.",
    # The run.
    "NEVER_IMPORTED": "Esta conexão ainda não foi importada.",
    "IMPORT_UNFINISHED": "A importação ainda não terminou.",
    "DISCONNECTED": "A conexão foi desconectada. O histórico continua disponível.",
    "ACCOUNT_VANISHED": "Uma conta sumiu do banco no meio da importação. O que já veio está guardado.",
    "RATE_LIMITED": "A Pluggy limitou o número de consultas. Tente de novo mais tarde.",
    "PROVIDER_UNAVAILABLE": "A Pluggy não respondeu. Tente de novo mais tarde.",
    "PROVIDER_REFUSED": "A Pluggy recusou a consulta. Verifique a aplicação em dashboard.pluggy.ai.",
    "INVALID_REPLY": "A Pluggy enviou uma resposta que não pôde ser lida. Tente de novo mais tarde.",
    "INVALID_CURSOR": "A paginação da Pluggy veio inconsistente. O que já veio está guardado; tente de novo.",
    "CONFLICTING_ROWS": "A Pluggy enviou duas versões do mesmo lançamento. Tente de novo mais tarde.",
    "INTERNAL_ERROR": "A importação falhou por um erro interno. Consulte o log do servidor.",
}


class Trouble(Output):
    code: str
    message: str


def trouble(code: str) -> Trouble:
    return Trouble(code=code, message=MESSAGES[code])


def troubles_of(connection: Connection, accounts: Iterable[Account]) -> list[Trouble]:
    """A connection with any is partial. One that was disconnected on purpose has none."""
    if connection.disconnected:
        return []
    codes = (
        connection.consent_expired and "CONSENT_EXPIRED",
        connection.import_error,
        connection.item_trouble,
        any(account.absent and not account.closed for account in accounts) and "ACCOUNT_ABSENT",
        connection.import_status == ImportStatus.IDLE and "NEVER_IMPORTED",
        connection.is_reading and "IMPORT_UNFINISHED",
    )
    return [trouble(code) for code in codes if code]
