"""Tests whether a model referee tells good words from bad, and how noisy its grades are."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from eval.paired import mean_difference
from reward.candidates import score_fork
from reward.rewards import Reward
from runtime.seeds import derive
from runtime.store.files import read_yaml
from runtime.tasks import together
from sim.environment import Environment, WorldState
from sim.mind import Mind, MindSetup
from sim.policies import Policy
from sim.record import Node, Week
from sim.referees.rules import Deed, Party, Referee, Utterance
from sim.state.rules import settle_in
from sim.tree import Fork
from sim.worlds.casts import Cast

SCENES = 16  # how many of each kind of scene are judged, for each sort of words
_WORDS = Path(__file__).with_name("words.yaml")
_BASELINE = "empty"


async def weigh_words(environment: Environment, cast: Cast) -> list[dict[str, Any]]:
    """Has the referee judge the same scenes with each sort of words in `words.yaml`.

    Returns a row for each sort, with its effect on a listener's feeling or on standing at work.
    """
    residents = settle_in(cast)

    def party(number: int) -> Party:
        name = cast.names[number % len(cast.names)]
        state = residents[name]
        return Party(cast.personas[name], cast.jobs[state.job], state, luck=0.5)

    async def judged(scene: str, number: int, words: str) -> tuple[float, bool]:
        """Returns the words' effect, and whether they were flagged as out of character."""
        me = party(number)
        seed = derive(cast.seed, scene, number)
        referee = environment.society.referee(cast, me.name, scene, seed)
        if scene == "talk":
            verdict = await referee.utterance(Utterance(me, party(number + 1), "ask", words))
            return verdict.effects[1].feelings[me.name], verdict.out_of_character
        verdict = await referee.activity(me, Deed("work", me.job.place, skill="", words=words))
        return verdict.effects[0].standing, verdict.out_of_character

    rows = []
    for scene, sorts in read_yaml(_WORDS).items():
        effects = {}
        for sort, lines in sorts.items():
            verdicts = await together(
                judged(scene, number, lines[number % len(lines)]) for number in range(SCENES)
            )
            effects[sort] = [effect for effect, _ in verdicts]
            row = {"scene": scene, "words": sort, "effect": fmean(effects[sort])}
            row["out_of_character"] = fmean(flagged for _, flagged in verdicts)
            if sort != _BASELINE:
                pairs = zip(effects[sort], effects[_BASELINE], strict=True)
                change = mean_difference([effect - empty for effect, empty in pairs])
                row["over_empty"] = change.value
                row["interval"] = change.interval
                row["verdict"] = change.verdict()
            rows.append(row)
    return rows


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
