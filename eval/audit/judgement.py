"""Whether a model referee tells good words from bad, and whether `fork` sees past its noise."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from eval.paired import mean_gain
from reward.candidates import candidates
from reward.rewards import Reward
from runtime.config.settings import RoleSettings
from runtime.engines.random_engine import RandomEngine
from runtime.llm.conversation import Conversation, Turn
from runtime.llm.requests import Request
from runtime.llm.roles import Role, turn_for
from runtime.seeds import derive
from runtime.store.files import read_yaml
from runtime.tasks import together
from sim.mind import Mind
from sim.record import Week
from sim.referees.model import ModelReferee
from sim.referees.rules import Deed, Party, Referee, Utterance
from sim.state.resident import Resident
from sim.state.rules import settle_in
from sim.tree import Fork
from sim.week.clock import Society
from sim.worlds.casts import Cast

SCENES = 16  # of each setting, for each sort of words
_WORDS = Path(__file__).with_name("words.yaml")
_BASELINE = "empty"


async def weigh_words(society: Society, cast: Cast) -> list[dict[str, Any]]:
    """The effect of each sort of words: on a listener's feeling, or on standing at work."""
    residents = settle_in(cast)

    def party(number: int) -> Party:
        name = cast.names[number % len(cast.names)]
        return Party(cast.personas[name], cast.jobs[residents[name].job], residents[name], 0.5)

    async def judged(scene: str, number: int, words: str) -> tuple[float, bool]:
        referee, me = society.judge(cast, derive(cast.seed, scene, number)), party(number)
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
                gain = mean_gain([effect - empty for effect, empty in pairs])
                row |= {"over_empty": gain.gain, "interval": gain.interval, "verdict": gain.verdict}
            rows.append(row)
    return rows


class _GradesOnly(ModelReferee):
    """Leaves the course of a week to luck, so that the same actions can be taken again."""

    next_speaker = Referee.next_speaker
    occasion = Referee.occasion


class _Replay(RandomEngine):
    """Gives a thread's replies again, each kind in order. Chance answers an ask that is new."""

    def __init__(self, recorded: Conversation) -> None:
        self._recorded = recorded

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        replies = [turn.reply for turn in self._recorded.turns if turn.kind == request.kind]
        for reply in replies[sum(turn.kind == request.kind for turn in conversation.turns) :][:1]:
            if re.fullmatch(request.output_format.regex, reply):
                return turn_for(request, reply)
        return await super().reply(conversation, request, seed)


@dataclass(frozen=True)
class _Trial(Society):
    hearing: int = 0  # each has the referee sample differently
    recorded: Mapping[int, Week] = field(default_factory=dict)  # replayed, if given

    def judge(self, cast: Cast, seed: int) -> Referee:
        assert self.referee, "only a model referee is audited"
        seed = derive(seed, self.hearing)
        return _GradesOnly(self.referee, self.prompts, cast.world, seed)

    def mind(
        self, cast: Cast, week: int, name: str, me: Resident, circle: list[str], seed: int
    ) -> Mind:
        mind = super().mind(cast, week, name, me, circle, seed)
        if self.recorded:
            mind.role = Role(_Replay(self.recorded[week].lives[name].thread), RoleSettings())
        return mind


async def margin_and_noise(
    society: Society, cast: Cast, fork: Fork, reward: Reward, on_branch: Callable[[float], None]
) -> dict[str, float]:
    """By how much a resident's best future beats their mean: over the branches of a fork, and
    over as many hearings of the actions of its first branch."""
    trial = _Trial(
        society.settings, society.prompts, society.policy, society.referee, society.faculties
    )
    start = settle_in(cast)

    async def live(trial: _Trial, branch: int) -> list[Week]:
        weeks = await trial.live_weeks(cast, fork[branch], start)
        on_branch(1)
        return weeks

    branches = await together(live(trial, branch) for branch in range(len(fork)))
    recorded = {week.node.week: week for week in branches[0]}
    hearings = await together(
        live(replace(trial, hearing=hearing, recorded=recorded), 0)
        for hearing in range(1, len(fork))
    )

    def best_over_mean(lived: Sequence[Sequence[Week]]) -> float:
        groups = candidates(lived, reward, others=0)
        return fmean(max(candidate.advantage for candidate in group) for group in groups)

    first = _replies(branches[0])
    same = fmean((first & _replies(again)).total() / _replies(again).total() for again in hearings)
    noise = best_over_mean([branches[0], *hearings])
    return {"margin": best_over_mean(branches), "noise": noise, "replies_the_same": same}


def _replies(weeks: Sequence[Week]) -> Counter[tuple[str, str, str]]:
    lives = (life for week in weeks for life in week.lives.values())
    return Counter((x.resident, turn.kind, turn.reply) for x in lives for turn in x.thread.turns)
