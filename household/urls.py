from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.templatetags.static import static
from django.urls import path
from django.views.generic import RedirectView, TemplateView

from household import people_pages
from household.access import open_to_collaborators
from household.login import Login, PasswordChange

urlpatterns = [
    # For pages that name no icon, such as the admin's.
    path("favicon.ico", login_not_required(RedirectView.as_view(url=static("logo.svg")))),
    path("entrar/", Login.as_view(), name="login"),
    path("admin/login/", Login.as_view()),  # ahead of the admin's own, which has no limit
    path("sair/", login_not_required(LogoutView.as_view()), name="logout"),
    path(
        "ajustes/",
        open_to_collaborators(TemplateView.as_view(template_name="household/settings.html")),
        name="settings",
    ),
    path("senha/", open_to_collaborators(PasswordChange.as_view()), name="password_change"),
    path("pessoas/", people_pages.people, name="people"),
    path("pessoas/nova/", people_pages.person_new, name="person_new"),
    path("pessoas/<slug:id>/editar/", people_pages.person_edit, name="person_edit"),
    path("pessoas/<slug:id>/remover/", people_pages.person_delete, name="person_delete"),
]
