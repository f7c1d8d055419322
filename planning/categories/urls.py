from django.urls import path

from planning.categories import pages

urlpatterns = [
    path("categorias/", pages.categories, name="categories"),
    path("categorias/etiquetas/nova/", pages.tag_new, name="tag_new"),
    path("categorias/etiquetas/editar/<id>/", pages.tag_edit, name="tag_edit"),
    path("categorias/etiquetas/excluir/<id>/", pages.tag_delete, name="tag_delete"),
    path("categorias/grupos/novo/<space_id>/", pages.group_new, name="category_group_new"),
    path("categorias/grupos/editar/<space_id>/<id>/", pages.group_edit, name="category_group_edit"),
    path("categorias/grupos/excluir/<space_id>/<id>/", pages.group_delete, name="category_group_delete"),
    path("categorias/nova/<space_id>/", pages.category_new, name="category_new"),
    path("categorias/editar/<space_id>/<id>/", pages.category_edit, name="category_edit"),
    path("categorias/excluir/<space_id>/<id>/", pages.category_delete, name="category_delete"),
]
