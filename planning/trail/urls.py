from django.urls import path

from planning.trail import pages

urlpatterns = [
    path("atividade/", pages.audit, name="audit"),
    path("atividade/<int:id>/", pages.entry, name="audit_entry"),
    path("atividade/<int:id>/desfazer/", pages.undo_entry, name="undo"),
    path("atividade/acessos/<slug:id>/desfazer/", pages.undo_grant, name="grant_undo"),
]
