from tests.caderninho.conftest import postgresql as postgresql
