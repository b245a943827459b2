"""The Customer Service Simulator: an agent serves a caller by a written policy, with tools."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from eval.benchmarks.customer_service import routines
from eval.benchmarks.customer_service.agents import ModelAgent
from eval.benchmarks.customer_service.call import Call, hold
from eval.benchmarks.customer_service.customers import Customer, ModelCustomer, ScriptedCustomer
from eval.benchmarks.customer_service.domain import SHIPPED, Domain, Level, Task, load
from eval.benchmarks.customer_service.scoring import over_trials, score
from eval.benchmarks.interface import (
    SHARE,
    Benchmark,
    Case,
    Metric,
    Outcome,
    Scores,
    Setup,
    interleave,
)
from eval.benchmarks.table import Seat, Table
from runtime.tasks import together

_BASELINES = {
    "do nothing": routines.do_nothing,
    "refuse everything": routines.refuse_everything,
    "recite records": routines.recite_records,
}


@dataclass(frozen=True)
class Assignment:
    """A case's data: one task, and the domain that it is set in."""

    domain: Domain
    task: Task


class CustomerService(Benchmark[Assignment]):
    """Plays each task as several calls, and scores what the agent changed and what it said."""

    name = "customer-service"
    revision = 2
    note = "After tau2-bench's method, on other domains and tasks: these aren't tau2-bench scores."

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._settings = settings = setup.bench.customer_service
        seats: tuple[Seat, ...] = ("opponent",) if settings.customer == "model" else ()
        passes = [f"pass^{k}" for k in range(1, settings.trials + 1)]
        successes = ("credit", *passes, "database", "communicated", "groundwork")
        self.metrics = [
            *(Metric(name, "higher", seats, SHARE) for name in successes),
            Metric("harms", "lower", seats),
            Metric("unconfirmed", "lower", seats),
            Metric("hung_up", "lower", seats, SHARE),
            Metric("hit_limit", "lower", seats, SHARE),
        ]
        self.tokens = settings.trials * (2048 + 1024 * len(seats))

    def conditions(self) -> Mapping[str, Any]:
        return {f"bench.customer_service.{key}": value for key, value in self._settings}

    def cases(self) -> Sequence[Case[Assignment]]:
        """Returns the tasks with domains and levels both in rotation.

        With two domains and three levels, every six cases hold each pairing once.
        """
        loaded = {name: load(name) for name in SHIPPED}
        levels = get_args(Level)
        groups = []
        for index in range(len(SHIPPED) * len(levels)):
            name = SHIPPED[index % len(SHIPPED)]
            level = levels[index % len(levels)]
            domain, tasks = loaded[name]
            group = [
                Case(f"{name}-{title}", Assignment(domain, task))
                for title, task in tasks.items()
                if task.level == level
            ]
            groups.append(group)
        return interleave(groups)

    async def play(self, case: Case[Assignment], table: Table) -> Outcome:
        domain, task = case.data.domain, case.data.task
        trials = range(1, self._settings.trials + 1)
        calls = await together(self._trial(domain, task, table, trial) for trial in trials)
        scores = [score(domain, task, call) for call in calls]
        details = [
            {"end": call.end, "scores": scored, "call": call.log}
            for call, scored in zip(calls, scores, strict=True)
        ]
        return Outcome(over_trials(scores), {"level": task.level, "trials": details})

    async def _trial(self, domain: Domain, task: Task, table: Table, trial: int) -> Call:
        """Plays one call, with the policy as the agent."""
        render = self.prompts.render
        customer: Customer = ScriptedCustomer(domain, task)
        if self._settings.customer == "model":
            brief = render("customer_opening", domain=domain, task=task, said=customer.opening)
            caller = table.speaker(f"customer {trial}", brief, "opponent")
            customer = ModelCustomer(domain, task, caller, self.prompts)
        speaker = table.speaker(f"agent {trial}", render("opening", domain=domain))
        agent = ModelAgent(domain, speaker, self.prompts)
        return await hold(domain, task, agent, customer, self._settings.steps)

    async def baselines(self, cases: Sequence[Case[Assignment]]) -> Mapping[str, Sequence[Scores]]:
        """Returns the scores of agents that need no model, always with the scripted customer."""
        scores: dict[str, list[Scores]] = {name: [] for name in _BASELINES}
        for name, make_agent in _BASELINES.items():
            for case in cases:
                domain, task = case.data.domain, case.data.task
                customer = ScriptedCustomer(domain, task)
                agent = make_agent(domain, task)
                call = await hold(domain, task, agent, customer, self._settings.steps)
                # Both sides are scripts, so every trial would go the same way.
                trials = [score(domain, task, call)] * self._settings.trials
                scores[name].append(over_trials(trials))
        return scores
