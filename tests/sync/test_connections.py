import pytest
from django.core import serializers
from django.core.management import CommandError, call_command

from finance.models import Account, Connection, Transaction
from household.models import AuditEntry, PluggyProfile, Receipt
from household.operations.refusals import Refusal
from household.people import delete_person, save_person
from sync.admission import force_sync
from sync.connections import add_connections, open_pluggy_connect, update_connection
from sync.foreground import import_now
from sync.models import Run
from sync.pluggy.credentials import check_environment, credentials_of
from sync.profiles import save_profile


@pytest.fixture
def partner(pluggy, caller):
    """Otávio's own Pluggy application."""
    pluggy.secrets["app-dele"] = "segredo-dele"
    person = save_person(caller, {"name": "Otávio"}).id
    draft = {"person_id": person, "client_id": "app-dele", "client_secret": " segredo-dele\n"}
    return save_profile(caller, draft, key="primeira").id


def test_a_secret_is_nowhere_in_the_database_in_the_clear(partner, caller):
    assert open_pluggy_connect(caller, {"profile_id": partner}, key="k").connect_token.get_secret_value()
    dump = serializers.serialize(
        "json", [*PluggyProfile.objects.all(), *AuditEntry.objects.all(), *Receipt.objects.all()]
    )
    assert "segredo-dele" not in dump
    assert "ficha-do-widget" not in dump
    assert dump.count("gAAAA") == 1
    assert credentials_of(PluggyProfile.objects.get(id=partner)).client_secret == "segredo-dele"


def test_a_secret_rotates_only_to_one_that_works(pluggy, partner, caller):
    with pytest.raises(Refusal, match="CREDENTIALS_REFUSED"):
        save_profile(caller, {"id": partner, "client_secret": "novo"})
    pluggy.secrets["app-dele"] = "novo"
    save_profile(caller, {"id": partner, "client_secret": "novo"})
    assert credentials_of(PluggyProfile.objects.get(id=partner)).client_secret == "novo"


def test_a_client_id_is_fixed_and_belongs_to_one_profile(pluggy, partner, caller, settings):
    with pytest.raises(Refusal, match="CLIENT_ID_FIXED"):
        save_profile(caller, {"id": partner, "client_id": "outro", "client_secret": "x"})
    with pytest.raises(Refusal, match="CLIENT_ID_TAKEN"):
        save_profile(caller, {"client_id": "app-dele", "client_secret": "segredo-dele"})
    pluggy.item()
    pluggy.register()
    check_environment()
    settings.PLUGGY_CLIENT_ID = "outro"
    with pytest.raises(Refusal, match="CLIENT_ID_FIXED"):
        check_environment()


def test_another_profiles_ids_are_namespaced(pluggy, partner, caller):
    card = pluggy.item().card()
    bill = card.bill("10/06", "5.00")
    row = card.part("01/06", "5.00", "SOFA", 1, 2, bill=bill)
    pluggy.register()
    add_connections(caller, {"item_ids": [card.item.id], "profile_id": partner})
    import_now()
    assert {account.id: account.person_id for account in Account.objects.all()} == {
        card.id: "self",
        f"pluggy:otavio:{card.id}": "otavio",
    }
    theirs = Transaction.objects.get(id=f"pluggy:otavio:{row['id']}")
    assert theirs.identification["card"]["bill_id"] == theirs.account.bills.get().id


def test_an_unknown_item_adds_none_and_is_named(pluggy):
    with pytest.raises(CommandError, match=r"nenhum: .*ITEM_NOT_FOUND"):
        call_command("connection", "add", pluggy.item().id, "nenhum")
    assert not Connection.objects.exists()


def test_reassigning_moves_the_accounts_but_not_the_run(pluggy, partner, caller):
    item = pluggy.item()
    item.bank()
    pluggy.register()
    force_sync(caller)
    update_connection(caller, {"id": item.id, "person_id": "otavio"})
    import_now()
    assert (Account.objects.get().person_id, Run.objects.get().person_id) == ("otavio", "self")
    with pytest.raises(Refusal, match="RESOURCE_IN_USE"):
        delete_person(caller, {"id": "otavio"})


def test_a_renewal_under_a_new_item_takes_over(pluggy, partner, caller):
    old, new = pluggy.item(), pluggy.item()
    add_connections(caller, {"item_ids": [old.id], "person_id": "otavio"})
    update_connection(caller, {"id": old.id, "name": "Banco da esquina"})
    add_connections(caller, {"item_ids": [new.id], "replaces": old.id})
    assert list(Connection.objects.values_list("name", "ownership__person", "disconnected")) == [
        ("Banco da esquina", "otavio", True),
        ("Banco da esquina", "otavio", False),
    ]
