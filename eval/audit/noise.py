"""Measures how noisy a referee's sampled grades are, beside what they have to tell apart."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from reward.candidates import score_fork
from reward.rewards import Reward
from runtime.seeds import derive
from runtime.tasks import together
from sim.environment import Environment, WorldState
from sim.mind import Mind, MindSetup
from sim.policies import Policy
from sim.record import Node, Week
from sim.referees.rules import Referee
from sim.tree import Fork
from sim.worlds.casts import Cast


@dataclass(frozen=True)
class _Reseeded:
    """A referee's policy that samples differently each time that it judges the same scenes."""

    policy: Policy
    repeat: int

    def mind(self, setup: MindSetup) -> Mind:
        seed = derive(setup.seed, self.repeat)
        return self.policy.mind(replace(setup, seed=seed, luck=seed))


def _grading_only(referee: type[Referee]) -> type[Referee]:
    """Returns a referee that leaves the course of a week to luck, so that it can be replayed."""
    by_luck = {"next_speaker": Referee.next_speaker, "occasion": Referee.occasion}
    return type("GradingOnly", (referee,), by_luck)


async def margin_and_noise(
    environment: Environment,
    cast: Cast,
    fork: Fork,
    reward: Reward,
    on_branch: Callable[[float], None],
) -> dict[str, float]:
    """Returns by how much a resident's best candidate beats their mean, as a margin and as noise.

    The margin is over the branches of a fork. The noise is over as many repeats of the first
    branch, in which the residents' replies are replayed and only the referee samples anew.
    """
    referee = _grading_only(environment.society.referee_class)
    model = environment.society.referee_policy
    assert model, "only a model referee is audited"

    async def roll_out(nodes: Sequence[Node]) -> list[Week]:
        weeks = await environment.with_referee(referee, _Reseeded(model, 0)).run(cast, nodes)
        on_branch(1)
        return weeks

    async def judge_again(recorded: Sequence[Week], repeat: int) -> list[Week]:
        weeks = []
        state = WorldState.start(cast)
        for week in recorded:
            replaying = environment.replaying(week).with_referee(referee, _Reseeded(model, repeat))
            again, state = await replaying.step(cast, week.node, state)
            weeks.append(again)
        on_branch(1)
        return weeks

    branches = await together(roll_out(nodes) for nodes in fork)
    repeats = await together(judge_again(branches[0], repeat) for repeat in range(1, len(fork)))

    same = fmean(_share_repeated(branches[0], again) for again in repeats)
    noise = _best_over_mean([branches[0], *repeats], reward)
    return {"margin": _best_over_mean(branches, reward), "noise": noise, "replies_the_same": same}


def _best_over_mean(branches: Sequence[Sequence[Week]], reward: Reward) -> float:
    """Returns the advantage of a resident's best branch, as a mean over the residents."""
    best = []
    for group in score_fork(branches, reward, others=0):
        best.append(max(candidate.advantage for candidate in group))
    return fmean(best)


def _share_repeated(recorded: Sequence[Week], again: Sequence[Week]) -> float:
    """Returns the share of the replies in `again` that are also in `recorded`."""
    replies = _replies(again)
    return (replies & _replies(recorded)).total() / replies.total()


def _replies(weeks: Sequence[Week]) -> Counter[tuple[str, str, str]]:
    """Counts the replies, by the resident, the kind of request and the text."""
    replies: Counter[tuple[str, str, str]] = Counter()
    for week in weeks:
        for trajectory in week.lives.values():
            for turn in trajectory.thread.turns:
                replies[trajectory.resident, turn.kind, turn.reply] += 1
    return replies
