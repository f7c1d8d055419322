"""The django-q2 cluster, with a broker that feeds it heartbeats and takes back what a dead cluster held."""

import logging
import socket
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import Error, connection, connections
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.brokers.orm import ORM
from django_q.cluster import Cluster
from django_q.exceptions import TimeoutException
from django_q.signing import BadSignature, SignedPackage
from django_q.utils import get_func_repr

from caderninho import heartbeat
from caderninho.heartbeat import Part
from caderninho.logs import new_request_id

logger = logging.getLogger(__name__)

_HEARTBEAT_ID = "heartbeat"


def run() -> None:
    broker = SupervisedBroker()
    broker.release_claims()
    connections.close_all()
    cluster = Cluster(broker)
    cluster.start()
    cluster.sentinel.join()


def run_task(function: str | Callable[..., object], /, *args: object, **kwargs: object) -> None:
    """Logs a failure, which django-q would otherwise store in the database with its message."""
    heartbeat.expect(Part.WORKERS, after_task=True)
    with new_request_id():
        try:
            (import_string(function) if isinstance(function, str) else function)(*args, **kwargs)
        except Exception:
            logger.exception("task.failed", extra={"task": get_func_repr(function)})
        except TimeoutException:
            logger.error("task.timed_out", extra={"task": get_func_repr(function)})
            raise TimeoutException from None  # django-q replaces the worker
        finally:
            heartbeat.beat()


class SupervisedBroker(ORM):  # type: ignore[misc]
    """Marks the tasks that it takes with this machine's name, since a lock in the future may also be a delay."""

    _next_beat = 0.0

    @property
    def _claim(self) -> str:
        machine = "local" if connection.vendor == "sqlite" else socket.gethostname()
        return f"{self.list_key}@{machine}"[:100]

    def release_claims(self) -> None:
        self.get_connection().filter(key=self._claim).update(key=self.list_key, lock=timezone.now())

    def dequeue(self) -> list[tuple[int | str, str]]:
        if time.monotonic() >= self._next_beat:
            # Never queued in the database: that would write all day, and another machine could answer for this one.
            self._next_beat = time.monotonic() + settings.HEARTBEAT_SECONDS
            task = {"id": _HEARTBEAT_ID, "name": _HEARTBEAT_ID, "func": heartbeat.beat, "args": (), "kwargs": {}}
            return [(_HEARTBEAT_ID, SignedPackage.dumps(task))]
        queue = self.get_connection()
        due = queue.filter(key__startswith=self.list_key, lock__lt=timezone.now()).order_by("lock").first()
        if due is None:
            time.sleep(settings.Q_CLUSTER["poll"])
        elif queue.filter(id=due.id, lock=due.lock).update(key=self._claim, lock=self.timeout(due)):
            return [(due.id, _supervised(due.payload))]
        return []

    def acknowledge(self, task_id: int | str) -> None:
        heartbeat.expect(Part.MONITOR, after_task=True)
        if task_id != _HEARTBEAT_ID:
            try:
                super().acknowledge(task_id)
            except Error:
                logger.exception("task.unacknowledged")

    def set_stat(self, key: str, value: str, timeout: int) -> None:
        """The sentinel, which also runs the schedules, calls this on each of its rounds."""
        heartbeat.expect(Part.SENTINEL, after_task=True)


def _supervised(payload: str) -> str:
    try:
        task: dict[str, Any] = SignedPackage.loads(payload)
    except BadSignature:
        return payload  # signed with a former key; django-q drops it
    return str(SignedPackage.dumps(task | {"func": run_task, "args": (task["func"], *task["args"])}))
