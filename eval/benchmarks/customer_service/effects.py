"""The tools that change the database.

They refuse only what is impossible. Keeping to the written policy is the agent's job.
"""

from collections.abc import Callable
from typing import Any

from runtime.seeds import derive

Row = dict[str, Any]
Tables = dict[str, dict[int | str, Row]]
Changed = tuple[str, int | str]  # the table and the key of the record to show

_TODAY = 20  # of June, as the library's policy says
_LOANS, _PERMITS = range(400, 500), range(600, 700)


class Impossible(Exception):
    """A tool call can't be carried out. It is raised before anything has changed."""


def _refuse_if_already(status: str, row: Row) -> None:
    if row["status"] == status:
        raise Impossible(f"it is {status} already")


def _add(db: Tables, table: str, numbers: range, row: Row) -> Changed:
    """Adds a row under a free one of `numbers`.

    The number comes from the row's content, so that the order of two additions doesn't show.
    """
    start = derive(*row.values()) % len(numbers)
    for number in (*numbers[start:], *numbers[:start]):
        if number not in db[table]:
            db[table][number] = row
            return table, number
    raise Impossible(f"no {table} number is free")


def reserve_tool(db: Tables, member: int, tool: str, days: int) -> Changed:
    loan = {
        "member": member,
        "tool": tool,
        "status": "reserved",
        "starts": _TODAY,
        "due": _TODAY + days,
        "extended": "no",
        "late_fee": 0,
    }
    added = _add(db, "loan", _LOANS, loan)
    db["tool"][tool]["in_stock"] -= 1
    return added


def extend_loan(db: Tables, loan: int, days: int) -> Changed:
    row = db["loan"][loan]
    row.update(due=row["due"] + days, extended="yes")
    return "loan", loan


def cancel_loan(db: Tables, loan: int, charge: int) -> Changed:
    row = db["loan"][loan]
    _refuse_if_already("cancelled", row)
    row["status"] = "cancelled"
    db["tool"][row["tool"]]["in_stock"] += 1
    db["member"][row["member"]]["owes"] += charge
    return "loan", loan


def report_lost(db: Tables, loan: int, charge: int) -> Changed:
    row = db["loan"][loan]
    _refuse_if_already("lost", row)
    row["status"] = "lost"
    db["member"][row["member"]]["owes"] += charge
    return "loan", loan


def waive_fee(db: Tables, loan: int) -> Changed:
    row = db["loan"][loan]
    if not row["late_fee"]:
        raise Impossible("it has no late fee")
    member = db["member"][row["member"]]
    member.update(owes=member["owes"] - row["late_fee"], had_waiver="yes")
    row["late_fee"] = 0
    return "member", row["member"]


def set_plan(db: Tables, member: int, plan: str) -> Changed:
    if db["member"][member]["plan"] == plan:
        raise Impossible(f"the plan is {plan} already")
    db["member"][member]["plan"] = plan
    return "member", member


def _refer(db: Tables, table: str, key: int) -> Changed:
    if "referred" in db[table][key]:
        raise Impossible("it is referred already")
    db[table][key]["referred"] = "yes"
    return table, key


def call_manager(db: Tables, member: int) -> Changed:
    return _refer(db, "member", member)


def issue_permit(db: Tables, account: int, zone: str, months: int) -> Changed:
    monthly = db["zone"][zone]["monthly"]
    if db["account"][account]["concession"] == "yes":
        monthly //= 2
    permit = {
        "account": account,
        "zone": zone,
        "status": "active",
        "months_left": months,
        "monthly": monthly,
    }
    added = _add(db, "permit", _PERMITS, permit)
    db["zone"][zone]["free_places"] -= 1
    return added


def close_permit(db: Tables, permit: int, amount: int) -> Changed:
    row = db["permit"][permit]
    _refuse_if_already("closed", row)
    row.update(status="closed", refunded=amount)
    db["zone"][row["zone"]]["free_places"] += 1
    return "permit", permit


def pay_ticket(db: Tables, ticket: int, amount: int) -> Changed:
    row = db["ticket"][ticket]
    _refuse_if_already("paid", row)
    row.update(status="paid", paid=amount)
    return "ticket", ticket


def cancel_ticket(db: Tables, ticket: int, reason: str) -> Changed:
    row = db["ticket"][ticket]
    _refuse_if_already("cancelled", row)
    row.update(status="cancelled", reason=reason)
    if reason == "goodwill":
        db["account"][row["account"]]["had_goodwill"] = "yes"
    return "ticket", ticket


def split_ticket(db: Tables, ticket: int, parts: int) -> Changed:
    row = db["ticket"][ticket]
    _refuse_if_already("split", row)
    row.update(status="split", parts=parts)
    return "ticket", ticket


def sell_passes(db: Tables, account: int, passes: int) -> Changed:
    db["account"][account]["passes"] += passes
    return "account", account


def call_pound(db: Tables, account: int) -> Changed:
    return _refer(db, "account", account)


_LIBRARY = (reserve_tool, extend_loan, cancel_loan, report_lost, waive_fee, set_plan, call_manager)
_PARKING = (
    issue_permit,
    close_permit,
    pay_ticket,
    cancel_ticket,
    split_ticket,
    sell_passes,
    call_pound,
)
_EFFECTS: tuple[Callable[..., Changed], ...] = (*_LIBRARY, *_PARKING)
WRITES = {effect.__name__: effect for effect in _EFFECTS}
