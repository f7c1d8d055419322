from django.urls import path

from sync.statements import pages

urlpatterns = [
    path("", pages.statements, name="statements"),
    path("<uuid:id>/", pages.draft, name="statement_draft"),
    path("<uuid:id>/descartar/", pages.draft_discard, name="statement_discard"),
    path("<int:id>/desfazer/", pages.undo, name="statement_undo"),
]
