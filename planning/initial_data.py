"""The rows that every installation has from the start."""

from django.apps import apps as installed_apps
from django.apps.registry import Apps

from planning.categories.starter import create_unaudited, furnish
from planning.spaces.models import PERSONAL


def install(apps: Apps = installed_apps, **_: object) -> None:
    apps.get_model("planning.ViewState").objects.get_or_create(id=1)
    if apps.get_model("planning.Space").objects.get_or_create(id=PERSONAL, defaults={"name": "Pessoal"})[1]:
        furnish(PERSONAL, create_unaudited, apps)
