"""Hands work to the django-q2 cluster. A task is a row, so enqueueing commits or rolls back with its caller."""

from datetime import timedelta
from typing import Any

from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.models import OrmQ
from django_q.tasks import async_task


def enqueue(function: str, *ids: str | int, delay: float = 0) -> None:
    """Tasks are stored in the clear, so they carry ids and nothing else."""
    async_task(function, *ids, broker=_DelayingBroker(delay))


class _DelayingBroker(ORM):  # type: ignore[misc]
    """The cluster passes over a task until its lock expires. django-q2's own schedules only tick every 30 s."""

    def __init__(self, delay: float) -> None:
        super().__init__()
        self._delay = timedelta(seconds=delay)

    @staticmethod
    def get_connection(list_key: str | None = None) -> Any:
        return OrmQ.objects

    def enqueue(self, task: str) -> Any:
        return OrmQ.objects.create(key=self.list_key, payload=task, lock=timezone.now() + self._delay).pk
