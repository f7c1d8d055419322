from caderninho.demo.couple import Couple
from household.operations.callers import Caller


def decide(caller: Caller, couple: Couple) -> None:
    pass
