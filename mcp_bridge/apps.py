from django.apps import AppConfig
from django.db.models.signals import post_migrate


class McpBridgeConfig(AppConfig):
    name = "mcp_bridge"
    verbose_name = "Assistentes"

    def ready(self) -> None:
        from mcp_bridge import housekeeping

        post_migrate.connect(housekeeping.schedule, sender=self)
