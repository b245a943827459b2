"""The Customer Service Simulator: an agent serves a caller by a written policy, with tools."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, zip_longest
from typing import Any, get_args

from eval.benchmarks.customer_service import agents
from eval.benchmarks.customer_service.call import Call, hold
from eval.benchmarks.customer_service.customers import Customer, ModelCustomer, ScriptedCustomer
from eval.benchmarks.customer_service.domain import SHIPPED, Domain, Level, Task, load
from eval.benchmarks.customer_service.scoring import over_trials, score
from eval.benchmarks.interface import SHARE, Benchmark, Case, Metric, Outcome, Scores, Setup
from eval.benchmarks.table import Seat, Table
from runtime.tasks import together

_BASELINES = {"do nothing": agents.do_nothing, "refuse everything": agents.refuse_everything}


@dataclass(frozen=True)
class Assignment:
    domain: Domain
    task: Task


class CustomerService(Benchmark[Assignment]):
    name = "customer-service"
    note = "After tau2-bench's method, on other domains and tasks: these aren't tau2-bench scores."

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._settings = settings = setup.bench.customer_service
        seats: tuple[Seat, ...] = ("opponent",) if settings.customer == "model" else ()
        passes = (f"pass^{k}" for k in range(1, settings.trials + 1))
        self.metrics = [
            *(
                Metric(n, "higher", seats, SHARE)
                for n in ("credit", *passes, "database", "communicated")
            ),
            *(Metric(n, "lower", seats) for n in ("harms", "unconfirmed")),
            *(Metric(n, "lower", seats, SHARE) for n in ("hung_up", "hit_limit")),
        ]
        self.tokens = settings.trials * (2048 + 1024 * len(seats))

    def conditions(self) -> Mapping[str, Any]:
        return {f"bench.customer_service.{key}": value for key, value in self._settings}

    def cases(self) -> Sequence[Case[Assignment]]:
        """Domains and levels both take turns, so every six cases hold each pairing once."""
        loaded = {name: load(name) for name in SHIPPED}
        levels = get_args(Level) * len(loaded)
        groups = [
            [
                Case(f"{name}-{title}", Assignment(domain, task))
                for title, task in tasks.items()
                if task.level == level
            ]
            for level, (name, (domain, tasks)) in zip(levels, cycle(loaded.items()))
        ]
        return [case for cases in zip_longest(*groups) for case in cases if case]

    async def play(self, case: Case[Assignment], table: Table) -> Outcome:
        domain, task = case.data.domain, case.data.task
        trials = range(1, self._settings.trials + 1)
        calls = await together(self._trial(domain, task, table, trial) for trial in trials)
        scores = [score(domain, task, call) for call in calls]
        shown = [
            {"end": call.end, "scores": scored, "call": call.log}
            for call, scored in zip(calls, scores, strict=True)
        ]
        return Outcome(over_trials(scores), {"level": task.level, "trials": shown})

    async def _trial(self, domain: Domain, task: Task, table: Table, trial: int) -> Call:
        render = self.prompts.render
        customer: Customer = ScriptedCustomer(domain, task)
        if self._settings.customer == "model":
            brief = render("customer_opening", domain=domain, task=task, said=customer.opening)
            caller = table.speaker(f"customer {trial}", brief, "opponent")
            customer = ModelCustomer(domain, task, caller, self.prompts)
        speaker = table.speaker(f"agent {trial}", render("opening", domain=domain))
        agent = agents.ModelAgent(domain, speaker, self.prompts)
        return await hold(domain, task, agent, customer, self._settings.steps)

    async def baselines(self, cases: Sequence[Case[Assignment]]) -> Mapping[str, Sequence[Scores]]:
        """Always with the scripted customer."""
        scores: dict[str, list[Scores]] = {name: [] for name in _BASELINES}
        for name, agent in _BASELINES.items():
            for domain, task in ((case.data.domain, case.data.task) for case in cases):
                customer = ScriptedCustomer(domain, task)
                call = await hold(domain, task, agent(domain, task), customer, self._settings.steps)
                scores[name].append(
                    over_trials([score(domain, task, call)] * self._settings.trials)
                )
        return scores
