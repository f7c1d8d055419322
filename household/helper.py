"""A second process for a command's long work, as the cluster has a second worker."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import current_process, get_context, parent_process

from django.db import connection


@contextmanager
def helped_by(work: Callable[[], None] | None) -> Iterator[None]:
    """The work must be resumable: if the helper fails, or cannot be forked here, the command does what is left."""
    if work is None or connection.in_atomic_block or current_process().daemon:
        yield
        return
    connection.close()  # a child must not share it
    helper = get_context("fork").Process(target=_help, args=(work,), daemon=True)
    helper.start()
    yield
    helper.join()


def _help(work: Callable[[], None]) -> None:
    threading.Thread(target=_end_with_the_command, daemon=True).start()
    with suppress(Exception, KeyboardInterrupt):  # the command meets the same failure, and reports it
        work()


def _end_with_the_command() -> None:
    if command := parent_process():
        command.join()
        os._exit(1)
