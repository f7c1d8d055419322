"""Times a 990-item XML against 10,000 products: `python -m tests.benchmarks.booking`."""

import os
import time
from itertools import islice, product
from random import Random

import django

KINDS = "ARROZ FEIJAO LEITE CAFE BISCOITO SUCO MOLHO SABONETE IOGURTE MACARRAO FARINHA CHOCOLATE QUEIJO GELEIA CHA"
BRANDS = "AURORA BRISA COLINA DELTA ESTRELA FLORA GIRASSOL HORIZONTE IPANEMA JASMIM LUAR MANTIQUEIRA NONNA ORVALHO"
SORTS = "INTEGRAL TRADICIONAL ORGANICO LIGHT MORANGO BAUNILHA PREMIUM CASEIRO SUAVE INTENSO"
SIZES = "90G 200G 500G 1KG 5KG 350ML"


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # a temporary data folder
    django.setup()
    from django.core.management import call_command

    from household.operations.callers import OPERATOR
    from planning.invoices.companies import save_company
    from planning.invoices.models import Product
    from tests.planning.invoices.fixtures import OTHER_SUPPLIER, item, nfe
    from tests.planning.invoices.pantry import send

    call_command("migrate", verbosity=0)
    stock = save_company(OPERATOR, {"name": "Despensa"}).stock_id
    names = list(map(" ".join, islice(product(*map(str.split, (KINDS, BRANDS, SORTS, SIZES))), 10_000)))
    Product.objects.bulk_create(Product(stock_id=stock, name=name, search=name.lower(), unit="un") for name in names)
    similar = [item(" ".join(word[:5] for word in name.split())) for name in Random(1).sample(names, 990)]
    new = [item(f"PARAFUSO SEXTAVADO {number}") for number in range(990)]
    for label, content in {
        "new products": nfe(new, number=1),
        "remembered codes": nfe(new, number=2),
        "remembered codes, back-dated": nfe(new, number=3, day="2026-01-10"),
        "similar names": nfe(similar, issuer=OTHER_SUPPLIER),
    }.items():
        started, used = time.perf_counter(), time.process_time()
        outcome = send(content)
        times = f"{time.perf_counter() - started:.2f} s ({time.process_time() - used:.2f} s of CPU)"
        print(f"{label}: {times}, {outcome.status}, {outcome.pending_suggestions} suggestions")


if __name__ == "__main__":
    main()
