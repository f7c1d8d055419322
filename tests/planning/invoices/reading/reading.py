import pytest

from planning.invoices.reading.checks import check
from planning.invoices.reading.files import read_file
from planning.invoices.reading.limits import Unreadable


def documents(file):
    return [found.document for found in read_file(file if isinstance(file, bytes) else bytes(file.output()))]


def read(file):
    [document] = documents(file)
    return document


def codes(invoice):
    return [problem.code for problem in check(invoice).problems]


def refusal(file):
    with pytest.raises(Unreadable) as refused:
        documents(file)
    return refused.value.message
