"""Clears what has expired, every hour."""

from datetime import timedelta

from django.apps import apps as installed_apps
from django.apps.registry import Apps
from django.utils import timezone
from oauth2_provider import models as toolkit

from mcp_bridge.call_log import RETENTION
from mcp_bridge.models import Call, RefreshReply

ABANDONED_AFTER = timedelta(days=1)


def schedule(apps: Apps = installed_apps, **_: object) -> None:
    task = {"func": f"{__name__}.{clear_expired.__name__}", "schedule_type": "H"}
    apps.get_model("django_q.Schedule").objects.update_or_create(name="clear expired access", defaults=task)


def clear_expired() -> None:
    now = timezone.now()
    toolkit.clear_expired()
    # A client that was ever authorised stays registered: it remembers its id, and comes back with it.
    toolkit.Application.objects.filter(consents=None, created__lt=now - ABANDONED_AFTER).delete()
    RefreshReply.objects.filter(expires_at__lt=now).delete()
    Call.objects.filter(at__lt=now - RETENTION).delete()
