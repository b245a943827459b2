"""Estimates what a stage's worlds will cost, by rolling a part of them out with mock models."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from lifereward.commands.estimate.mock_models import Cost, MockModels
from reward.accept import assign_credit
from reward.candidates import Candidate, score_fork, score_weeks, score_years
from reward.credit import Alternative, Credit, Selection
from reward.rewards import Reward, load_reward
from reward.settings import AcceptSettings
from reward.variations import other_options, sibling_changes
from runtime.config.plugins import is_plugin
from runtime.engines.random_engine import random_role
from runtime.llm.conversation import Turn
from sim.environment import Environment, WorldState
from sim.policies import Changes
from sim.record import Node, Week, week_rows
from sim.tree import Tree, nodes_of
from training.settings import Settings, TrainSettings
from training.trainer.samples import Example, count_labels, examples_of

# How much of a world is rolled out, by its clock. In a town, talk depends on how crowded it is.
_MOST_RESIDENTS = {"week": 8, "town": 50}
_MOST_STEPS = {"week": 12, "town": 2}
_ENOUGH_CALLS = 2000  # no further world is rolled out once this many calls have been made
_SIBLINGS_TRIED = 3  # in each week
_REPLAY_PROMPT = 40  # tokens, with the chat template
_REPLAY_BYTES_A_TOKEN = 15  # on disk


@dataclass(frozen=True)
class _Scored:
    """Weeks in memory, as the `ScoredRollout` of a shipped rule."""

    groups: Sequence[Sequence[Candidate]]
    reward: Reward
    weeks: Mapping[Node, Week]

    def week(self, node: Node) -> Week:
        return self.weeks[node]

    def replay(self, node: Node, changes: Changes) -> Week:
        raise NotImplementedError("no shipped rule replays a week by itself")

    def alternatives(
        self, credits: Sequence[Credit], seed: int
    ) -> list[dict[int, Sequence[Alternative]]]:
        """Gives every turn its options with made-up values, since only their size counts here."""

        def made_up(turn: Turn) -> Sequence[Alternative]:
            replies = [turn.reply, *([turn.reply] if turn.free_text else other_options(turn))]
            return [Alternative(reply, 1 / (7 + place)) for place, reply in enumerate(replies)]

        return [
            {number: made_up(credit.conversation.turns[number]) for number in credit.turns}
            for credit in credits
        ]


@dataclass(frozen=True)
class MockRollout:
    """The parts of a stage's worlds that mock models rolled out, and what each week cost."""

    parts: list[Tree]
    weeks: dict[Node, Week]
    costs: dict[Node, Cost]  # for one resident

    def cost(self, trees: Sequence[Tree]) -> Cost:
        """Returns the cost of rolling out these whole worlds.

        A week beyond those that were rolled out costs the mean of their later half.
        """
        by_week = defaultdict(list)
        for node, cost in self.costs.items():
            by_week[node.week].append(cost)
        means = {week: _mean(costs) for week, costs in by_week.items()}
        later = _mean([cost for week, cost in means.items() if week > len(means) // 2])

        counts: Counter[int] = Counter()
        for tree in trees:
            counts.update(node.week for node in nodes_of(tree.forks))
        per_resident = Cost()
        for week, count in counts.items():
            per_resident += means.get(week, later) * count
        return per_resident * len(trees[0].cast.names)

    def training(self, trees: Sequence[Tree], settings: Settings) -> Cost:
        """Returns the mean cost of training on what these whole worlds would have accepted."""
        selection = self._select(settings)
        samples = len(selection.accepted)
        if not samples:
            return Cost()
        if settings.accept.rule == "advantage":  # the top quarter
            rate = max(1, settings.world.agents // 4) / settings.world.agents
        else:
            rate = samples / _chances(self.parts).total()
        cap = settings.accept.per_persona
        accepted = sum(min(cap, rate * chances) for chances in _chances(trees).values())

        rows: list[Example] = []
        for credit in selection.credits:
            rows += examples_of(credit.conversation, credit.turns)
        tokens = sum(len(row["input_ids"]) for row in rows) * settings.train.epochs
        rounds = fmean(1 + min(n, settings.train.history) for n in range(settings.iterations))
        cost = (Cost(trained=tokens) + replay_cost(rows, settings.train)) * rounds
        return (cost + Cost(disk=_jsonl_bytes(rows))) * (accepted / samples)

    def _select(self, settings: Settings) -> Selection:
        """Applies the run's reward and rule to the mock weeks, with no cap for a persona."""
        accept, reward = settings.accept, load_reward(settings.reward)
        groups = []
        for part in self.parts:
            for fork in part.forks:
                branches = [self._weeks_of(branch) for branch in fork]
                if accept.method == "counterfactual":
                    groups += [score_weeks([week], reward, accept.others) for week in branches[0]]
                else:
                    score = score_fork if accept.forks else score_years
                    groups += score(branches, reward, accept.others)
        uncapped = accept.model_copy(update={"per_persona": len(self.weeks)})
        if is_plugin(accept.rule):  # it may replay weeks, and these have no record
            uncapped = uncapped.model_copy(update={"rule": "fork"})
        return assign_credit(_Scored(groups, reward, self.weeks), uncapped, seed=0)

    def _weeks_of(self, branch: Iterable[Node]) -> list[Week]:
        return [self.weeks[node] for node in branch]


def replay_cost(rows: Sequence[Mapping[str, Any]], train: TrainSettings) -> Cost:
    """Returns what `train.replay` adds, if each of its answers takes half of its token limit."""
    answered = count_labels(rows) * train.replay.share / (1 - train.replay.share)
    calls = answered / (train.replay.tokens / 2)
    prompt = calls * _REPLAY_PROMPT
    tokens = prompt + answered
    return Cost(
        calls=calls,
        prompt=prompt,
        computed=tokens,
        generated=answered,
        trained=tokens * train.epochs,
        disk=_REPLAY_BYTES_A_TOKEN * tokens,
    )


async def roll_out_part(
    trees: Sequence[Tree],
    settings: Settings,
    texts: Sequence[str],
    random_baseline: bool = False,
    for_training: bool = False,
) -> MockRollout:
    """Rolls a part of these worlds out with mock models, whose free text is cut from `texts`.

    For the `random_baseline`, only the referee counts as a model.
    """
    world = settings.world
    agents, steps = _MOST_RESIDENTS[world.clock], _MOST_STEPS[world.clock]
    mocks = MockModels(texts, share=min(1, agents / world.agents))
    policy = random_role(settings.policy) if random_baseline else mocks.role(settings.policy)
    referee = settings.referee.role(settings.policy)
    environment = Environment.of(settings.environment)
    environment = environment.with_models(
        policy, mocks.role(referee) if referee else None, partner=mocks.role(settings.policy)
    )
    rollout = MockRollout(parts=[], weeks={}, costs={})
    samples_siblings = for_training and settings.accept.method == "counterfactual"
    accept = settings.accept if samples_siblings and environment.needs_siblings else None
    calls = 0
    for tree in trees:
        if calls >= _ENOUGH_CALLS:
            break
        calls += await _roll_out(environment, _part(tree, agents, steps), mocks, rollout, accept)
    return rollout


def _part(tree: Tree, agents: int, steps: int) -> Tree:
    """Cuts a world down to its first `agents` residents and its first `steps` steps.

    The first residents are taken because a cast's order keeps acquaintances together.
    """
    names = tree.cast.names[:agents]
    cast = replace(tree.cast, personas={name: tree.cast.personas[name] for name in names})

    def cut(branch: Sequence[Node]) -> list[Node]:
        nodes = [node for node in branch if node.week <= steps]
        if names == tree.cast.names:
            return nodes
        return [replace(node, focal=names[: len(node.focal)]) for node in nodes]

    forks = []
    for fork in tree.forks:
        branches = [cut(branch) for branch in fork]
        if branches[0]:
            forks.append(branches)
    return Tree(cast, forks)


async def _roll_out(
    environment: Environment,
    part: Tree,
    mocks: MockModels,
    rollout: MockRollout,
    siblings_by: AcceptSettings | None,
) -> int:
    """Rolls out one part, and adds it to `rollout`. Returns how many replies it took."""
    rollout.parts.append(part)
    calls = 0
    trunk = WorldState.start(part.cast)
    for fork in part.forks:
        start = trunk
        for branch in fork:
            state = start
            for node in branch:
                before = state
                week, state = await environment.step(part.cast, node, before)
                rollout.weeks[node] = week
                cost = mocks.spent() + Cost(disk=_jsonl_bytes(week_rows(week)))
                rollout.costs[node] = cost * (1 / len(week.lives))
                if siblings_by:
                    only_scenes = not environment.judges_words
                    changes = sibling_changes(week, siblings_by, part.cast.seed, only_scenes)
                    some = changes[:: len(changes) // _SIBLINGS_TRIED + 1]
                    for change in some:
                        await environment.sibling(part.cast, week, before, change)
                    each = len(changes) / (len(some) or 1) / environment.settings.world.agents
                    rollout.costs[node] += mocks.spent() * each
                calls += sum(len(trajectory.thread.turns) for trajectory in week.lives.values())
                if node.on_trunk:
                    trunk = state
    return calls


def _chances(trees: Iterable[Tree]) -> Counter[str]:
    """Returns, for each persona, the most weeks of theirs that can be accepted."""
    chances: Counter[str] = Counter()
    for tree in trees:
        for node in nodes_of(tree.forks):
            if node.on_trunk:
                chances.update(node.focal or tree.cast.names)
    return chances


def _mean(costs: Sequence[Cost]) -> Cost:
    return sum(costs, Cost()) * (1 / len(costs))


def _jsonl_bytes(rows: Iterable[Mapping[str, Any]]) -> int:
    lines = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) for row in rows)
    return sum(len(line.encode()) + 1 for line in lines)
