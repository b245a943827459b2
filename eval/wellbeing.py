"""How well a rollout's residents lived, and what they did."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from statistics import fmean

from eval.habits import Diversity, Resting
from reward.life import PARTS, score
from reward.settings import RewardSettings
from runtime.llm.conversation import Usage
from sim.record import Week
from sim.state.resident import ACTIVITIES, OUTINGS, SPEECH

_FAULTS = ("fallback", "cut_off", "thought_cut_off", "out_of_character")


@dataclass(frozen=True)
class Wellbeing:
    """Means are over residents and the ends of their weeks."""

    worlds: dict[str, dict[str, float]]  # each one's means
    means: dict[str, float]
    behaviour: dict[str, float]
    usage: Usage
    agent_weeks: int
    rest_gaps: dict[str, float | None]  # by world

    @property
    def by_world(self) -> dict[str, float]:
        return {world: means["life_reward"] for world, means in self.worlds.items()}

    @property
    def metrics(self) -> dict[str, float]:
        tokens = {f"tokens_{kind}": count for kind, count in asdict(self.usage).items()}
        return {
            **self.means,
            **self.behaviour,
            **tokens,
            "tokens_computed": self.usage.computed,
            "agent_weeks": self.agent_weeks,
            "tokens_per_agent_week": self.usage.computed / self.agent_weeks,
        }


def measure(weeks: Iterable[Week], weights: RewardSettings) -> Wellbeing:
    worlds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    parts: dict[str, list[float]] = defaultdict(list)
    days: Counter[str] = Counter()
    replies: Counter[str] = Counter()
    surprisals = []
    diversity = Diversity()
    resting: dict[str, Resting] = defaultdict(Resting)
    usage, utterances = Usage(), 0
    for week in weeks:
        for name, scored in score(week.residents, weights).items():
            life = week.lives[name]
            for part in ("life_reward", *PARTS):
                for values in (parts, worlds[week.node.world]):
                    values[part].append(getattr(scored, part))
            days.update(e.what for e in life.events if e.kind in ("activity", "outing"))
            utterances += sum(e.kind in SPEECH and e.actor == name for e in life.events)
            usage += life.usage
            resting[week.node.world].add(life.events)
            for turn in life.thread.turns:
                replies["all"] += 1
                for fault in _FAULTS:
                    replies[fault] += getattr(turn, fault)
                if not turn.free_text and not turn.fallback:
                    surprisals.append(turn.surprisal)
                if turn.free_text and not turn.fallback:
                    diversity.add(turn.reply)
    agent_weeks = len(parts["life_reward"])
    pastimes = (*ACTIVITIES, *OUTINGS, "event")
    behaviour = {f"activity_{what}": days[what] / (days.total() or 1) for what in pastimes}
    behaviour |= {
        # The mean surprisal of sampled choices estimates the entropy over the allowed options.
        "entropy": fmean(surprisals or [0]),
        "utterances_per_agent_week": utterances / agent_weeks,
        **{f"{fault}_rate": replies[fault] / replies["all"] for fault in _FAULTS},
        **diversity.metrics,
        **Resting(sum((world.days for world in resting.values()), Counter())).metrics,
    }
    by_world = {world: _means(values) for world, values in worlds.items()}
    gaps = {world: rests.metrics.get("rest_gap") for world, rests in resting.items()}
    return Wellbeing(by_world, _means(parts), behaviour, usage, agent_weeks, gaps)


def _means(parts: dict[str, list[float]]) -> dict[str, float]:
    return {part: fmean(values) for part, values in parts.items()}
