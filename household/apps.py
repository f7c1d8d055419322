from django.apps import AppConfig
from django.db.models.signals import post_migrate


class HouseholdConfig(AppConfig):
    name = "household"
    verbose_name = "Casa"

    def ready(self) -> None:
        from household import initial_data

        post_migrate.connect(initial_data.install, sender=self)
