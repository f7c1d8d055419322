"""Five uploads a minute for each login, counted in the database so that every process sees them."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from household.operations.callers import Caller
from household.operations.refusals import Refusal
from planning.invoices.models import UploadAttempt

UPLOADS = 5
WINDOW = timedelta(minutes=1)


def count_upload(caller: Caller) -> None:
    if caller.user is None:
        return
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).get(pk=caller.user.pk)  # one login's uploads take turns
        now, attempts = timezone.now(), UploadAttempt.objects.filter(user=caller.user)
        attempts.filter(made_at__lte=now - WINDOW).delete()
        if attempts.count() >= UPLOADS:
            message = f"São até {UPLOADS} envios por minuto. Espere um pouco, ou junte os XMLs em um ZIP."
            raise Refusal("RATE_LIMITED", message)
        UploadAttempt.objects.create(user=caller.user, made_at=now)
