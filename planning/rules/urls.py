from django.urls import path

from planning.rules import pages

urlpatterns = [
    path("regras/", pages.rules, name="rules"),
    path("regras/nova/", pages.rule_new, name="rule_new"),
    path("regras/exportar/", pages.rules_export, name="rules_export"),
    path("regras/importar/", pages.rules_import, name="rules_import"),
    path("regras/<int:id>/", pages.rule_edit, name="rule_edit"),
    path("regras/<int:id>/ligar/", pages.rule_switch, name="rule_switch"),
    path("regras/<int:id>/excluir/", pages.rule_delete, name="rule_delete"),
]
