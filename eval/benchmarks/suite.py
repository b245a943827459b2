"""The benchmarks that the settings name, and the models that take part in them."""

from collections.abc import Container, Mapping
from typing import Any

from pydantic_core import to_jsonable_python

from eval.benchmarks import catalogue
from eval.benchmarks.base_model import base_role, check_base, side_by_side
from eval.benchmarks.catalogue import Entry
from eval.benchmarks.interface import Setup
from eval.benchmarks.playing import seats_of
from eval.benchmarks.results import short_digest
from eval.benchmarks.settings import JudgeSettings, OpponentSettings
from eval.benchmarks.table import Seat
from runtime.config.schema import flatten
from runtime.config.settings import OptionalRole, RoleSettings
from runtime.engines.checks import check_gpus, check_role, context_limit, identity
from runtime.errors import BadInput
from runtime.progress import say
from runtime.store.files import read_text, text_digest


class Suite:
    """The benchmarks to run, with the settings of the model in each seat.

    Making one reads the data and the models' configs, and starts no engine.
    """

    def __init__(
        self, setup: Setup, policy: RoleSettings, opponent: OpponentSettings, judge: JudgeSettings
    ) -> None:
        self.bench = bench = setup.bench
        self.entries = [catalogue.load(name, setup) for name in dict.fromkeys(bench.names)]
        self._refuse_what_is_unused()
        policy = policy.with_context(bench.context, "bench.context")
        seated: set[Seat] = set()
        for entry in self.entries:
            seated |= seats_of(entry.benchmark, judged=False)
            seated |= seats_of(entry.benchmark, judged=True)
        frozen: dict[Seat, OptionalRole] = {
            "opponent": opponent,
            "judge": judge,
            "referee": setup.referee,
        }
        for seat, given in frozen.items():
            # The referee also serves outside benchmarks.
            if given.model and seat not in seated and seat != "referee":
                say(f"{seat}.model is set, but with these settings no benchmark seats the {seat}.")
        frozen = {seat: given for seat, given in frozen.items() if seat in seated}
        self.roles = _roles(policy, base_role(policy, bench.base), "base" in seated, frozen)
        self.seats = {seat: described(role) for seat, role in self.roles.items()}

    def check(self, seats: Container[Seat]) -> None:
        """Checks, without starting them, that the models in these seats can be run."""
        for seat, role in self.roles.items():
            if seat in seats and (seat != "base" or self.bench.base.model):
                check_role(role, None)
        check_gpus([role for seat, role in self.roles.items() if seat in seats])

    def conditions(self, entry: Entry) -> dict[str, Any]:
        """Returns what every metric depends on, other than the cases and the model under test."""
        benchmark = entry.benchmark
        with entry.blamed("while it gave its conditions"):
            own = flatten(to_jsonable_python(benchmark.conditions()))
        conditions = {
            "the revision": entry.code or benchmark.revision,
            "the prompts' digest": benchmark.prompts.digest,
            "bench.seed": self.bench.seed,
            "bench.constrained": self.bench.constrained,
            "bench.context": self.bench.context,
        }
        conditions.update(flatten(decoding(self.roles["policy"]), "policy."))
        conditions.update(own)
        return conditions

    def _refuse_what_is_unused(self) -> None:
        names = [entry.benchmark.name for entry in self.entries]
        if len(set(names)) < len(names):
            raise BadInput(f"--bench (bench.names): two have the same name: {', '.join(names)}.")
        if self.bench.data and not any(entry.benchmark.reads_data for entry in self.entries):
            raise BadInput(f"--data (bench.data): isn't read by {', '.join(names)}. Leave it out.")
        own = self.bench.prompts
        if own and not any((own / name).is_dir() for name in (*catalogue.SHIPPED, *names)):
            raise BadInput(f"bench.prompts: {own} needs a folder named after a benchmark in it.")


def _roles(
    policy: RoleSettings, base: RoleSettings, base_plays: bool, frozen: Mapping[Seat, OptionalRole]
) -> dict[Seat, RoleSettings]:
    """Returns each seat's settings. A `frozen` seat that names no model gets the base."""
    others = [given.resolved(base) for given in frozen.values()]
    if base.model != policy.model:
        if base_plays or any(role.has_tokenizer and role.model == base.model for role in others):
            check_base(policy, base)
        if base_plays or any(role.shares_engine_with(base) for role in others):
            policy, base = side_by_side([policy, base])
    roles: dict[Seat, RoleSettings] = {"policy": _within_limit(policy)}
    if base_plays:
        roles["base"] = _within_limit(base)
    for seat, given in frozen.items():
        role = given.resolved(base)
        roles[seat] = role if given.context else _within_limit(role)
    return roles


def decoding(role: RoleSettings) -> dict[str, Any]:
    """Returns the settings that say how a role's replies are sampled."""
    settings = role.model_dump(mode="json", include={"sampling", "thinking", "retries"})
    if role.extra_body:  # it may hold a secret
        settings["extra_body"] = short_digest(role.extra_body)
    return settings


def described(role: RoleSettings) -> dict[str, Any]:
    """Returns all that shapes a frozen model's replies."""
    if role.engine == "random":
        return identity(role)
    settings = decoding(role)
    settings.update(role.model_dump(include={"template_args", "context", "dtype"}))
    template = role.chat_template
    settings["chat_template"] = text_digest(read_text(template)) if template else None
    return identity(role) | flatten(settings)


def _within_limit(role: RoleSettings) -> RoleSettings:
    """Returns the role with a context that is no longer than its model allows."""
    return role.with_context(context_limit(role), "bench.context")
