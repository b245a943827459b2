"""What a stage's worlds will cost, from a part of them that stand-ins live."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lifereward.commands.estimate.mock_models import Cost, MockModels
from reward.accept import accept
from reward.candidates import candidates, years
from reward.rewards import load_reward
from runtime.engines.random_engine import RandomEngine
from runtime.llm.roles import Role
from sim.memory.recollection import Faculties
from sim.memory.stream import Stream
from sim.record import Node, Week, week_rows
from sim.rollout import Clock
from sim.state.rules import settle_in
from sim.templates import Prompts
from sim.town.clock import TownClock
from sim.tree import Tree, nodes_of
from sim.week.clock import Society
from training.settings import Settings, TrainSettings
from training.trainer.samples import labelled

# The most residents and steps that are lived. In a town, talk depends on how crowded it is.
_MOST = {"week": (8, 12), "town": (50, 2)}
_REPLAY_PROMPT = 40  # tokens, with the chat template
_CALLS = 2000  # further worlds are lived until so many are made


@dataclass(frozen=True)
class Lived:
    parts: list[Tree]
    weeks: dict[Node, Week]
    costs: dict[Node, Cost]  # for one resident

    def cost(self, trees: Sequence[Tree]) -> Cost:
        """A week that lies beyond those lived costs the mean of their later half."""
        by_week = defaultdict(list)
        for node, cost in self.costs.items():
            by_week[node.week].append(cost)
        means = {week: _mean(costs) for week, costs in by_week.items()}
        later = _mean([cost for week, cost in means.items() if week > len(means) // 2])
        counts = Counter(node.week for tree in trees for node in nodes_of(tree.forks))
        total = sum((means.get(week, later) * count for week, count in counts.items()), Cost())
        return total * len(trees[0].cast.names)

    def training(self, trees: Sequence[Tree], settings: Settings) -> Cost:
        """The run's rule and reward accept among the stand-ins' lives."""
        rule, reward = settings.accept, load_reward(settings.reward)
        groups = []
        for fork in (fork for part in self.parts for fork in part.forks):
            lived = [[self.weeks[node] for node in branch] for branch in fork]
            groups += (candidates if rule.forks else years)(lived, reward, rule.others)
        uncapped = rule.model_copy(update={"per_persona": len(self.weeks)})
        selection = accept(groups, self.weeks.__getitem__, uncapped, 0)
        if not (samples := selection.samples):
            return Cost()
        agents = settings.world.agents
        rate = len(samples) / _chances(self.parts).total()
        if not rule.forks:
            rate = max(1, agents // 4) / agents
        accepted = sum(min(rule.per_persona, rate * n) for n in _chances(trees).values())
        trained = samples + selection.rejected
        rows = [row for sample in trained for row in sample.conversation.examples(sample.labelled)]
        tokens = sum(len(row["input_ids"]) for row in rows) * settings.train.epochs
        cost = Cost(trained=tokens, disk=_bytes(rows)) + _replay(rows, settings.train)
        return cost * (accepted / len(samples))


def _replay(rows: Sequence[Mapping[str, Any]], train: TrainSettings) -> Cost:
    """As if each answer took half of what it may."""
    answered = labelled(rows) * train.replay.share / (1 - train.replay.share)
    calls = answered / (train.replay.tokens / 2)
    prompt = calls * _REPLAY_PROMPT
    tokens = prompt + answered
    return Cost(calls, prompt, tokens, answered, trained=tokens * train.epochs, disk=15 * tokens)


async def live_part(
    trees: Sequence[Tree],
    settings: Settings,
    prompts: Prompts,
    mocks_for: Callable[[float], MockModels],
    by_chance: bool = False,
) -> Lived:
    """`by_chance` is the floor, where only the referee is a model."""
    world = settings.world
    agents, steps = _MOST[world.clock]
    mocks = mocks_for(min(1, agents / world.agents))
    policy = Role(RandomEngine(), settings.policy) if by_chance else mocks.role(settings.policy)
    referee = settings.referee.role(settings.policy)
    faculties = Faculties.of(settings.mind, settings.policy)
    society = Society(world, prompts, policy, mocks.role(referee) if referee else None, faculties)
    clock = TownClock(society, settings.town, faculties) if world.clock == "town" else society
    lived, calls = Lived([], {}, {}), 0
    for tree in trees:
        if calls < _CALLS:
            lived.parts.append(_part(tree, agents, steps))
            calls += await _live(clock, lived, mocks)
    return lived


def _part(tree: Tree, agents: int, steps: int) -> Tree:
    """A cast's order keeps acquaintances together."""
    names = tree.cast.names[:agents]
    cast = replace(tree.cast, personas={name: tree.cast.personas[name] for name in names})

    def kept(node: Node) -> Node:
        return node if names == tree.cast.names else replace(node, focal=names[: len(node.focal)])

    forks = [[[kept(n) for n in branch if n.week <= steps] for branch in f] for f in tree.forks]
    return Tree(cast, [fork for fork in forks if fork[0]])


async def _live(clock: Clock, lived: Lived, mocks: MockModels) -> int:
    """The latest of the parts. Returns how many replies it took."""
    cast, calls = lived.parts[-1].cast, 0
    trunk: Any = settle_in(cast), {name: Stream() for name in cast.names}
    for fork in lived.parts[-1].forks:
        start = trunk
        for branch in fork:
            residents, streams = start
            for node in branch:
                streams = {name: stream.fork() for name, stream in streams.items()}
                seeds = node.seeds(cast)
                lives = await clock.live(cast, node.week, residents, streams, seeds, lambda _: None)
                lived.weeks[node] = week = Week(node, lives)
                cost = mocks.spent() + Cost(disk=_bytes(week_rows(week)))
                lived.costs[node] = cost * (1 / len(lives))
                calls += sum(len(life.thread.turns) for life in lives.values())
                residents = week.residents
                if node.on_trunk:
                    trunk = residents, streams
    return calls


def _chances(trees: Iterable[Tree]) -> Counter[str]:
    """The most weeks that can be accepted of each persona."""
    trunks = ((tree, node) for tree in trees for node in nodes_of(tree.forks) if node.on_trunk)
    return Counter(name for tree, node in trunks for name in node.focal or tree.cast.names)


def _mean(costs: Sequence[Cost]) -> Cost:
    return sum(costs, Cost()) * (1 / len(costs))


def _bytes(rows: Iterable[Mapping[str, Any]]) -> int:
    lines = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) for row in rows)
    return sum(len(line.encode()) + 1 for line in lines)
