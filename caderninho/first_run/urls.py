from django.urls import path

from caderninho.first_run import password

urlpatterns = [
    path("comecar/senha/", password.setup, name="setup"),
]
