"""Logins. They are deactivated and never removed, since the audit trail names them."""

from typing import Annotated, NamedTuple

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from pydantic import SecretStr

from household.operations.callers import Scope
from household.operations.changes import Write, find
from household.operations.refusals import Refusal
from household.operations.registry import writes
from household.operations.schemas import Id, Input, Output, text


class LoginDraft(Input):
    id: int | None = None
    username: Annotated[Id, text(150, 1)]
    password: SecretStr | None = None
    """Leave it out to keep the present one."""
    administrator: bool = False
    active: bool = True


class CheckedLogin(NamedTuple):
    draft: LoginDraft
    password_hash: str | None


class SavedLogin(Output):
    id: int


def _check_and_hash(draft: LoginDraft) -> CheckedLogin:
    """Hashing is slow on purpose, so it stays outside the write lock."""
    try:
        User.username_validator(draft.username)
    except ValidationError:
        raise Refusal.of_field("username", "Use só letras, números e @ . + - _ no usuário.") from None
    if draft.password is None:
        if draft.id is None:
            raise Refusal.of_field("password", "Informe a senha do novo login.")
        return CheckedLogin(draft, None)
    try:
        validate_password(draft.password.get_secret_value())
    except ValidationError as error:
        raise Refusal.of_field("password", " ".join(error.messages)) from None
    return CheckedLogin(draft, make_password(draft.password.get_secret_value()))


@writes(Scope.MANAGE, prepare=_check_and_hash)
def save_login(write: Write, checked: CheckedLogin) -> SavedLogin:
    """Creates a login or, given an id, renames it, sets its password or role, or deactivates it."""
    draft, username = checked.draft, User.normalize_username(checked.draft.username)
    login = User() if draft.id is None else find(User, draft.id)
    others = User.objects.exclude(id=login.pk)
    if others.filter(username__iexact=username).exists():
        raise Refusal.of_field("username", "Já existe um login com este usuário.")
    if not (draft.administrator and draft.active) and not others.filter(is_superuser=True, is_active=True).exists():
        raise Refusal("LAST_ADMINISTRATOR", "A casa precisa de pelo menos um administrador ativo. Crie outro antes.")
    values = {
        "username": username,
        "password": checked.password_hash or login.password,
        "is_superuser": draft.administrator,
        "is_staff": draft.administrator,
        "is_active": draft.active,
    }
    record = login if login.pk else User(**values)
    vars(record)["UNAUDITED"] = ("password",)
    return SavedLogin.model_validate(write.update(record, **values) if login.pk else write.create(record))
