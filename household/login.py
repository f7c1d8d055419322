"""Logging in and changing the password. The Django admin comes through the same door."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, views
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse_lazy
from django.utils import timezone

from household import login_limit, setup_link
from household.navigation import collaborator_home
from household.passwords import LengthValidator


def start_session(request: HttpRequest, user: User) -> None:
    login(request, user)
    # A fixed end: by default, every write to the session would start its hours again.
    request.session.set_expiry(timezone.now() + timedelta(seconds=settings.SESSION_COOKIE_AGE))
    request.session.clear_expired()


class LoginForm(AuthenticationForm):
    error_messages = {**AuthenticationForm.error_messages, "invalid_login": "Usuário ou senha incorretos."}


class Login(views.LoginView):
    template_name = "household/login.html"
    form_class = LoginForm

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if login_limit.admit(request.META.get("REMOTE_ADDR", "")):
            return super().post(request, *args, **kwargs)
        form = LoginForm(request, initial={"username": request.POST.get("username", "")})
        wait = {"Retry-After": str(login_limit.WINDOW.seconds)}
        return self.render_to_response(self.get_context_data(form=form, limited=True), status=429, headers=wait)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        start_session(self.request, form.get_user())
        return redirect(self.get_success_url())

    def get_default_redirect_url(self) -> str:
        return super().get_default_redirect_url() if self.request.user.is_superuser else collaborator_home(self.request)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(awaiting_setup=setup_link.is_needed(), **context)


class NewPasswordForm(PasswordChangeForm):
    error_messages = {
        "password_incorrect": "Esta não é a sua senha atual.",
        "password_mismatch": "As duas senhas não são iguais.",
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["old_password"].label = "Senha atual"
        self.fields["new_password1"].help_text = LengthValidator().get_help_text()
        self.fields["new_password2"].label = "Repita a nova senha"
        self.fields["new_password2"].help_text = ""


class PasswordChange(views.PasswordChangeView):
    template_name = "household/password.html"
    form_class = NewPasswordForm
    success_url = reverse_lazy("settings")

    def form_valid(self, form: PasswordChangeForm) -> HttpResponse:
        messages.success(self.request, "Senha trocada.")
        return super().form_valid(form)
