from django.shortcuts import redirect
from django.urls import path

from finance import pages

urlpatterns = [
    path("", pages.welcomes_newcomers(lambda request: redirect("accounts"))),  # until there is an overview
]
