from django.urls import path

from planning.alerts import pages

urlpatterns = [
    path("avisos/", pages.alerts, name="alerts"),
    path("avisos/lidos/", pages.alerts_read, name="alerts_read"),
    path("avisos/<int:id>/reenviar/", pages.alert_resend, name="alert_resend"),
    path("avisos/ajustes/", pages.settings, name="alert_settings"),
    path("avisos/ajustes/novo/<slug:channel>/", pages.destination_new, name="destination_new"),
    path("avisos/ajustes/<int:id>/testar/", pages.destination_try, name="destination_try"),
    path("avisos/ajustes/<int:id>/excluir/", pages.destination_delete, name="destination_delete"),
]
