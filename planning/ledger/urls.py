from django.urls import include, path

from planning.ledger.pages import entering, organising, reading

_of_group = [
    path("", reading.group, name="ledger_group"),
    path("extrato/<str:participant>/", reading.statement, name="ledger_statement"),
    path("cobrar/<str:participant>/", reading.collect, name="ledger_collect"),
    path("lancamentos/<int:id>/", reading.entry, name="ledger_entry"),
    path("lancamentos/<int:id>/estornar/", entering.reverse_entry, name="ledger_reverse"),
    path("lancamentos/<int:id>/ligar/", entering.tie, name="ledger_tie"),
    path("despesa/", entering.expense, name="ledger_expense"),
    path("do-banco/", entering.pick_transaction, name="ledger_pick"),
    path("acerto/", entering.settlement, name="ledger_settlement"),
    path("ajuste/", entering.adjustment, name="ledger_adjustment"),
    path("inscricoes/", entering.enrolment, name="ledger_enrolment"),
    path("rodada/", entering.post_round, name="ledger_round"),
    path("dispensar/", entering.dismiss, name="ledger_dismiss"),
    path("editar/", organising.edit_group, name="ledger_edit"),
    path("participantes/<int:id>/", organising.edit_participant, name="ledger_participant"),
    path("pix/<str:participant>/", organising.edit_pix_key, name="ledger_pix_key"),
    path("encerrar/", organising.close_season, name="ledger_close"),
    path("acesso/", organising.grant, name="ledger_grant"),
]

urlpatterns = [
    path("rateios/", reading.groups, name="ledger"),
    path("rateios/novo/", organising.new_group, name="ledger_new"),
    path("rateios/ratear/<path:id>/", entering.choose_group, name="ledger_from_bank"),
    path("rateios/<int:group>/", include(_of_group)),
]
