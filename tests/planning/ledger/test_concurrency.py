"""Fifty posts at once, from five processes of ten threads, on whichever database the tests use."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, connections

from planning.ledger.models import LedgerEntry
from tests.planning.ledger.groups import Group, draft

PROCESSES, THREADS = 5, 10


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(("type", "key"), [("enrolment", None), ("settlement", "uma-chave")])
def test_simultaneous_posts_leave_one_entry(transactional_db, caller, type, key):
    group, context = Group(), multiprocessing.get_context("fork")
    start, answers = context.Barrier(PROCESSES * THREADS), context.Queue()

    def post(_):
        try:
            start.wait(60)
            return group.post(draft(type, amount=10_00), caller=caller, key=key)[0].id
        except Exception as error:
            return repr(error)
        finally:
            connection.close()

    def work():
        with ThreadPoolExecutor(THREADS) as pool:
            answers.put(list(pool.map(post, range(THREADS))))

    connections.close_all()  # a child must not inherit an open one
    processes = [context.Process(target=work) for _ in range(PROCESSES)]
    for process in processes:
        process.start()
    ids = [key for _ in processes for key in answers.get(timeout=120)]
    for process in processes:
        process.join()
    assert ids == [LedgerEntry.objects.get().pk] * 50
