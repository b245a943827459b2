"""Measures how well a rollout's residents lived, and what they did."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from statistics import fmean

from eval.habits import Diversity, Resting
from reward.life import PARTS, score
from reward.settings import RewardSettings
from runtime.llm.conversation import Usage
from sim.record import Trajectory, Week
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

    @property
    def by_world(self) -> dict[str, float]:
        """Each world's mean life reward."""
        return {world: means["life_reward"] for world, means in self.worlds.items()}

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


def measure(weeks: Iterable[Week], weights: RewardSettings) -> Wellbeing:
    """Returns the rewards, the behaviour and the token usage of these weeks, in one pass."""
    rewards: dict[str, list[float]] = defaultdict(list)  # by part
    rewards_by_world: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    resting_by_world: dict[str, Resting] = defaultdict(Resting)
    behaviour = _Behaviour()
    usage = Usage()
    for week in weeks:
        world = week.node.world
        for name, scored in score(week.residents, weights).items():
            for part in ("life_reward", *PARTS):
                rewards[part].append(getattr(scored, part))
                rewards_by_world[world][part].append(getattr(scored, part))
            trajectory = week.lives[name]
            behaviour.add(name, trajectory)
            resting_by_world[world].add(trajectory.events)
            usage += trajectory.usage

    all_resting = Resting()
    rest_gaps = {}
    for world, resting in resting_by_world.items():
        all_resting.days.update(resting.days)
        rest_gaps[world] = resting.metrics.get("rest_gap")
    agent_weeks = len(rewards["life_reward"])
    behaviour_metrics = behaviour.metrics(agent_weeks) | all_resting.metrics
    return Wellbeing(
        worlds={world: _means(parts) for world, parts in rewards_by_world.items()},
        means=_means(rewards),
        behaviour=behaviour_metrics,
        usage=usage,
        agent_weeks=agent_weeks,
        rest_gaps=rest_gaps,
        entropy_as_sampled=behaviour.has_keys,
    )


def _means(parts: dict[str, list[float]]) -> dict[str, float]:
    return {part: fmean(values) for part, values in parts.items()}
