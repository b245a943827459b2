"""Life in held-out worlds, with everyone on the checkpoint or a few among base-model neighbours."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from eval.audit.strategies import ONE_NOTE, responsive, scripted
from eval.benchmarks.interface import SHARE, Benchmark, Case, Metric, Outcome, Scores, Setup
from eval.benchmarks.table import Seat, Table
from eval.benchmarks.wellbeing.scoring import fared
from eval.benchmarks.wellbeing.worlds import held_out
from eval.paired import independent_units
from eval.rules.version import FIRST_RULES, rules_version
from reward.life import PARTS
from runtime.config.settings import RoleSettings
from runtime.errors import BadInput
from runtime.seeds import shuffled
from sim.environment import Environment
from sim.memory.settings import MindSettings
from sim.policies import ModelPolicy
from sim.record import Node, Week
from sim.settings import WITHOUT_SCENES, EnvironmentSettings, WorldSettings
from sim.state.rules import settle_in
from sim.worlds.casts import Cast

_WORLDS = 36
# Settings of `world` that aren't conditions here. They say which worlds a run rolls out and for how
# long, or they name files, which count by their content.
_NOT_OF_THE_WEEK = {"name", "train", "validation", "test", "split_seed", "weeks", "prompts"}
_BETTER: dict[str, Literal["higher", "neither"]] = {
    "life_reward": "higher",
    **dict.fromkeys(PARTS, "higher"),
    "satisfaction": "higher",
    "plans_carried_out": "higher",
    "alliance_rate": "neither",
    "dispute_rate": "neither",
    "sharing_rate": "neither",
}


def _environment(setup: Setup, week: WorldSettings) -> Environment:
    """Builds an environment that doesn't depend on the model under test."""
    mind = setup.mind
    uses_memories = mind.recall or mind.reflection or mind.importance == "model"
    room = RoleSettings().with_context(setup.bench.context, "bench.context")
    settings = EnvironmentSettings(
        week, mind if uses_memories else None, referee=setup.referee, policy=room
    )
    return Environment.of(settings)


def _conversation_tokens(week: WorldSettings, mind: MindSettings) -> int:
    """Returns a rough length for one resident's conversation in one week."""
    utterances = week.messages + week.talk_turns * (1 + week.public_events) // 2
    tokens = 450 + 40 * week.days + (60 + 30 * week.sentences) * utterances
    tokens += 120 * mind.recall
    if mind.reflection:
        tokens += 600
    return tokens


def _prefixed(prefix: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{prefix}.{key}": value for key, value in settings.items()}


class Wellbeing(Benchmark[Cast]):
    """Scores how residents fare in held-out worlds. Each case is one world."""

    name = "wellbeing"

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._own = own = setup.bench.wellbeing
        changes = {"dealings": own.dealings, "clock": "week"} | WITHOUT_SCENES
        self._week = week = setup.world.model_copy(update=changes)
        self._environment = _environment(setup, week)
        if own.focal and own.focal >= week.agents:
            raise BadInput(
                f"bench.wellbeing.focal: {own.focal} leaves no neighbours among world.agents="
                f"{week.agents}. Lower it, or leave it unset to put everyone on the checkpoint."
            )
        seats: list[Seat] = []
        if own.focal:
            seats.append("base")
        if setup.referee.has_model:
            seats.append("referee")
        self._seats = tuple(seats)
        self.metrics = [
            Metric(name, better, self._seats, SHARE if better == "higher" else None)
            for name, better in _BETTER.items()
            if own.dealings or name != "sharing_rate"
        ]
        self.tokens = week.agents * _conversation_tokens(week, setup.mind)
        if "referee" in self._seats:
            self.tokens *= 2

    def cases(self) -> list[Case[Cast]]:
        casts = held_out(self._week, self._own.world, _WORLDS, self.seed)
        people = {cast.name: [p.likeness for p in cast.personas.values()] for cast in casts}
        units = independent_units(people) if self._own.world else {}
        earlier = {world: unit for world, unit in units.items() if unit != world}
        return [Case(cast.name, cast, earlier.get(cast.name, "")) for cast in casts]

    def conditions(self) -> dict[str, Any]:
        mind = self._environment.settings.mind
        week = self._week.model_dump(
            exclude=_NOT_OF_THE_WEEK | {"dealings", "clock", *WITHOUT_SCENES}
        )
        conditions = _prefixed("mind", mind.model_dump()) if mind else {}
        conditions.update(_prefixed("bench.wellbeing", self._own.model_dump(exclude={"world"})))
        conditions.update(_prefixed("world", week))
        for part in PARTS:
            conditions[f"reward.{part}"] = getattr(self.setup.reward, part)
        conditions["world.prompts"] = self._environment.prompts_digest
        conditions["referee.kind"] = self._environment.referee_digest
        rules = rules_version(self._environment.settings)
        if rules != FIRST_RULES:  # which results that name no rules are from
            conditions["the rules"] = rules
        return conditions

    async def play(self, case: Case[Cast], table: Table) -> Outcome:
        cast = case.data
        scored = shuffled(cast.names, cast.seed, "focal")[: self._own.focal]
        seats: dict[str, Seat] = {
            name: "policy" if name in scored else "base" for name in cast.names
        }
        referee = table.role("referee") if "referee" in self._seats else None
        policies = {name: ModelPolicy(table.role(seat)) for name, seat in seats.items()}
        environment = self._environment.with_models(table.role("policy"), referee)
        weeks, scores = await self._roll_out(environment.with_policies(policies), cast, scored)
        for week in weeks:
            for name, trajectory in week.lives.items():
                title = f"{name}, week {week.node.week}"
                table.keep(title, trajectory.thread, seats[name])
                for number, ruling in enumerate(trajectory.rulings, 1):
                    table.keep(f"{title}, ruling {number}", ruling, "referee")
        return Outcome(scores, {"scored": scored})

    async def baselines(self, cases: Sequence[Case[Cast]]) -> dict[str, list[Scores]]:
        if self._seats:  # without the neighbours or the referee, it would be another world
            return {}
        # Strategies have no memories, and ask no model about them.
        environment = Environment.of(replace(self._environment.settings, mind=None))
        baselines: dict[str, list[Scores]] = {}
        for title, strategy in {"responsive": responsive, "chance": ONE_NOTE["random"]}.items():
            for case in cases:
                cast = case.data
                playing = environment.with_policies(scripted(dict.fromkeys(cast.names, strategy)))
                _, scores = await self._roll_out(playing, cast, cast.names)
                baselines.setdefault(title, []).append(scores)
        return baselines

    async def _roll_out(
        self, environment: Environment, cast: Cast, scored: Sequence[str]
    ) -> tuple[list[Week], Scores]:
        """Rolls one world out. Returns its weeks, and how the `scored` residents fared."""
        start = settle_in(cast)
        nodes = (Node(cast.name, week + 1) for week in range(self._own.weeks))
        weeks = await environment.run(cast, nodes, start)
        return weeks, fared(scored, start, weeks, self._week, self.setup.reward)
