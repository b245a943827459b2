"""Whether a model referee tells good words from bad, and whether `fork` sees past its noise."""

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

SCENES = 16  # of each setting, for each sort of words
_WORDS = Path(__file__).with_name("words.yaml")
_BASELINE = "empty"


async def weigh_words(environment: Environment, cast: Cast) -> list[dict[str, Any]]:
    """The effect of each sort of words: on a listener's feeling, or on standing at work."""
    residents = settle_in(cast)

    def party(number: int) -> Party:
        name = cast.names[number % len(cast.names)]
        return Party(cast.personas[name], cast.jobs[residents[name].job], residents[name], 0.5)

    async def judged(scene: str, number: int, words: str) -> tuple[float, bool]:
        me, seed = party(number), derive(cast.seed, scene, number)
        referee = environment.society.referee(cast, me.name, scene, seed)
        if scene == "talk":
            verdict = await referee.utterance(Utterance(me, party(number + 1), "ask", words))
            return verdict.effects[1].feelings[me.name], verdict.out_of_character
        verdict = await referee.activity(me, Deed("work", me.job.place, "", words=words))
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
                row["over_empty"], row["interval"] = change.value, change.interval
                row["verdict"] = change.verdict()
            rows.append(row)
    return rows


@dataclass(frozen=True)
class _Reseeded:
    """A referee's policy that samples differently in each hearing of the same scenes."""

    policy: Policy
    hearing: int

    def mind(self, setup: MindSetup) -> Mind:
        seed = derive(setup.seed, self.hearing)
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
    """Returns by how much a resident's best candidate beats their mean.

    The margin is that over the branches of a fork. The noise is that over as many hearings of the
    first branch, in which the residents' replies are replayed and only the referee samples anew.
    """
    referee, model = environment.society.referee_class, environment.society.referee_policy
    assert model, "only a model referee is audited"
    referee = _grading_only(referee)

    async def roll_out(nodes: Sequence[Node]) -> list[Week]:
        weeks = await environment.with_referee(referee, _Reseeded(model, 0)).run(cast, nodes)
        on_branch(1)
        return weeks

    async def hear_again(recorded: Sequence[Week], hearing: int) -> list[Week]:
        weeks, state = [], WorldState.start(cast)
        for week in recorded:
            replaying = environment.replaying(week).with_referee(referee, _Reseeded(model, hearing))
            again, state = await replaying.step(cast, week.node, state)
            weeks.append(again)
        on_branch(1)
        return weeks

    branches = await together(roll_out(nodes) for nodes in fork)
    hearings = await together(hear_again(branches[0], hearing) for hearing in range(1, len(fork)))

    def best_over_mean(lived: Sequence[Sequence[Week]]) -> float:
        groups = score_fork(lived, reward, others=0)
        return fmean(max(candidate.advantage for candidate in group) for group in groups)

    first = _replies(branches[0])
    same = fmean((first & _replies(again)).total() / _replies(again).total() for again in hearings)
    noise = best_over_mean([branches[0], *hearings])
    return {"margin": best_over_mean(branches), "noise": noise, "replies_the_same": same}


def _replies(weeks: Sequence[Week]) -> Counter[tuple[str, str, str]]:
    lives = (life for week in weeks for life in week.lives.values())
    return Counter((x.resident, turn.kind, turn.reply) for x in lives for turn in x.thread.turns)
