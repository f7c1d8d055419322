"""What a person can say about a source account."""

from finance.models import Account
from household.operations.callers import Scope
from household.operations.changes import Write, find
from household.operations.registry import writes
from household.operations.schemas import Done, Id, Input


class Closing(Input):
    id: Id
    closed: bool = True


# Not for tokens: it silences the warning that data is missing.
@writes(Scope.MANAGE)
def close_account(write: Write, data: Closing) -> Done:
    """Marks an account closed, so that its absence no longer makes its connection partial. Its rows stay."""
    write.update(find(Account, data.id), closed=data.closed)
    return Done()
