from django.urls import path

from planning.goals import pages

urlpatterns = [
    path("metas/", pages.goals, name="goals"),
    path("metas/nova/", pages.goal_new, name="goal_new"),
    path("metas/meta/<slug:id>/", pages.goal, name="goal"),
    path("metas/meta/<slug:id>/editar/", pages.goal_edit, name="goal_edit"),
    path("metas/meta/<slug:id>/concluir/", pages.goal_complete, name="goal_complete"),
    path("metas/meta/<slug:id>/excluir/", pages.goal_delete, name="goal_delete"),
    path("metas/meta/<slug:id>/aportar/", pages.contribution_new, name="contribution_new"),
    path("metas/meta/<slug:id>/soltar/<int:number>/", pages.contribution_detach, name="contribution_detach"),
    path("metas/aporte/<int:number>/excluir/", pages.contribution_delete, name="contribution_delete"),
]
