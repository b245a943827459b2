"""Measures how well a rollout's residents lived, and what they did."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from statistics import fmean

from eval.habits import Diversity, Resting
from eval.paired import Change, Sample, change
from eval.yardsticks import LIFE, Scorer, Yardstick
from reward.life import PARTS, score
from reward.settings import RewardSettings
from runtime.llm.conversation import Usage
from sim.record import Digest, Trajectory, Week
from sim.state.resident import ACTIVITIES, OUTINGS, SPEECH

_FAULTS = ("fallback", "cut_off", "thought_cut_off", "out_of_character")


@dataclass(frozen=True)
class Wellbeing:
    """A rollout's measures. Its means are over residents and the ends of their weeks."""

    worlds: dict[str, dict[str, float]]  # each one's means
    means: dict[str, float]
    behaviour: dict[str, float]
    usage: Usage
    agent_weeks: int
    rest_gaps: dict[str, float | None]  # by world
    # The first release, whose turns have no keys, took surprisal before temperature and top-k.
    entropy_as_sampled: bool = True
    # By world, the first one with which it shares people. Worlds that aren't listed share none.
    units: Mapping[str, str] = field(default_factory=dict)
    digest: str = ""  # of what happened

    def over(self, base: "Wellbeing", metric: str = LIFE) -> Change:
        """Returns how one of the means differs from that of `base`, in the same worlds."""
        return change([base._sample(metric)], [self._sample(metric)])

    def unit_of(self, world: str) -> str:
        return self.units.get(world, world)

    def _sample(self, metric: str) -> Sample:
        by_unit = defaultdict(list)
        for world, means in self.worlds.items():
            by_unit[self.unit_of(world)].append(means[metric])
        return by_unit

    @property
    def metrics(self) -> dict[str, float]:
        """The figures of the whole rollout in one flat dictionary, for logging."""
        tokens = {f"tokens_{kind}": count for kind, count in asdict(self.usage).items()}
        return {
            **self.means,
            **self.behaviour,
            **tokens,
            "tokens_computed": self.usage.computed,
            "agent_weeks": self.agent_weeks,
            "tokens_per_agent_week": self.usage.computed / self.agent_weeks,
        }


class _Behaviour:
    """Counts what residents did with their days, and how their replies came out."""

    def __init__(self) -> None:
        self._days: Counter[str] = Counter()  # by pastime
        self._utterances = 0
        self._replies = 0
        self._faults: Counter[str] = Counter()
        self._surprisals: list[float] = []  # of valid choices
        self._diversity = Diversity()  # of valid free text
        self.has_keys = True

    def add(self, name: str, trajectory: Trajectory) -> None:
        for event in trajectory.events:
            if event.kind in ("activity", "outing"):
                self._days[event.what] += 1
            if event.kind in SPEECH and event.actor == name:
                self._utterances += 1
        for turn in trajectory.thread.turns:
            self._replies += 1
            self.has_keys &= turn.key is not None
            for fault in _FAULTS:
                self._faults[fault] += getattr(turn, fault)
            if turn.fallback:
                continue
            if turn.free_text:
                self._diversity.add(turn.reply)
            else:
                self._surprisals.append(turn.surprisal)

    def metrics(self, agent_weeks: int) -> dict[str, float]:
        metrics = {}
        days = self._days.total() or 1
        for pastime in (*ACTIVITIES, *OUTINGS, "event"):
            metrics[f"activity_{pastime}"] = self._days[pastime] / days
        # The mean surprisal of sampled choices estimates the entropy over the allowed options.
        metrics["entropy"] = fmean(self._surprisals) if self._surprisals else 0.0
        metrics["utterances_per_agent_week"] = self._utterances / agent_weeks
        for fault in _FAULTS:
            metrics[f"{fault}_rate"] = self._faults[fault] / self._replies
        metrics.update(self._diversity.metrics)
        return metrics


def measure(
    weeks: Iterable[Week], weights: RewardSettings, yardsticks: Sequence[Yardstick] = ()
) -> Wellbeing:
    """Returns the rewards, the behaviour and the token usage of these weeks, in one pass.

    `yardsticks` are for unforked worlds, whose weeks come world by world.
    """
    scorer = Scorer([yardstick for yardstick in yardsticks if yardstick.name != LIFE])
    rewards: dict[str, list[float]] = defaultdict(list)  # by part
    rewards_by_world: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    resting_by_world: dict[str, Resting] = defaultdict(Resting)
    behaviour = _Behaviour()
    usage, digest = Usage(), Digest()
    for week in weeks:
        world = week.node.world
        scorer.add(week)
        digest.add(week)
        for name, scored in score(week.residents, weights).items():
            for part in (LIFE, *PARTS):
                rewards[part].append(getattr(scored, part))
                rewards_by_world[world][part].append(getattr(scored, part))
            trajectory = week.lives[name]
            behaviour.add(name, trajectory)
            resting_by_world[world].add(trajectory.events)
            usage += trajectory.usage

    agent_weeks = len(rewards[LIFE])
    for world, scores in scorer.by_world().items():
        for name, value in scores.items():
            rewards[name].append(value)
            rewards_by_world[world][name].append(value)

    all_resting = Resting()
    rest_gaps = {}
    for world, resting in resting_by_world.items():
        all_resting.days.update(resting.days)
        rest_gaps[world] = resting.metrics.get("rest_gap")
    behaviour_metrics = behaviour.metrics(agent_weeks) | all_resting.metrics
    return Wellbeing(
        worlds={world: _means(parts) for world, parts in rewards_by_world.items()},
        means=_means(rewards),
        behaviour=behaviour_metrics,
        usage=usage,
        agent_weeks=agent_weeks,
        rest_gaps=rest_gaps,
        entropy_as_sampled=behaviour.has_keys,
        digest=str(digest),
    )


def _means(parts: dict[str, list[float]]) -> dict[str, float]:
    return {part: fmean(values) for part, values in parts.items()}
