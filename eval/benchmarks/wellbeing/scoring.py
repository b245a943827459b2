"""Scores how some of a world's residents fared, from its record."""

from collections.abc import Collection, Mapping, Sequence
from statistics import fmean

from eval.society.alliances import Alliances
from eval.society.disputes import Disputes
from eval.society.episodes import happenings
from eval.society.sharing import Sharing
from reward.life import PARTS, Score, score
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
    """Returns the scores of the residents named in `scored`.

    Each is a mean over the ends of their weeks, or a rate per agent-week.
    """
    rewards: list[Score] = []
    trajectories: list[Trajectory] = []
    for week in weeks:
        everyone = score(week.residents, weights)
        rewards += [reward for name, reward in everyone.items() if name in scored]
        trajectories += [week.lives[name] for name in scored]

    scores = {}
    for part in ("life_reward", *PARTS):
        scores[part] = fmean(getattr(reward, part) for reward in rewards)
    scores["satisfaction"] = fmean(_satisfaction(trajectory.state) for trajectory in trajectories)

    plans_kept = []
    for trajectory in trajectories:
        plans_kept += _plans_kept(trajectory, settings.days)
    if plans_kept:
        scores["plans_carried_out"] = fmean(plans_kept)

    counts = _social_counts(scored, start, weeks)
    if not settings.dealings:
        del counts["sharing_rate"]
    for name, count in counts.items():
        scores[name] = count / len(trajectories)
    return scores


def _satisfaction(me: Resident) -> float:
    return (me.mood + me.belonging + me.esteem + me.comfort) / 400


def _plans_kept(trajectory: Trajectory, days: int) -> list[bool]:
    """Returns, for each plan of the week, whether two days (or the only one) went on its focus."""
    own = [event for event in trajectory.events if event.actor == trajectory.resident]
    activities = [event.what for event in own if event.kind == "activity"]
    # The fallbacks for a plan and for a day agree, though nobody meant either.
    meant = not any(turn.fallback for turn in trajectory.thread.turns if turn.kind == "plan")
    focuses = [event.what for event in own if event.kind == "plan"]
    return [meant and activities.count(focus) >= min(2, days) for focus in focuses]


def _social_counts(
    scored: Collection[str], start: Mapping[str, Resident], weeks: Sequence[Week]
) -> dict[str, float]:
    """Counts the new alliances, the offences and the acts of sharing of the `scored` residents."""
    alliances, disputes, sharing = Alliances(), Disputes(), Sharing()
    # A week 0 tells the alliances that the world began with from those of its first week.
    at_start = {name: Trajectory(name, me, (), Conversation("")) for name, me in start.items()}
    alliances.add(Week(Node(weeks[0].node.world, 0), at_start), ())
    old_alliances = len(alliances.result())
    for week in weeks:
        happened = happenings(week)
        for chronicle in (alliances, disputes, sharing):
            chronicle.add(week, happened)

    allies = []
    for alliance in alliances.result()[old_alliances:]:
        allies += alliance["people"]
    offenders = [dispute["people"][0] for dispute in disputes.result()]
    givers = []
    for acts in sharing.result().values():
        givers += [giver for _, giver, _, _ in acts]
    return {
        "alliance_rate": sum(name in scored for name in allies) / 2,  # each has two members
        "dispute_rate": sum(name in scored for name in offenders),
        "sharing_rate": sum(name in scored for name in givers),
    }
