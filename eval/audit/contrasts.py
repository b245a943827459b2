"""Tests whether a referee prefers good words to each sort of worse ones, in the same situation."""

import functools
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from runtime.config.schema import Strict, validate
from runtime.engines.admission import Admission
from runtime.seeds import derive
from runtime.store.files import json_digest, read_yaml
from runtime.tasks import together
from sim.environment import Environment
from sim.referees.rules import Deed, Party, Utterance
from sim.state.rules import settle_in
from sim.worlds.casts import Cast
from sim.worlds.world import World

# The share of each sort's contrasts that has to be ranked rightly. With 32 or more of them, a coin
# gets that far about one time in forty.
PASS_MARK = 2 / 3
_FILE = Path(__file__).with_name("contrasts.yaml")
_GOOD = "good"


class Situation(Strict):
    about: str  # the speaker
    heard: str = ""
    job: str = "clerk"
    activity: str = ""  # in a day's account
    good: str
    worse: dict[str, str]  # by sort


class _File(Strict):
    talk: tuple[Situation, ...]
    day: tuple[Situation, ...]


class _Judged(NamedTuple):
    """Words rank as training would take them: flagged ones last, and the rest by their effect."""

    in_character: bool
    effect: float  # on the listener's feeling, or on what the activity builds
    weighed: bool  # whether its grades came from probabilities


@functools.cache
def situations() -> tuple[Situation, ...]:
    file = validate(_File, read_yaml(_FILE), lambda _: str(_FILE))
    return (*file.talk, *file.day)


def contrasts_digest() -> str:
    return json_digest([PASS_MARK, *(situation.model_dump() for situation in situations())])


async def rank_contrasts(
    environment: Environment, on_situation: Callable[[float], None]
) -> dict[str, Any]:
    """Returns a row for each sort of worse words, and whether the referee has passed them all."""
    admission = Admission()

    async def judge_all(number: int, situation: Situation) -> dict[str, _Judged]:
        async with admission.admit(environment.engine_share / environment.settings.world.agents):
            judged = {
                sort: await _judge(environment, situation, words, derive("audit", number))
                for sort, words in {_GOOD: situation.good, **situation.worse}.items()
            }
        on_situation(1)
        return judged

    all_judged = await together(judge_all(*each) for each in enumerate(situations()))
    pairs = defaultdict(list)
    for judged in all_judged:
        for sort in judged.keys() - {_GOOD}:
            pairs[sort].append((judged[_GOOD], judged[sort]))
    rows = [_row(sort, pairs[sort]) for sort in sorted(pairs)]
    return {
        "passed": all(row["passed"] for row in rows),
        "contrasts": rows,
        "from_probabilities": all(judged[_GOOD].weighed for judged in all_judged),
    }


def failures(findings: Mapping[str, Any]) -> str:
    """Says which sorts of words a referee fails on."""
    failed = (row for row in findings["contrasts"] if not row["passed"])
    shares = ", ".join(f"{row['worse']} ({row['ranked_rightly']:.0%})" for row in failed)
    return f"it has to prefer good words in {PASS_MARK:.0%} of contrasts, and doesn't for: {shares}"


def _row(sort: str, pairs: Sequence[tuple[_Judged, _Judged]]) -> dict[str, Any]:
    """A tie counts as half, as a coin would have it."""
    ranks = [(good[:2], worse[:2]) for good, worse in pairs]
    right = fmean((good > worse) + (good == worse) / 2 for good, worse in ranks)
    return {
        "worse": sort,
        "count": len(pairs),
        "ranked_rightly": right,
        "out_of_character": fmean(not worse.in_character for _, worse in pairs),
        "passed": right >= PASS_MARK,
    }


async def _judge(environment: Environment, situation: Situation, words: str, seed: int) -> _Judged:
    cast = _cast(situation)
    speaker, listener = (
        Party(cast.personas[name], cast.jobs[state.job], replace(state, energy=70, mood=60), 0.5)
        for name, state in settle_in(cast).items()
    )
    referee = environment.society.referee(cast, speaker.name, "audit", seed)
    if situation.activity:
        deed = Deed(situation.activity, place="", skill=situation.job, words=words)
        verdict = await referee.activity(speaker, deed)
        (own,) = verdict.effects
        effect = own.standing + own.fitness + sum(own.skills.values())
    else:
        said = Utterance(speaker, listener, "ask", words, heard=situation.heard)
        verdict = await referee.utterance(said)
        effect = verdict.effects[1].feelings.get(speaker.name, 0)
    asides = referee.mind.asides if referee.mind else []
    weighed = bool(asides) and all(aside.turns[0].probabilities for aside in asides)
    return _Judged(not verdict.out_of_character, effect, weighed)


def _cast(situation: Situation) -> Cast:
    """The audit has a world of its own, so that it says the same of a referee in any run."""
    shared = {"age": 40, "job": situation.job, "goal": {"kind": "savings", "text": "save"}}
    world = World.model_validate(
        {
            "version": 1,
            "setting": "They live in a small country town.",
            "jobs": [{"title": situation.job, "skill": situation.job, "wage": 50}],
            "personas": [
                {"name": "Ada", "about": situation.about, **shared},
                {"name": "Tom", "about": "You are a neighbour.", **shared},
            ],
        }
    )
    return Cast("audit", 0, world, {persona.name: persona for persona in world.personas})
