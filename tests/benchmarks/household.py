"""A generated household of any size, with payloads as full as the demo's."""

from collections import Counter
from datetime import timedelta
from random import Random

from caderninho.demo.accounts import Bank, Checking, Row
from caderninho.demo.cards import Card, Parts
from caderninho.demo.categories import Category
from caderninho.demo.parties import company, person
from caderninho.demo.simulator import Credentials
from finance.days import day_of

APPLICATION = Credentials("benchmark", "benchmark-secret")
SPARE = Credentials("spare", "spare-secret")  # for a second profile
FEWEST_ROWS = 200
BANKS = [("Itaú", "341", "Ana"), ("Nubank", "260", "Ana"), ("Bradesco", "237", "Bruno"), ("Inter", "077", "Bruno")]
TRADES = [
    ("Mercado", Category.GROCERIES, 5411),
    ("Restaurante", Category.EATING_OUT, 5812),
    ("Farmácia", Category.PHARMACY, 5912),
    ("Posto", Category.FUEL, 5541),
    ("Loja", Category.CLOTHING, 5651),
    ("Livraria", Category.BOOKS, 5942),
    ("Empório", None, None),
]
SYLLABLES = ["ba", "ca", "di", "fo", "gua", "ja", "lu", "mi", "no", "pe", "qui", "ra", "so", "ti", "vê", "xu"]


def environment(simulator):
    """What points an installation's default profile at the generated household."""
    return {
        "PLUGGY_API_URL": simulator.url,
        "PLUGGY_CLIENT_ID": APPLICATION.client_id,
        "PLUGGY_CLIENT_SECRET": APPLICATION.client_secret,
    }


def generate(rows, seed, today, surname="Exemplar"):
    """The Pluggy items of four banks, each with an account and a card, and exactly that many rows in all."""
    random = Random(seed)
    days = min(max(rows // 10, 70), 5 * 365)

    def name():
        return "".join(random.choices(SYLLABLES, k=4)).title()

    def day():
        return today - timedelta(random.randrange(days))

    def price():
        return random.randint(3_00, 80_00) if random.random() < 0.6 else random.randint(80_00, 900_00)

    shops = [company(f"{trade} {name()}", category, mcc) for trade, category, mcc in random.choices(TRADES, k=600)]
    people = [person(f"{name()} {name()}") for _ in range(200)]
    cards = []
    for index, (title, code, holder) in enumerate(BANKS):
        bank = Bank(title, code, person(f"{holder} {surname}"), APPLICATION, today, categorises=index != 2)
        account = Checking(bank, f"Conta {title}", opening=50_000_00)
        parts = Parts.STAMPED if index == 3 else Parts.DATED
        cards.append(Card(bank, f"Cartão {title}", "VISA", f"{code}0", 10**9, 3 + index, 10 + index, account, parts))
    accounts = [card.paid_from for card in cards]

    while sum(len(card.rows) for card in cards) < rows * 0.6:
        card, chance = random.choice(cards), random.random()
        if chance < 0.03:
            card.buy_in_parts(day(), price() * 6, random.choice(shops), random.randint(2, 12))
        elif chance < 0.04:
            card.refund(day(), price(), random.choice(shops))
        else:
            card.buy(day(), price(), random.choice(shops))
    for card in cards:
        card.close_bills()

    employer = company("Empregadora Exemplar")
    while missing := rows - sum(len(account.rows) for account in cards + accounts):
        (account, other), chance = random.sample(accounts, 2), random.random()
        if chance < 0.04 and missing > 1:
            account.transfer(day(), price() * 3, other)
        elif chance < 0.1:
            account.add(Row(day(), price() * 35, "Salário", Category.SALARY, "FOLHA_PAGAMENTO", employer))
        elif chance < 0.25:
            account.boleto(day(), price(), random.choice(shops))
        else:
            account.pix(day(), price() if chance < 0.4 else -price(), random.choice(people))
    return [card.bank.as_item() for card in cards]


def spare_item(today):
    return Bank("Outro", "999", person("Lia Exemplar"), SPARE, today).as_item()


def totals(items, today):
    """What `caderninho_aggregate` must answer for each metric, worked out from the payloads."""
    sums = Counter(count=0, debits=0, credits=0)
    for row in (row for item in items for rows in item.transactions.values() for row in rows):
        sums["count"] += 1
        if row["status"] == "POSTED" and day_of(row["date"]) <= today:
            sums["debits" if row["type"] == "DEBIT" else "credits"] += int(abs(row["amount"]) * 100)
    return dict(sums)
