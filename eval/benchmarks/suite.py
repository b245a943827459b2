"""The benchmarks that the settings name, and the models that sit at them."""

from collections.abc import Container
from typing import Any

from pydantic_core import to_jsonable_python

from eval.benchmarks import catalogue
from eval.benchmarks.catalogue import Entry
from eval.benchmarks.interface import Setup
from eval.benchmarks.playing import seats_of
from eval.benchmarks.settings import JudgeSettings, OpponentSettings
from eval.benchmarks.table import Seat
from runtime.config.schema import flatten
from runtime.config.settings import OptionalRole, RoleSettings
from runtime.engines.checks import check_gpus, check_role, context_limit, identity
from runtime.errors import BadInput
from runtime.progress import say
from runtime.store.files import read_text, text_digest


class Suite:
    """To make one reads the data and the models' configs, and starts nothing."""

    def __init__(
        self, setup: Setup, policy: RoleSettings, opponent: OpponentSettings, judge: JudgeSettings
    ) -> None:
        self.bench = bench = setup.bench
        self.entries = [catalogue.load(name, setup) for name in dict.fromkeys(bench.names)]
        self._refuse_what_is_unused()
        policy = policy.with_context(bench.context, "bench.context")
        self.roles: dict[Seat, RoleSettings] = {"policy": _within_limit(policy)}
        seated = {
            seat
            for entry in self.entries
            for judged in (False, True)
            for seat in seats_of(entry.benchmark, judged)
        }
        if "base" in seated:
            self.roles["base"] = self.roles["policy"].model_copy(update={"adapter": None})
        frozen: dict[Seat, OptionalRole] = {"opponent": opponent, "judge": judge}
        for seat, given in (frozen | {"referee": setup.referee}).items():
            if seat in seated:
                role = given.resolved(policy)
                self.roles[seat] = role if given.context else _within_limit(role)
            elif given.model and seat in frozen:
                say(f"{seat}.model is set, but with these settings no benchmark seats the {seat}.")
        self.seats = {seat: described(role) for seat, role in self.roles.items()}

    def check(self, seats: Container[Seat]) -> None:
        for seat, role in self.roles.items():
            if seat in seats and seat != "base":
                check_role(role, None)
        check_gpus([role for seat, role in self.roles.items() if seat in seats])

    def conditions(self, entry: Entry) -> dict[str, Any]:
        """What every metric depends on, other than the cases and the model under test."""
        benchmark, bench = entry.benchmark, self.bench
        with entry.blamed("while it gave its conditions"):
            own = flatten(to_jsonable_python(benchmark.conditions()))
        return {
            "the revision": entry.code or benchmark.revision,
            "the prompts' digest": benchmark.prompts.digest,
            **{f"bench.{key}": getattr(bench, key) for key in ("seed", "constrained", "context")},
            **flatten(decoding(self.roles["policy"]), "policy."),
            **own,
        }

    def _refuse_what_is_unused(self) -> None:
        names = [entry.benchmark.name for entry in self.entries]
        if len(set(names)) < len(names):
            raise BadInput(f"--bench (bench.names): two have the same name: {', '.join(names)}.")
        if self.bench.data and not any(entry.benchmark.reads_data for entry in self.entries):
            raise BadInput(f"--data (bench.data): isn't read by {', '.join(names)}. Leave it out.")
        own = self.bench.prompts
        if own and not any((own / name).is_dir() for name in (*catalogue.SHIPPED, *names)):
            raise BadInput(f"bench.prompts: {own} needs a folder named after a benchmark in it.")


def decoding(role: RoleSettings) -> dict[str, Any]:
    return role.model_dump(mode="json", include={"sampling", "thinking", "retries"})


def described(role: RoleSettings) -> dict[str, Any]:
    """All that shapes a frozen model's replies."""
    if role.engine == "random":
        return identity(role)
    template = role.chat_template and text_digest(read_text(role.chat_template))
    chat = role.model_dump(include={"template_args", "context", "dtype"})
    chat["chat_template"] = template
    return identity(role) | flatten(decoding(role) | chat)


def _within_limit(role: RoleSettings) -> RoleSettings:
    return role.with_context(context_limit(role), "bench.context")
