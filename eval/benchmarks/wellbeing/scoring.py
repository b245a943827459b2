"""How some of a world's residents fared, from its record."""

from collections.abc import Collection, Mapping, Sequence
from statistics import fmean

from eval.society.alliances import Alliances
from eval.society.disputes import Disputes
from eval.society.episodes import happenings
from eval.society.sharing import Sharing
from reward.life import PARTS, score
from reward.settings import RewardSettings
from runtime.llm.conversation import Conversation
from sim.record import Node, Trajectory, Week
from sim.settings import WorldSettings
from sim.state.resident import Resident


def fared(
    scored: Collection[str],
    start: Mapping[str, Resident],
    weeks: Sequence[Week],
    settings: WorldSettings,
    weights: RewardSettings,
) -> dict[str, float]:
    """Means over the ends of the weeks of the `scored`, and rates per week of theirs."""
    rewards = [s for w in weeks for n, s in score(w.residents, weights).items() if n in scored]
    lives = [week.lives[name] for week in weeks for name in scored]
    scores = {part: fmean(getattr(s, part) for s in rewards) for part in ("life_reward", *PARTS)}
    scores["satisfaction"] = fmean(_satisfaction(life.state) for life in lives)
    if plans := [kept for life in lives for kept in _plans_kept(life, settings.days)]:
        scores["plans_carried_out"] = fmean(plans)
    counts = _social_life(scored, start, weeks)
    if not settings.dealings:
        del counts["sharing_rate"]
    return scores | {name: count / len(lives) for name, count in counts.items()}


def _satisfaction(me: Resident) -> float:
    return (me.mood + me.belonging + me.esteem + me.comfort) / 400


def _plans_kept(life: Trajectory, days: int) -> list[bool]:
    own = [event for event in life.events if event.actor == life.resident]
    spent = [event.what for event in own if event.kind == "activity"]
    # The fallbacks for a plan and for a day agree, though nobody meant either.
    meant = not any(turn.fallback for turn in life.thread.turns if turn.kind == "plan")
    plans = (event.what for event in own if event.kind == "plan")
    return [meant and spent.count(focus) >= min(2, days) for focus in plans]


def _social_life(
    scored: Collection[str], start: Mapping[str, Resident], weeks: Sequence[Week]
) -> dict[str, float]:
    alliances, disputes, sharing = Alliances(), Disputes(), Sharing()
    # A week 0 tells the alliances that the world began with from those of its first week.
    lives = {name: Trajectory(name, me, (), Conversation("")) for name, me in start.items()}
    alliances.add(Week(Node(weeks[0].node.world, 0), lives), ())
    old = len(alliances.result())
    for week in weeks:
        happened = happenings(week)
        for chronicle in (alliances, disputes, sharing):
            chronicle.add(week, happened)
    allies = (name for alliance in alliances.result()[old:] for name in alliance["people"])
    offenders = (dispute["people"][0] for dispute in disputes.result())
    givers = (giver for acts in sharing.result().values() for _, giver, _, _ in acts)
    return {
        "alliance_rate": sum(name in scored for name in allies) / 2,
        "dispute_rate": sum(name in scored for name in offenders),
        "sharing_rate": sum(name in scored for name in givers),
    }
