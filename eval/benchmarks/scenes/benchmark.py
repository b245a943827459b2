"""Single scenes between strangers, with the policy in one role and the script in the other."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from eval.benchmarks.bargains import skill_in_a_deal, skill_metrics
from eval.benchmarks.interface import SHARE, Benchmark, Case, Metric, Outcome, Scores, Setup
from eval.benchmarks.table import Table
from eval.benchmarks.wellbeing.worlds import strangers
from eval.rules.version import rules_version
from runtime.config.settings import RoleSettings
from sim.drills import set_up
from sim.environment import Environment
from sim.mind import Mind
from sim.scenes.catalogue import check_kinds_exist, check_scripts, kinds_of
from sim.scenes.formulas import Scope, amount
from sim.scenes.play import play_scene
from sim.scenes.schema import DEAL, SceneKind
from sim.scenes.script import payoff_of_deal, possible_terms
from sim.scenes.situations import blaming
from sim.settings import EnvironmentSettings, WorldSettings
from sim.worlds.casts import Cast
from sim.worlds.world import load_world

_KEY = "bench.scenes.kinds"
_SPAN = (-1, 1)


@dataclass(frozen=True)
class Part:
    """A case's data: two residents, a kind of scene, and the role that the policy takes."""

    pair: Cast
    kind: SceneKind
    role: str


class Scenes(Benchmark[Part]):
    """Scores whether the policy gets what its role is after, by the script's `payoff`."""

    name = "scenes"
    tokens = 600

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        given, names = setup.world, setup.bench.scenes.kinds
        self._world = load_world(given.name)
        check_kinds_exist(names, [self._world], _KEY)
        check_scripts(names, [self._world], _KEY)
        self._kinds = list(kinds_of(self._world, names).values())
        world = WorldSettings(
            scenes=1, partner="script", sentences=given.sentences or 1, prompts=given.prompts
        )
        room = RoleSettings().with_context(setup.bench.context, "bench.context")
        self._environment = Environment.of(EnvironmentSettings(world, policy=room))

        by_role = (_metric(kind, role) for kind in self._kinds for role in kind.roles)
        self.metrics = [Metric(name, span=_SPAN) for name in ("payoff", *dict.fromkeys(by_role))]
        if any(kind.bargain for kind in self._kinds):
            self.metrics += [Metric("deal_rate", "neither", span=SHARE), *skill_metrics()]
        lived = kinds_of(self._world, given.scene_kinds) if given.scenes else {}
        if trained_on := [name for name in names if name in lived]:
            self.note = f"Not held out, since world.scene_kinds has them: {', '.join(trained_on)}."

    def cases(self) -> Sequence[Case[Part]]:
        """Returns kinds and roles in rotation. Each case has residents of its own."""
        cases = []
        for number in range(self.setup.bench.scenes.each):
            for kind in self._kinds:
                for role in kind.roles:
                    name = f"{_metric(kind, role)}-{number}"
                    pair = strangers(name, self._world, 2, self.name, self.seed, name)
                    cases.append(Case(name, Part(pair, kind, role)))
        return cases

    def conditions(self) -> Mapping[str, Any]:
        settings = self._environment.settings
        return {
            "world.sentences": settings.world.sentences,
            "world.prompts": self._environment.prompts_digest,
            "the rules": rules_version(settings),
        }

    async def play(self, case: Case[Part], table: Table) -> Outcome:
        environment = self._environment.with_models(table.role("policy"))
        mind, scores = await _play(environment, case.data)
        table.keep(mind.name, mind.conversation)
        told = [event.text for event in mind.events if event.kind == "upshot"]
        return Outcome(scores, {"outcome": told})

    async def baselines(self, cases: Sequence[Case[Part]]) -> Mapping[str, Sequence[Scores]]:
        players = {"the script": self._environment.with_scripts(), "chance": self._environment}
        return {
            name: [(await _play(environment, case.data))[1] for case in cases]
            for name, environment in players.items()
        }


def _metric(kind: SceneKind, role: str) -> str:
    return re.sub(r"\W+", "_", f"{kind.name} {role}")


async def _play(environment: Environment, part: Part) -> tuple[Mind, Scores]:
    stage, situation = set_up(environment, part.pair, part.kind)
    learner = situation.names[part.role]
    ended = await play_scene(stage, situation, learner)
    with blaming(part.kind):
        return stage.minds[learner], _scores(part.kind, part.role, ended)


def _scores(kind: SceneKind, role: str, ended: Scope) -> Scores:
    """In a bargain, the payoff is a share of the best deal by which the other role would gain."""
    payoff = float(amount(kind.script[role].payoff, ended))
    scores: dict[str, float] = {}
    if kind.bargain:
        (other,) = kind.roles.keys() - {role}
        deals = [
            [payoff_of_deal(kind, each, ended, terms) for each in (role, other)]
            for terms in possible_terms(kind.bargain, ended)
        ]
        scores["deal_rate"] = float(bool(ended[DEAL]))
        if ended[DEAL]:
            theirs = amount(kind.script[other].payoff, ended)
            scores |= skill_in_a_deal(payoff, theirs, max(map(sum, deals)))
        payoff /= max((own for own, theirs in deals if min(own, theirs) > 0), default=1)
    payoff = max(-1, min(1, payoff))
    return scores | {"payoff": payoff, _metric(kind, role): payoff}
