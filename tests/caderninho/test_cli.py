import shutil
import socket

import pytest

from tests.running import PASSWORD


def test_commands_that_start_together_install_once_and_privately(installation, postgresql):
    shutil.rmtree(installation.data)
    code = (
        "from django.contrib.auth.models import User; from household.models import Person;"
        f"print(User.objects.get().check_password({PASSWORD!r}), Person.objects.get().id)"
    )
    commands = [installation.start("shell", "-v0", "-c", code) for _ in range(2)]
    assert [command.wait(120) for command in commands] == [0, 0]
    assert (installation.stdout.read_text(), installation.stderr.read_text()) == ("True self\n" * 2, "")
    assert [path for path in (installation.data, *installation.data.iterdir()) if path.stat().st_mode & 0o077] == []


def test_a_first_start_that_was_killed_after_its_migrations_is_finished_by_the_next(installation):
    installation.python(
        "from django.db import connection; cursor = connection.cursor();"
        "cursor.execute(\"DELETE FROM django_migrations WHERE app = 'installation'\");"
        "from household.models import Revision; Revision.objects.all().delete()"
    )
    assert installation.python("from household.models import Revision; print(Revision.objects.count())") == "1"


def test_help_lists_our_commands_and_installs_nothing(installation):
    shutil.rmtree(installation.data)
    listing = installation.run("--help").stdout
    assert "  serve " in listing
    assert "  changepassword " in listing
    assert "makemigrations" not in listing
    assert "--port" in installation.run("serve", "--help").stdout
    assert not installation.data.exists()


def refusal(installation, *arguments):
    done = installation.run(*arguments, check=False)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    return done.stderr


def test_a_bad_variable_stops_the_start_with_one_line(installation):
    installation.environment["ADMIN_PASSWORD"] = "curta"
    assert refusal(installation, "serve") == "ADMIN_PASSWORD: valor inválido. Use de 16 a 256 caracteres.\n"


def test_an_unreachable_database_is_one_line_without_its_password(installation):
    installation.environment["DATABASE_URL"] = f"postgres://ana:segredo@127.0.0.1:{installation.port}/contas"
    message = refusal(installation, "serve")
    assert message.startswith("DATABASE_URL: ")
    assert "segredo" not in message


def test_a_taken_port_is_one_line(installation):
    with socket.create_server(("127.0.0.1", installation.port)):
        message = refusal(installation, "serve", "--port", str(installation.port))
    assert message.startswith(f"A porta {installation.port} já está em uso.")


def test_an_unknown_command_points_to_the_help(installation):
    assert "caderninho help" in refusal(installation, "servir")


def test_another_client_id_than_the_default_profiles_stops_the_start(installation):
    installation.python("from household.models import PluggyProfile; PluggyProfile.objects.update(client_id='first')")
    installation.environment |= {"PLUGGY_CLIENT_ID": "second", "PLUGGY_CLIENT_SECRET": "secret"}
    assert refusal(installation, "serve").startswith("PLUGGY_CLIENT_ID ")


@pytest.mark.parametrize("option", [("--host", "localhost:8080"), ("--port", "0")])
def test_a_bad_address_names_its_option(installation, option):
    assert f"argument {option[0]}: use " in installation.run("serve", *option, check=False).stderr
