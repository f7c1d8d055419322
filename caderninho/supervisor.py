"""Runs the web server and the task cluster, restarts either when it dies, and drains both on SIGTERM."""

import gc
import logging
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack

from django.conf import settings
from django.db import connections

from caderninho import address, cluster, health, heartbeat
from caderninho.process_group import STOP_SIGNALS, ProcessGroup
from caderninho.web_server import WebServer
from sync import schedule

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.05
RESTART_SECONDS = 2  # between two starts of a group, so that one which cannot start does not spin
NOTICE_SECONDS = 0.5  # /health says "draining" for at least this long


def serve(host: str, port: int, on_ready: Callable[[], object] = lambda: None) -> None:
    """Serves until SIGTERM or Ctrl+C, and exits 1 if work had to be cut. Calls `on_ready` once the port is open."""
    with address.listen(host, port) as listener:
        schedule.start()
        drained = Supervisor(listener).run(on_ready)
    if not drained:
        sys.exit(1)


class Supervisor:
    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        self._server = WebServer(listener)
        self._web = ProcessGroup("web", self._server.run)
        self._cluster = ProcessGroup("cluster", self._run_cluster)
        self._stop_requests: list[int] = []

    def run(self, on_ready: Callable[[], object]) -> bool:
        for number in STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup ignores it
                signal.signal(number, lambda received, _: self._stop_requests.append(received))
        heartbeat.reset()
        gc.freeze()  # the collector would copy the shared pages into every child
        with ExitStack() as stack:
            for group in (self._web, self._cluster):
                group.start()
                stack.callback(group.kill)
            on_ready()
            sys.stdout.flush()
            connections.close_all()
            while not self._stop_requests:
                self._revive()
                time.sleep(TICK_SECONDS)
            return self._drain()

    def _run_cluster(self) -> None:
        self._listener.close()
        cluster.run()

    def _revive(self) -> None:
        for group in (self._web, self._cluster):
            if group.exit_code is not None and group.age > RESTART_SECONDS:
                logger.error("process.died", extra={"group": group.name, "exit_code": group.exit_code})
                self._restart(group)
        if (part := heartbeat.silent_part()) is not None:
            logger.error("cluster.wedged", extra={"part": part.name.lower()})
            self._restart(self._cluster)

    def _restart(self, group: ProcessGroup) -> None:
        group.kill()
        if group is self._cluster:
            heartbeat.reset()
        group.start()

    def _drain(self) -> bool:
        health.start_draining()
        logger.info("server.draining")
        started = time.monotonic()

        def wait(done: Callable[[], bool], seconds: float) -> bool:
            while not done():
                if time.monotonic() - started > seconds or self._stop_requests.count(signal.SIGINT) > 1:
                    return False
                time.sleep(TICK_SECONDS)
            return True

        self._cluster.terminate()
        # Gunicorn stops accepting as soon as it is told, so it is told last: until then /health can answer.
        wait(lambda: time.monotonic() - started > NOTICE_SECONDS and self._is_quiet(), settings.DRAIN_SECONDS / 2)
        self._listener.close()
        self._web.terminate()
        drained = wait(lambda: None not in (self._web.exit_code, self._cluster.exit_code), settings.DRAIN_SECONDS)
        if drained:
            logger.info("server.stopped")
        else:
            logger.error("server.drain_overran")
        return drained

    def _is_quiet(self) -> bool:
        return self._cluster.exit_code is not None and self._server.is_idle
