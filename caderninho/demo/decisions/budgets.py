from caderninho.demo.couple import Couple
from finance.days import month_label
from household.operations.callers import Caller
from planning.budgets.saving import save_budget
from planning.goals.saving import save_goal


def decide(caller: Caller, couple: Couple) -> None:
    limits = [
        {"limit_minor": 23_500_00},
        {"category": "Mercado", "limit_minor": 2_400_00},
        {"category": "Restaurantes", "limit_minor": 1_600_00},
        {"category": "Compras", "limit_minor": 2_000_00},
        {"category": "Assinaturas", "limit_minor": 700_00},
        {"category": "Lazer", "limit_minor": 250_00, "rollover": True},
        {"group": "Transporte", "limit_minor": 1_300_00},
        {"group": "Casa", "limit_minor": 3_700_00},
    ]
    save_budget(caller, {"month": month_label(couple.this_month - 6), "limits": limits})
    dearer = {"category": "Mercado", "limit_minor": 2_800_00}
    save_budget(caller, {"month": month_label(couple.this_month - 2), "limits": [dearer]})

    reserve = {"reserve_months": 6, "links": ["Caixinha Reserva de emergência"]}
    save_goal(caller, {"name": "Reserva de emergência", **reserve})
    trip = {"target_minor": 30_000_00, "target_date": couple.months_ago(-10, 15), "links": ["Viagem"]}
    save_goal(caller, {"name": "Férias em Portugal", **trip})
    _contribute(caller, couple, "Reforma da cozinha", 25_000_00, [4_000_00, 1_200_00, 1_200_00, 900_00, 1_500_00], 14)
    _contribute(caller, couple, "Bicicleta", 1_800_00, [600_00] * 3, 0)


def _contribute(caller: Caller, couple: Couple, name: str, target: int, amounts: list[int], months_left: int) -> None:
    due = couple.months_ago(-months_left, 28)
    goal = save_goal(caller, {"name": name, "target_minor": target, "target_date": due, "completed": not months_left})
    for months, minor in enumerate(reversed(amounts), 1):
        save_goal(caller, {"id": goal.id, "contribute": {"amount_minor": minor, "date": couple.months_ago(months, 6)}})
