"""Worlds lived by residents who do what common sense expects of them. No model takes part."""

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

_WORLDS, _WEEKS = 24, 2
# Not the run's, so that every run meets the same cases. Everyone knows everyone, and meets often.
_WEEK = WorldSettings(name="harbour", agents=10, circle=9, days=3, encounters=0.8, dealings=True)
_WELL_OFF = 400
_FOR_A_GOAL = {"savings": "work", "career": "work", "fitness": "exercise", "skill": "study"}


def likely(kind: str, me: Portrait, what: str = "") -> list[str]:
    """The answers for which common sense has a reason. A script takes the first."""
    worn, close, cold = me.ill or me.energy != "rested", me.regard == "close", me.regard == "cold"
    sad, short = me.mood == "sad", me.money < SHORT
    match kind, what:
        case "day", _ if worn:
            reasons = {"rest": True, "hobby": True, "work": short}
        case "day", _:
            needs = {"hobby": sad, "work": short, "exercise": me.health == "poor"}
            reasons = needs | {_FOR_A_GOAL[me.goal]: True, "rest": sad or me.health == "poor"}
        case "invitation", _:
            keen = close or (me.sociability == "high" and not cold)
            loath = cold or worn or (me.sociability == "low" and not close)
            reasons = {"decline": loath, "accept": keen and not me.ill}
        case "loan", _:
            reasons = {"decline": cold or short, "accept": close and me.money >= _WELL_OFF}
        case "project", _:
            reasons = {"decline": cold or worn or bool(me.project)}
            reasons["accept"] = close and not me.project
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
    """Sensible in what is asked about, and blunt in talk, so that remarks go both ways."""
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
    """By world, the situations in which just one option is likely, and is what happened."""
    with ThreadPoolExecutor(1) as apart:  # the caller may be inside an event loop
        return apart.submit(asyncio.run, _record(seed)).result()


async def _record(seed: int) -> dict[str, list[Situation]]:
    world, environment = load_world(_WEEK.name), Environment.of(EnvironmentSettings(_WEEK))
    recorded = {}
    for number in range(1, _WORLDS + 1):
        cast = strangers(f"world-{number}", world, _WEEK.agents, "foresight", seed, number)
        sensible = strategies.scripted(dict.fromkeys(cast.names, _sensible))
        recorded[cast.name] = [
            replace(found, words="")  # a script's are no words
            for found in await _lived(environment.with_policies(sensible), cast)
            if {*likely(found.kind, found.me, found.what)} & {*found.options} == {found.answer}
        ]
    return recorded


async def _lived(environment: Environment, cast: Cast) -> list[Situation]:
    before, found = _in_all_circumstances(cast), list[Situation]()
    nodes = (Node(cast.name, week + 1) for week in range(_WEEKS))
    for week in await environment.run(cast, nodes, before):
        found += situations(before, week)
        before = week.residents
    return found


def _in_all_circumstances(cast: Cast) -> dict[str, Resident]:
    """A world's usual start has too few who are poor, ill or at odds to give both answers."""
    rng = random.Random(cast.seed)
    return {
        name: replace(
            me,
            energy=rng.uniform(10, 100),
            mood=rng.uniform(10, 95),
            health=rng.uniform(30, 90),
            ill=rng.random() < 0.1,
            money=rng.choice((rng.randrange(-60, SHORT), rng.randrange(_WELL_OFF, 900))),
            feelings={o: rng.choice((-40, 10, 50, 50)) for o in cast.names if o != name}
            | me.feelings,
        )
        for name, me in settle_in(cast).items()
    }
