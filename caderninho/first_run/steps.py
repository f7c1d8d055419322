"""The steps of the first run. Nothing records progress: a step is done when the data says so."""

from typing import NamedTuple

from finance.models import Connection
from household.models import SELF, Person, PluggyProfile
from sync.models import Run


class Step(NamedTuple):
    url_name: str
    label: str
    done: bool
    current: bool


def steps_at(current: str = "") -> list[Step]:
    imported = Run.objects.exists()
    introduced = Person.objects.exclude(id=SELF, revision=0).exists()
    steps = [
        ("setup", "Senha", current != "setup"),
        ("first_run_pluggy", "Pluggy", any(profile.configured for profile in PluggyProfile.objects.all())),
        ("first_run_banks", "Bancos", Connection.objects.exists()),
        ("first_run_people", "Pessoas", introduced),
        ("first_run_import", "Importar", imported),
    ]
    return [Step(name, label, done, name == current) for name, label, done in steps]


def next_step() -> str:
    steps = steps_at()
    return next((step for step in steps if not step.done), steps[-1]).url_name
