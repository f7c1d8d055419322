"""Encrypts secrets at rest, with a key that is kept outside the database."""

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings

from household.operations.refusals import Refusal


def encrypt(secret: str) -> str:
    return Fernet(settings.ENCRYPTION_KEY).encrypt(secret.encode()).decode()


def decrypt(stored: str) -> str:
    try:
        return Fernet(settings.ENCRYPTION_KEY).decrypt(stored).decode()
    except InvalidToken:
        raise Refusal(
            "SECRET_UNREADABLE",
            "O segredo foi guardado com outra chave de criptografia. Restaure a chave ou informe o segredo de novo.",
        ) from None
