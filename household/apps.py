from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.module_loading import autodiscover_modules


class HouseholdConfig(AppConfig):
    name = "household"
    verbose_name = "Casa"

    def ready(self) -> None:
        from household import initial_data

        post_migrate.connect(initial_data.install, sender=self)
        # Each app's `catalogue` module imports the modules that define its operations.
        autodiscover_modules("catalogue")
