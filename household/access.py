"""Pages are closed unless a view is marked `login_not_required`."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase


class AdministratorsOnlyMiddleware(LoginRequiredMiddleware):
    def process_view(
        self,
        request: HttpRequest,
        view_func: Callable[..., HttpResponseBase],
        view_args: tuple[Any, ...],
        view_kwargs: dict[Any, Any],
    ) -> HttpResponseBase | None:
        closed = getattr(view_func, "login_required", True)
        if closed and request.user.is_authenticated and not request.user.is_superuser:
            raise PermissionDenied
        return super().process_view(request, view_func, view_args, view_kwargs)
