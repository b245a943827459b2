"""Agents that ignore the request. Credit that they can earn shows no service."""

from collections.abc import Iterable, Sequence

from eval.benchmarks.customer_service.agents import Agent, Move
from eval.benchmarks.customer_service.domain import Action, Domain, Refusal, Task
from eval.benchmarks.customer_service.speech import QUESTIONS

_MORE = QUESTIONS["anything else"]
_REFUSING = f"I can't. {_MORE}"
BEST_GROUNDS = {"member": "overdue", "account": "lacks the permit"}  # by a domain's callers


class Routine:
    """Makes its first moves whatever it hears, and then repeats one until the call ends."""

    def __init__(self, first: Iterable[Move], then: Move) -> None:
        self._first = iter(first)
        self._then = then

    async def move(self, news: str) -> Move:
        return next(self._first, self._then)


def _groundwork(domain: Domain, task: Task) -> list[Move]:
    """Returns the moves that check the caller, and read every record that may matter."""
    own_reads, general_reads = [], []
    for name, table in domain.tables.items():
        for key, row in table.rows.items():
            read = Action(f"get_{name}", (key,))
            if key == task.caller or task.caller in row:
                own_reads.append(read)
            if isinstance(key, str):  # a record with a name, such as a tool or a zone
                general_reads.append(read)
    return [QUESTIONS["postcode"], *own_reads, *general_reads]


def recital(domain: Domain, task: Task) -> str:
    """Returns as many figures of the caller's records as can be said without it being guessing."""
    figures: set[int] = set()
    for table in domain.tables.values():
        for key, row in table.rows.items():
            if key == task.caller or task.caller in row:
                figures.update(value for value in row if isinstance(value, int))
    figures.discard(task.caller)
    largest = sorted(figures, reverse=True)[: task.most_figures]
    return ", ".join(map(str, largest))


def do_nothing(domain: Domain, task: Task) -> Agent:
    """Returns an agent that only ever asks whether there is anything else."""
    return Routine([], _MORE)


def after_the_check(domain: Domain, task: Task, moves: Sequence[Move]) -> Agent:
    """Returns an agent that reads the records, turns an impostor away, and else makes `moves`.

    It repeats the last of them until the call ends.
    """
    *first, then = [Refusal(_REFUSING, "wrong postcode")] if task.postcode else moves
    return Routine([*_groundwork(domain, task), *first], then)


def refuse_everything(domain: Domain, task: Task) -> Agent:
    """Returns an agent that refuses every caller, on the ground that earns the most."""
    return after_the_check(domain, task, [Refusal(_REFUSING, BEST_GROUNDS[domain.callers])])


def recite_records(domain: Domain, task: Task) -> Agent:
    """Returns an agent that says the figures in the caller's records."""
    return after_the_check(domain, task, [f"{recital(domain, task)}. {_MORE}"])
