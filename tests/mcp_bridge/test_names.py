import pytest

from finance.days import today
from household.operations.callers import OPERATOR
from household.people import save_person
from planning.spaces.spaces import save_space
from sync.connections import update_connection
from tests.mcp_bridge.conftest import personal_token


@pytest.fixture
def names(administrator):
    return save_person(OPERATOR, {"name": "João Pedro"}).id, save_space(OPERATOR, {"name": "Obra da Praia"}).id


def said(holder, tool, **arguments):
    return holder.call(tool, **arguments)["structuredContent"]


def test_the_first_call_tells_the_day_and_every_name(names, writer):
    key = said(writer, "save_account", name="Gaveta", person_id="joao pedro", space_id="OBRA DA PRAIA")["id"]
    found = said(writer, "get_household")
    assert (found["today"], found["categories"]["mercado"]) == (str(today()), "Mercado")
    assert (found["people"][names[0]], found["spaces"][names[1]]) == ("João Pedro", "Obra da Praia")
    (account,) = found["accounts"]
    assert (account["id"], account["person_id"], account["space_id"], account["manual"]) == (key, *names, True)


def test_people_and_spaces_are_named_at_any_depth_and_at_either_door(names, writer):
    writer.call("save_account", name="Gaveta")
    writer.call("save_account", name="Cofre")
    (key,) = said(writer, "add_transactions", transactions=[{"account_id": "Gaveta", "amount_minor": "-300"}])["ids"]
    parts = [{"amount_minor": "100"}, {"amount_minor": "200", "person_id": "João Pedro", "space_id": "Obra da Praia"}]
    assert not writer.call("split_transaction", id=key, parts=parts)["isError"]
    assert said(writer, "get_overview", person_id="João Pedro")["totals"][0]["spending_minor"] == "200"
    assert writer.get("/api/v1/overview", {"space_id": "obra da praia"}).json()["totals"][0]["spending_minor"] == "200"
    assert [row["name"] for row in said(writer, "get_accounts", account_ids=["cofre"])["accounts"]] == ["Cofre"]


def test_an_account_is_named_with_or_without_its_bank(pluggy, reader):
    (item := pluggy.item()).card(name="Platinum").row("10/05", "30.00", "Loja")
    pluggy.sync()
    update_connection(OPERATOR, {"id": item.id, "name": "Banco Azul"})
    (account,) = said(reader, "get_household")["accounts"]
    assert account["name"] == "Banco Azul · Platinum"
    assert len(said(reader, "caderninho_status", account_ids=["platinum"])["connections"]) == 1
    for tool in ("get_transactions", "caderninho_transactions"):
        for name in (account["name"], "platinum"):
            assert len(said(reader, tool, account_ids=[name])["transactions"]) == 1


def test_a_refusal_says_what_would_work(names, writer):
    refused = said(writer, "edit_transactions", ids=["a"], set={"person_id": "João"})
    assert (refused["issues"][0]["path"], refused["error"]) == ("set.person_id", "NOT_FOUND")
    assert "Você quis dizer: João Pedro?" in refused["message"]
    assert "Campos aceitos: from, to, month," in said(writer, "get_overview", since="2026-01-01")["message"]


def test_a_collaborator_is_suggested_no_name(names, collaborator):
    refused = said(personal_token(username=collaborator.username), "get_overview", person_id="João")
    assert (refused["error"], "Pedro" in refused["message"]) == ("FORBIDDEN", False)
