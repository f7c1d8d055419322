from django.urls import path

from caderninho.first_run import pages, password
from sync.pages.connect import connect
from sync.pages.imports import import_now

urlpatterns = [
    path("comecar/", pages.resume, name="first_run"),
    path("comecar/senha/", password.setup, name="setup"),
    path("comecar/pluggy/", pages.pluggy, name="first_run_pluggy"),
    path("comecar/bancos/", pages.banks, name="first_run_banks"),
    # The import waits for the last step, so that its history names the right people.
    path("comecar/bancos/novo/", connect, {"back": "first_run_banks", "imports": False}, name="first_run_connect"),
    path("comecar/pessoas/", pages.people, name="first_run_people"),
    path("comecar/importar/", pages.first_import, name="first_run_import"),
    path("comecar/importar/iniciar/", import_now, {"back": "first_run_import"}, name="first_run_start"),
]
