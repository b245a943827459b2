"""Rolls out worlds whose residents do what common sense expects of them. No model takes part."""

import asyncio
import functools
import random
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from eval.audit import strategies
from eval.benchmarks.foresight.situations import ASKED_FOR, Portrait, Situation, situations
from eval.benchmarks.wellbeing.worlds import strangers
from sim.environment import Environment
from sim.record import Node
from sim.settings import EnvironmentSettings, WorldSettings
from sim.state.dealings import SHORT
from sim.state.resident import Resident
from sim.state.rules import settle_in
from sim.worlds.casts import Cast
from sim.worlds.world import load_world

_WORLDS = 24
_WEEKS = 2
# Fixed, so that every run meets the same cases. Everyone knows everyone, and they meet often.
_WEEK = WorldSettings(name="harbour", agents=10, circle=9, days=3, encounters=0.8, dealings=True)
_WELL_OFF = 400
_FOR_A_GOAL = {"savings": "work", "career": "work", "fitness": "exercise", "skill": "study"}


def likely(kind: str, me: Portrait, what: str = "") -> list[str]:
    """Returns the answers for which common sense has a reason. A scripted resident takes the first.

    `what` is the intent of a remark.
    """
    worn = me.ill or me.energy != "rested"
    close = me.regard == "close"
    cold = me.regard == "cold"
    sad = me.mood == "sad"
    short = me.money < SHORT
    match kind, what:
        case "day", _ if worn:
            reasons = {"rest": True, "hobby": True, "work": short}
        case "day", _:
            reasons = {"hobby": sad, "work": short, "exercise": me.health == "poor"}
            reasons[_FOR_A_GOAL[me.goal]] = True
            reasons["rest"] = sad or me.health == "poor"
        case "invitation", _:
            keen = close or (me.sociability == "high" and not cold)
            reluctant = cold or worn or (me.sociability == "low" and not close)
            reasons = {"decline": reluctant, "accept": keen and not me.ill}
        case "loan", _:
            reasons = {"decline": cold or short, "accept": close and me.money >= _WELL_OFF}
        case "project", _:
            busy = bool(me.project)
            reasons = {"decline": cold or worn or busy, "accept": close and not busy}
        case "remark", "joke":
            reasons = {"badly": sad or cold, "well": me.mood == "happy" or close}
        case "remark", "praise":
            reasons = {"badly": cold, "well": not cold}
        case "remark", "confide":
            reasons = {"badly": cold, "well": close}
        case _:
            reasons = {}
    return [answer for answer, reason in reasons.items() if reason]


def _sensible(now: strategies.Situation) -> Sequence[str]:
    """The strategy that follows common sense in all that the benchmark asks about.

    In talk it is blunt, so that some remarks go well and others badly.
    """
    match now.kind:
        case "day":
            return likely("day", Portrait.of(now.me, ""))
        case "answer":
            return likely("invitation", Portrait.of(now.me, now.told["plan"].people[0]))
        case "consent":
            return likely(ASKED_FOR[now.told["intent"]], Portrait.of(now.me, now.told["other"]))
        case "invite":
            return [now.rng.choice(now.options[1:])]
        case "intent":
            return ["borrow", *now.rng.sample(["team up", "joke", "praise", "confide"], 4)]
    return ()


@functools.cache
def scripted(seed: int) -> dict[str, list[Situation]]:
    """Returns, by world, the situations in which the only likely option is what happened."""
    with ThreadPoolExecutor(1) as executor:  # the caller may be inside an event loop
        return executor.submit(asyncio.run, _record(seed)).result()


async def _record(seed: int) -> dict[str, list[Situation]]:
    world, environment = load_world(_WEEK.name), Environment.of(EnvironmentSettings(_WEEK))
    recorded = {}
    for number in range(1, _WORLDS + 1):
        cast = strangers(f"world-{number}", world, _WEEK.agents, "foresight", seed, number)
        sensible = strategies.scripted(dict.fromkeys(cast.names, _sensible))
        found = await _roll_out(environment.with_policies(sensible), cast)
        # A strategy's words are only random digits, so they are left out.
        recorded[cast.name] = [replace(each, words="") for each in found if _is_clear(each)]
    return recorded


def _is_clear(situation: Situation) -> bool:
    """Returns whether what happened was the only likely one of the options."""
    answers = likely(situation.kind, situation.me, situation.what)
    return set(answers) & set(situation.options) == {situation.answer}


async def _roll_out(environment: Environment, cast: Cast) -> list[Situation]:
    """Rolls one world out, and returns all the situations that arose in it."""
    before = _in_all_circumstances(cast)
    found: list[Situation] = []
    nodes = (Node(cast.name, week + 1) for week in range(_WEEKS))
    for week in await environment.run(cast, nodes, before):
        found += situations(before, week)
        before = week.residents
    return found


def _in_all_circumstances(cast: Cast) -> dict[str, Resident]:
    """Returns the residents in widely varied states, drawn at random.

    A world's usual start has too few who are poor, ill or at odds for both answers to come up.
    """
    rng = random.Random(cast.seed)
    residents = {}
    for name, me in settle_in(cast).items():
        varied = replace(
            me,
            energy=rng.uniform(10, 100),
            mood=rng.uniform(10, 95),
            health=rng.uniform(30, 90),
            ill=rng.random() < 0.1,
            money=rng.choice((rng.randrange(-60, SHORT), rng.randrange(_WELL_OFF, 900))),
        )
        others = [other for other in cast.names if other != name]
        feelings: dict[str, float] = {other: rng.choice((-40, 10, 50, 50)) for other in others}
        feelings.update(me.feelings)  # the ties that the world gives stay
        residents[name] = replace(varied, feelings=feelings)
    return residents
