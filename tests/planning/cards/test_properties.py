from collections import Counter
from datetime import timedelta
from random import Random

import pytest

from finance.days import add_months
from household.operations.callers import OPERATOR
from planning.cards.listing import get_cards
from planning.cards.terms import save_card
from tests.banks import TODAY
from tests.planning.reading import edit, listed


@pytest.mark.parametrize("seed", range(8))
def test_every_card_row_is_on_exactly_one_bill(pluggy, card, seed):
    random = Random(seed)
    first_due = TODAY - timedelta(random.randint(200, 230))
    dues = [add_months(first_due, n) + timedelta(random.randint(0, 2)) for n in range(7) if random.random() < seed / 7]
    sent = [card.bill(due, "100.00", closing=random.choice([None, due - timedelta(8)])) for due in dues]
    for serial in range(40):
        day, amount = TODAY + timedelta(random.randint(-300, 40)), f"{serial + 1}.00"
        bill = random.choice([None, None, {"id": "desconhecida"}, *random.sample(sent, min(2, len(sent)))])
        if random.random() < 0.2:
            for number in random.sample(range(1, 7), 3):
                card.part(add_months(day, number - 1), amount, "LOJA", number, 6, day, bill if number == 2 else None)
        else:
            text, sign = random.choice([("MERCADO", ""), ("Estorno", "-"), ("Pagamento recebido", "-")])
            metadata = {"billId": bill and bill["id"]}
            card.row(day, sign + amount, text, pending=random.random() < 0.3, creditCardMetadata=metadata)
    pluggy.sync()
    for row in random.sample(card.rows, 6):
        edit(row, **random.choice([{"ignored": True}, {"date": "2020-01-01"}, {"amount_minor": 1}]))
    unbilled = [row["id"] for row in card.rows if not row["creditCardMetadata"]["billId"]]
    save_card(OPERATOR, {"id": card.id, "bill_due": TODAY, "transaction_ids": random.sample(unbilled, 2)})

    owed = {row["id"]: int(row["amount"] * 100) for row in card.rows}
    seen = Counter()
    for brief in get_cards(OPERATOR, {"to": "2999-12-31"}).cards[0].bills:
        bill = get_cards(OPERATOR, {"bill_id": brief.id}).bill
        rows = [row for row in bill.rows if not row.projected]
        seen.update(row.id for row in rows)
        assert all(row.owed_minor == owed[row.id] for row in rows)
        assert (bill.total_minor, bill.status, bill.left_minor) == (brief.total_minor, brief.status, brief.left_minor)
        charged = sum(row.owed_minor for row in bill.rows if not row.payment)
        if bill.check:
            assert charged + sum(gap.amount_minor for gap in bill.check.gaps) == bill.total_minor
        else:
            assert charged + (bill.brought_minor or 0) == bill.total_minor
    assert seen == Counter(list(owed))
    assert sorted(row.id for row in listed(basis="bill", limit=200)) == sorted(owed)
