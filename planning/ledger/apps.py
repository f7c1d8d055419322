from django.apps import AppConfig


class LedgerConfig(AppConfig):
    name = "planning.ledger"
    label = "ledger"
    verbose_name = "Contas divididas"
