"""Brings the household view up to date, a page of work to a transaction, so that it can stop and resume anywhere."""

import time
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import TypeVar

from django.db.models import Count
from django.utils import timezone

from finance.bulk import delete
from finance.models import DirtyMark, Transaction
from finance.publication import rebuild_source_totals
from household.models import LoginAttempt
from household.operations.callers import Door
from household.operations.models import AuditEntry
from household.operations.transactions import write_lock
from household.queue import enqueue
from planning.entries import marks
from planning.entries.derivation import derive_rows
from planning.entries.models import Candidate, Entry, EntryRollup, StaleMark, StoredLink, ViewState
from planning.entries.rematch import rematch_amounts, rematch_groups
from planning.entries.survey import survey

Key = TypeVar("Key")

PAGE_ROWS = 12_000
PAGE_MARKS = 8000
# A refund looks through 90 days of purchases, so a month of refunds weighs as much as many rows.
REFUND_MONTH_ROWS = 500
TURN_SECONDS = 3
# Large pages are quicker in all, but whoever writes next has to wait for one. So they shrink while people are writing,
# and on a machine where the last one took too long.
PAGE_SECONDS = 2
FIRST_PAGE_ROWS = 4000
SHORT_PAGE_ROWS = 1500
STILL_WRITING = timedelta(seconds=5)


def catch_up(seconds: float = float("inf")) -> None:
    """Works for about that long, and leaves the rest to the cluster."""
    deadline = time.monotonic() + seconds
    rows, started = FIRST_PAGE_ROWS, time.monotonic()
    while take_page(rows):
        if (now := time.monotonic()) > deadline:
            catch_up_later()
            return
        rows, started = max(SHORT_PAGE_ROWS, int(rows * PAGE_SECONDS / max(now - started, 0.001))), now
        rows = min(rows, PAGE_ROWS)


def catch_up_later() -> None:
    enqueue(f"{__name__}.{take_turn.__name__}")


def take_turn() -> None:
    """If it fails the marks stay, and the import watch comes back for them."""
    catch_up(TURN_SECONDS)


def take_page(rows: int = FIRST_PAGE_ROWS) -> bool:
    """Whether there is more."""
    with write_lock() as revision:
        household = survey()
        rows = min(rows, PAGE_ROWS, SHORT_PAGE_ROWS if _people_are_writing() else rows)
        if magnitudes := list(DirtyMark.objects.order_by("pk").values_list("pk", flat=True)[: min(rows, PAGE_MARKS)]):
            sizes = (
                Transaction.objects.filter(magnitude__in=magnitudes).values_list("magnitude").annotate(rows=Count("*"))
            )
            page = _a_page_of(magnitudes, dict(sizes), rows)
            delete(DirtyMark, page)
            rematch_amounts(household, set(page), revision)
        elif keys := list(StaleMark.objects.order_by("pk").values_list("pk", flat=True)[:rows]):
            if groups := [key for key in keys if not key.startswith(marks.ROW)]:
                members = dict(
                    Candidate.objects.filter(group__in=groups).values_list("group").annotate(rows=Count("*"))
                )
                weights = {key: n + REFUND_MONTH_ROWS * key.startswith(marks.REFUNDS) for key, n in members.items()}
                delete(StaleMark, groups := _a_page_of(groups, weights, rows))
                rematch_groups(household, groups, revision)
            else:
                delete(StaleMark, keys)
                derive_rows(household, [key.removeprefix(marks.ROW) for key in keys], revision)
        return marks.is_behind()


def rebuild() -> None:
    """Throws away everything derived, and derives it again from the source rows and the decisions."""
    with write_lock():
        for model in (Entry, *EntryRollup.__subclasses__(), StoredLink, Candidate, StaleMark):
            model.objects.all().delete()
        ViewState.objects.update(household="{}", card_verdicts={}, journal=[])
        rebuild_source_totals()
        survey()
    catch_up()


def _people_are_writing() -> bool:
    since = timezone.now() - STILL_WRITING
    last = AuditEntry.objects.order_by("-id").values_list("at", "door").first()
    if last and last[0] > since and last[1] != Door.COMMAND:
        return True
    return LoginAttempt.objects.filter(made_at__gt=since).exists()


def _a_page_of(keys: Iterable[Key], sizes: Mapping[Key, int], rows: int) -> list[Key]:
    page, total = [], 0
    for key in keys:
        page.append(key)
        if (total := total + sizes.get(key, 0)) >= rows:
            break
    return page
