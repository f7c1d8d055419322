from django.urls import path

from planning.entries.pages import listing

urlpatterns = [
    path("lancamentos/", listing.transactions, name="transactions"),
    path("lancamentos/detalhes/<path:id>/", listing.transaction, name="transaction"),
]
