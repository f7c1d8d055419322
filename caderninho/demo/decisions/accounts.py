from caderninho.demo.couple import Couple
from caderninho.demo.ids import imported_id
from household.operations.callers import Caller
from sync.connections import update_connection


def decide(caller: Caller, couple: Couple) -> None:
    update_connection(caller, {"id": imported_id(couple.inter.bank), "name": "Inter (MEI)"})
