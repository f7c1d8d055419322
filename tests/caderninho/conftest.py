import os
import secrets
from urllib.parse import urlsplit

import psycopg
import pytest


@pytest.fixture
def postgresql(installation):
    """Moves the installation to an empty PostgreSQL database, when the suite runs on one.

    Gives a function that runs SQL on the server, with `{}` for that database's name; or None on SQLite.
    """
    server = os.environ.get("TEST_DATABASE_URL")
    if not server:
        yield None
        return
    name = f"installation_{secrets.token_hex(4)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        installation.environment["DATABASE_URL"] = urlsplit(server)._replace(path=f"/{name}").geturl()
        yield lambda sql: connection.execute(sql.format(name))
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
