from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path
from django.views.generic import TemplateView

from household.access import open_to_collaborators
from household.login import Login, PasswordChange

urlpatterns = [
    path("entrar/", Login.as_view(), name="login"),
    path("admin/login/", Login.as_view()),  # ahead of the admin's own, which has no limit
    path("sair/", login_not_required(LogoutView.as_view()), name="logout"),
    path(
        "ajustes/",
        open_to_collaborators(TemplateView.as_view(template_name="household/settings.html")),
        name="settings",
    ),
    path("senha/", open_to_collaborators(PasswordChange.as_view()), name="password_change"),
]
