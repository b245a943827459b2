"""A rollout folder as a credit rule sees it: scored, and with weeks that can be lived again."""

import asyncio
import importlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from reward.candidates import Candidate, score_fork, score_weeks, score_years
from reward.credit import Alternative, Credit
from reward.rewards import load_reward
from reward.valuing import Valuer, Values
from reward.variations import changes_beside_scenes
from reward.wordiness import Wordiness
from runtime.errors import BadInput
from runtime.progress import progress
from sim.environment import Environment, WorldState
from sim.policies import Changes
from sim.record import Node, Week, read_week, read_weeks
from sim.rollout import state_before, weeks_with_starts
from sim.siblings import Change, Sibling, read_siblings
from sim.stand_in import StandIn
from sim.tree import read_forks
from sim.worlds.cast_file import read_cast
from sim.worlds.casts import Cast
from training.run.inputs import CODE
from training.run.manifest import Manifest
from training.settings import Settings

_WORTH_PROCESSES = 3000  # replayed agent-weeks; fewer take less time than starting the processes

_Task = tuple[Cast, WorldState, list[Week], Sequence[Change | Sibling]]  # for `Valuer.values`


class RecordedRollout:
    """It is the `ScoredRollout` that a credit rule is given."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._folder, self._manifest, self._settings = folder, manifest, manifest.settings
        self._last_replayed: tuple[Week, Cast, WorldState] | None = None
        self._stand_in = StandIn()
        self.reward = load_reward(manifest.settings.reward)
        self.wordiness = Wordiness()
        self.replays = 0  # of whole weeks, for `alternatives`
        self.groups = self._score()

    def week(self, node: Node) -> Week:
        return read_week(node.path(self._folder))

    def replay(self, node: Node, changes: Changes) -> Week:
        if self._last_replayed is None or self._last_replayed[0].node != node:
            cast = read_cast(self._folder, node.world)
            self._last_replayed = self.week(node), cast, state_before(self._folder, cast, node)
        recorded, cast, before = self._last_replayed
        replaying = self._environment.replaying(recorded, changes)
        week, _ = asyncio.run(replaying.step(cast, node, before))
        return week

    def alternatives(
        self, credits: Sequence[Credit], seed: int
    ) -> list[Mapping[int, Sequence[Alternative]]]:
        from joblib import Parallel, cpu_count, delayed  # slow to import

        sound: dict[Node, dict[str, Sequence[int]]] = defaultdict(dict)
        for credit in credits:
            sound[credit.node][credit.candidate.resident] = list(credit.turns)
        work = len(credits) * self._settings.accept.replays
        processes = min(cpu_count(), len(sound)) if work >= _WORTH_PROCESSES else 1
        # Importing our package first lets a process run beside a user's own `reward.py`.
        parallel = Parallel(
            processes,
            return_as="generator",
            initializer=importlib.import_module,
            initargs=("lifereward",),
        )
        tasks = self._tasks(sound, seed)
        values: dict[Node, Values] = {}
        with progress("Credit", len(sound)) as advance:
            calls = (delayed(_value)(self._settings, self._stand_in, task) for task in tasks)
            for node, of_the_week in parallel(calls):
                values[node] = of_the_week
                self.replays += sum(len(alternatives) - 1 for alternatives in of_the_week.values())
                advance(1)
        return [_of_credit(credit, values[credit.node]) for credit in credits]

    def _tasks(
        self, sound: Mapping[Node, Mapping[str, Sequence[int]]], seed: int
    ) -> Iterator[_Task]:
        """Yields the work for each week that has sound turns."""
        for cast, weeks in weeks_with_starts(self._folder):
            window: list[Week] = []
            for before, week in weeks:
                window = self._window(window, week)
                if week.node in sound:
                    yield cast, before, window, self._variations(week, sound[week.node], seed)

    def _variations(
        self, week: Week, sound: Mapping[str, Sequence[int]], seed: int
    ) -> Sequence[Change | Sibling]:
        if any(turn.key is None for life in week.lives.values() for turn in life.thread.turns):
            raise BadInput(
                f"accept.rule: {self._folder} was recorded by version 0.1.0, and can't be "
                "replayed. Use accept.rule=advantage here, or start a new run."
            )
        siblings = self._siblings(week, sound) if self._environment.needs_siblings else []
        if self._environment.judges_words:
            return siblings
        changes = changes_beside_scenes(week, sound, self._settings.accept, len(siblings), seed)
        return [*siblings, *changes]

    def _siblings(self, week: Week, sound: Mapping[str, Sequence[int]]) -> list[Sibling]:
        siblings = read_siblings(self._folder, week, self._settings.accept.sibling_budget)
        if siblings is None:
            raise BadInput(
                "accept.rule: with scenes, or a referee that judges words, counterfactual credit "
                f"needs siblings from the model, which {self._folder} lacks for these "
                "accept.replays and accept.siblings. `lifereward simulate --fork` or `iterate` "
                "samples them."
            )
        return [sibling for sibling in siblings if sibling.resident in sound and sibling.is_sound]

    @cached_property
    def _environment(self) -> Environment:
        environment, kind = Environment.of(self._settings.environment), self._settings.referee.kind
        if environment.referee_digest != self._manifest.digests.get("referee.kind" + CODE, kind):
            raise BadInput(
                f"referee.kind: {kind} has been edited since it judged this rollout, so a week "
                "can't be replayed. Undo the edit."
            )
        return environment

    def _score(self) -> list[list[Candidate]]:
        """Scores a fork by its branches, and an unforked world by its years or its weeks."""
        accept, year = self._settings.accept, self._settings.world.year
        by_week = accept.method == "counterfactual" and self._manifest.kind == "training"
        groups = []
        for fork in read_forks(self._folder):
            if len(fork) > 1:
                branches = [list(self._read(branch)) for branch in fork]
                groups += score_fork(branches, self.reward, accept.others)
            elif by_week:
                window: list[Week] = []
                for week in self._read(fork[0]):
                    window = self._window(window, week)
                    groups.append(score_weeks(window, self.reward, accept.others))
            else:
                (nodes,) = fork
                starts = range(0, len(nodes), year)
                years = (list(self._read(nodes[start : start + year])) for start in starts)
                groups += score_years(years, self.reward, accept.others)
        return groups

    def _window(self, earlier: Sequence[Week], week: Week) -> list[Week]:
        """Returns the weeks that the reward gets for this one, so that it can measure a change."""
        return [*earlier, week][-self._settings.fork.window :]

    def _read(self, nodes: Iterable[Node]) -> Iterator[Week]:
        for week in read_weeks(self._folder, nodes):
            self.wordiness.add(week)
            if self._settings.accept.method == "counterfactual":  # no other rule asks it
                self._stand_in.observe(week)
            yield week.without_conversations()


def _value(settings: Settings, stand_in: StandIn, task: _Task) -> tuple[Node, Values]:
    """It may run in another process, so it loads the environment and the reward itself."""
    cast, before, window, variations = task
    environment = Environment.of(settings.environment).without_memories()
    valuer = Valuer(environment, load_reward(settings.reward), settings.accept.others, stand_in)
    return window[-1].node, asyncio.run(valuer.values(cast, before, window, variations))


def _of_credit(credit: Credit, values: Values) -> dict[int, Sequence[Alternative]]:
    found: dict[int, Sequence[Alternative]] = {}
    for number in credit.turns:
        key = credit.conversation.turns[number].key
        if key and (credit.candidate.resident, key) in values:
            found[number] = values[credit.candidate.resident, key]
    return found
