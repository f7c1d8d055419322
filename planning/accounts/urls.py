from django.urls import path

from planning.accounts import entry_pages, pages

urlpatterns = [
    path("contas/", pages.accounts, name="accounts"),
    path("contas/nova/", pages.account_new, name="account_new"),
    path("contas/detalhes/<path:id>/", pages.account, name="account"),
    path("contas/editar/<path:id>/", pages.account_edit, name="account_edit"),
    path("contas/cartao/<number>/<path:id>/", pages.account_card, name="account_card"),
    path("contas/unir/<path:id>/", pages.account_same, name="account_same"),
    path("contas/separar/<path:id>/", pages.account_apart, name="account_apart"),
    path("contas/encerrar/<path:id>/", pages.account_close, name="account_close"),
    path("contas/excluir/<path:id>/", pages.account_delete, name="account_delete"),
    path("contas/anotar/", entry_pages.transaction_new, name="manual_transaction_new"),
    path("contas/acertar/<path:id>/", entry_pages.account_balance, name="account_balance"),
]
