"""What a stage's worlds will cost, from a part of them that stand-ins live."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lifereward.commands.estimate.mock_models import Cost, MockModels
from reward.accept import assign_credit
from reward.candidates import Candidate, score_fork, score_years
from reward.rewards import Reward, load_reward
from runtime.config.plugins import is_plugin
from runtime.engines.random_engine import random_role
from sim.environment import Environment, WorldState
from sim.policies import Changes
from sim.record import Node, Week, week_rows
from sim.tree import Tree, nodes_of
from training.settings import Settings, TrainSettings
from training.trainer.samples import count_labels, examples_of

# The most residents and steps that are lived. In a town, talk depends on how crowded it is.
_MOST = {"week": (8, 12), "town": (50, 2)}
_REPLAY_PROMPT = 40  # tokens, with the chat template
_CALLS = 2000  # further worlds are lived until so many are made


@dataclass(frozen=True)
class _Scored:
    """Weeks in memory, as the `ScoredRollout` of a shipped rule."""

    groups: Sequence[Sequence[Candidate]]
    reward: Reward
    weeks: Mapping[Node, Week]

    def week(self, node: Node) -> Week:
        return self.weeks[node]

    def replay(self, node: Node, changes: Changes) -> Week:
        raise NotImplementedError("no shipped rule replays a week")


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
            groups += (score_fork if rule.forks else score_years)(lived, reward, rule.others)
        uncapped = rule.model_copy(update={"per_persona": len(self.weeks)})
        if is_plugin(rule.rule):  # it may replay weeks, and these have no record
            uncapped = uncapped.model_copy(update={"rule": "fork"})
        selection = assign_credit(_Scored(groups, reward, self.weeks), uncapped, 0)
        samples = selection.accepted
        if not samples:
            return Cost()
        agents = settings.world.agents
        rate = len(samples) / _chances(self.parts).total()
        if not rule.forks:
            rate = max(1, agents // 4) / agents
        accepted = sum(min(rule.per_persona, rate * n) for n in _chances(trees).values())
        rows = [
            row
            for credit in selection.credits
            for row in examples_of(credit.conversation, credit.turns, tokenize=lambda reply: [])
        ]
        tokens = sum(len(row["input_ids"]) for row in rows) * settings.train.epochs
        cost = Cost(trained=tokens, disk=_bytes(rows)) + _replay(rows, settings.train)
        return cost * (accepted / len(samples))


def _replay(rows: Sequence[Mapping[str, Any]], train: TrainSettings) -> Cost:
    """As if each answer took half of what it may."""
    answered = count_labels(rows) * train.replay.share / (1 - train.replay.share)
    calls = answered / (train.replay.tokens / 2)
    prompt = calls * _REPLAY_PROMPT
    tokens = prompt + answered
    return Cost(calls, prompt, tokens, answered, trained=tokens * train.epochs, disk=15 * tokens)


async def live_part(
    trees: Sequence[Tree],
    settings: Settings,
    mocks_for: Callable[[float], MockModels],
    by_chance: bool = False,
) -> Lived:
    """`by_chance` is the floor, where only the referee is a model."""
    world = settings.world
    agents, steps = _MOST[world.clock]
    mocks = mocks_for(min(1, agents / world.agents))
    policy = random_role(settings.policy) if by_chance else mocks.role(settings.policy)
    referee = settings.referee.role(settings.policy)
    environment = Environment.of(settings.environment)
    environment = environment.with_models(policy, mocks.role(referee) if referee else None)
    lived, calls = Lived([], {}, {}), 0
    for tree in trees:
        if calls < _CALLS:
            lived.parts.append(_part(tree, agents, steps))
            calls += await _live(environment, lived, mocks)
    return lived


def _part(tree: Tree, agents: int, steps: int) -> Tree:
    """A cast's order keeps acquaintances together."""
    names = tree.cast.names[:agents]
    cast = replace(tree.cast, personas={name: tree.cast.personas[name] for name in names})

    def kept(node: Node) -> Node:
        return node if names == tree.cast.names else replace(node, focal=names[: len(node.focal)])

    forks = [[[kept(n) for n in branch if n.week <= steps] for branch in f] for f in tree.forks]
    return Tree(cast, [fork for fork in forks if fork[0]])


async def _live(environment: Environment, lived: Lived, mocks: MockModels) -> int:
    """The latest of the parts. Returns how many replies it took."""
    cast, calls = lived.parts[-1].cast, 0
    trunk = WorldState.start(cast)
    for fork in lived.parts[-1].forks:
        start = trunk
        for branch in fork:
            state = start
            for node in branch:
                week, state = await environment.step(cast, node, state)
                lived.weeks[node] = week
                cost = mocks.spent() + Cost(disk=_bytes(week_rows(week)))
                lived.costs[node] = cost * (1 / len(week.lives))
                calls += sum(len(life.thread.turns) for life in week.lives.values())
                if node.on_trunk:
                    trunk = state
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
