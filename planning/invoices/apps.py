from django.apps import AppConfig


class InvoicesConfig(AppConfig):
    name = "planning.invoices"
    label = "invoices"
    verbose_name = "Notas fiscais e estoque"

    def ready(self) -> None:
        from planning.categories.references import CATEGORY_FOLLOWERS
        from planning.invoices.item_categories import follow_category

        CATEGORY_FOLLOWERS.append(follow_category)
