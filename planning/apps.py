from django.apps import AppConfig
from django.db.models.signals import post_migrate


class PlanningConfig(AppConfig):
    name = "planning"
    verbose_name = "Planejamento"

    def ready(self) -> None:
        from household.operations.registry import SETTLERS
        from planning import initial_data
        from planning.entries.settle import settle

        post_migrate.connect(initial_data.install, sender=self)
        SETTLERS.append(settle)
