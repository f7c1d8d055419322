from django.urls import path

from planning.cards import pages, plan_pages

# An id may hold a slash, so it comes last.
urlpatterns = [
    path("cartoes/", pages.cards, name="cards"),
    path("cartoes/parcelas/", plan_pages.installments, name="installments"),
    path("cartoes/parcelas/nova/", plan_pages.plan_new, name="plan_new"),
    path("cartoes/parcelas/editar/<path:id>/", plan_pages.plan_edit, name="plan_edit"),
    path("cartoes/parcelas/situacao/<path:id>/", plan_pages.plan_state, name="plan_state"),
    path("cartoes/parcelas/excluir/<path:id>/", plan_pages.plan_delete, name="plan_delete"),
    path("cartoes/parcelas/<path:id>/", plan_pages.plan, name="plan"),
    path("cartoes/faturas/marcar/<path:id>/", pages.bill_mark, name="bill_mark"),
    path("cartoes/faturas/mover/<path:id>/", pages.bill_move, name="bill_move"),
    path("cartoes/faturas/<path:id>/", pages.bill, name="bill"),
    path("cartoes/ajustes/<path:id>/", pages.card_terms, name="card_terms"),
    path("cartoes/<path:id>/", pages.card, name="card"),
]
