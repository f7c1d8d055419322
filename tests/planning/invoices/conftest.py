import pytest

from household.operations.callers import OPERATOR
from planning.invoices.companies import save_company


@pytest.fixture(autouse=True)
def _own_uploads_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


@pytest.fixture
def stock(db):
    return save_company(OPERATOR, {"name": "Casa", "stock_name": "Despensa"}).stock_id
