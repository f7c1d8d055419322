from importlib import import_module

from django.apps import apps
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from household.operations.callers import Caller, Door
from mcp_bridge.grants import revoke_grant
from mcp_bridge.models import Grant

# A token or a client edited by hand would be access that nobody consented to.
import_module("oauth2_provider.admin")
admin.site.unregister(list(filter(admin.site.is_registered, apps.get_app_config("oauth2_provider").get_models())))


@admin.register(Grant)
class GrantAdmin(admin.ModelAdmin[Grant]):
    list_display = fields = (
        "name",
        "user",
        "is_active",
        "writes",
        "personal",
        "destination",
        "created_at",
        "revoked_at",
    )
    list_filter = ("personal", "writes")
    search_fields = ("name",)
    actions = ("revoke",)

    @admin.display(boolean=True, description="ativa")
    def is_active(self, grant: Grant) -> bool:
        return grant.active

    @admin.action(description="Revogar as autorizações selecionadas")
    def revoke(self, request: HttpRequest, grants: QuerySet[Grant]) -> None:
        for grant in grants:
            revoke_grant(Caller.of(request, Door.ADMIN), {"id": grant.id})
        self.message_user(request, "Acesso revogado.")

    def has_add_permission(self, request: HttpRequest, obj: Grant | None = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission
