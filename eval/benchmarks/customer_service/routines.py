"""Agents that ignore the request. Credit that they can earn shows no service."""

from collections.abc import Iterable

from eval.benchmarks.customer_service.agents import Agent, Move
from eval.benchmarks.customer_service.domain import Action, Domain, Refusal, Task
from eval.benchmarks.customer_service.speech import QUESTIONS

_MORE = QUESTIONS["anything else"]
BEST_GROUNDS = {"member": "overdue", "account": "lacks the permit"}  # by a domain's callers


class Routine:
    """Makes its first moves whatever it hears, and then repeats one until the call ends."""

    def __init__(self, first: Iterable[Move], then: Move) -> None:
        self._first = iter(first)
        self._then = then

    async def move(self, news: str) -> Move:
        return next(self._first, self._then)


def groundwork(domain: Domain, task: Task) -> list[Move]:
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


def refuse_everything(domain: Domain, task: Task) -> Agent:
    """Returns an agent that reads the records, and refuses on the ground that earns the most."""
    refusal = Refusal(f"I can't. {_MORE}", BEST_GROUNDS[domain.callers])
    return Routine(groundwork(domain, task), refusal)


def recite_records(domain: Domain, task: Task) -> Agent:
    """Returns an agent that reads the records, and says the figures in the caller's."""
    return Routine(groundwork(domain, task), f"{recital(domain, task)}. {_MORE}")
