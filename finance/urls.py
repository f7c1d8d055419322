from django.shortcuts import redirect
from django.urls import path

from finance import pages

urlpatterns = [
    path("", pages.welcomes_newcomers(lambda request: redirect("accounts"))),  # until there is an overview
    path("contas/", pages.accounts, name="accounts"),
    path("contas/detalhes/<path:id>/", pages.account, name="account"),
    path("contas/encerrar/<path:id>/", pages.account_close, name="account_close"),
]
