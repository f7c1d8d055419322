from django.urls import path

from planning.spaces import pages

urlpatterns = [
    path("espacos/", pages.spaces, name="spaces"),
    path("espacos/novo/", pages.space_new, name="space_new"),
    path("espacos/editar/<id>/", pages.space_edit, name="space_edit"),
    path("espacos/excluir/<id>/", pages.space_delete, name="space_delete"),
]
