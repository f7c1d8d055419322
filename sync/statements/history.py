"""The statement files that were imported."""

from datetime import date, datetime

from household.operations.callers import Caller
from household.operations.cursors import Paged, Pager
from household.operations.registry import reads
from household.operations.schemas import Output
from sync.statements.models import Stage, StatementImport


class ListedStatement(Output):
    account_id: str | None
    account_name: str
    layout: str
    first_day: date | None
    last_day: date | None
    rows: int
    added: int


class ListedImport(Output):
    id: int
    file: str
    stage: Stage
    failed: bool
    created_at: datetime
    added: int
    statements: list[ListedStatement]


class StatementImports(Output):
    imports: list[ListedImport]
    next_cursor: str | None


@reads(rest="GET statements")
def list_statement_imports(caller: Caller, query: Paged) -> StatementImports:
    """Imported statement files, newest first."""
    pager, files = Pager.of(query), StatementImport.objects.order_by("-id").prefetch_related("statements")
    if position := pager.position():
        files = files.filter(id__lt=int(position[0]))
    page, next_cursor = pager.cut(files, lambda file: [file.id])
    return StatementImports(imports=list(map(_listed, page)), next_cursor=next_cursor)


def _listed(file: StatementImport) -> ListedImport:
    statements = list(map(ListedStatement.model_validate, file.statements.all()))
    return ListedImport(
        id=file.id,
        file=file.file_name,
        stage=Stage(file.stage),
        failed=file.failed,
        created_at=file.created_at,
        added=sum(statement.added for statement in statements),
        statements=statements,
    )
