from django.apps import AppConfig


class InvoicesConfig(AppConfig):
    name = "planning.invoices"
    label = "invoices"
    verbose_name = "Notas fiscais e estoque"
