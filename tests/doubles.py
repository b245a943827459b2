"""Clients that stand in for a model, and small worlds to use them in."""

import asyncio
import json
import random
from dataclasses import replace

from runtime.config.settings import RoleSettings
from runtime.engines.random_engine import RandomEngine
from runtime.llm.roles import Role, turn_for
from sim.environment import Environment, WorldState
from sim.memory.settings import MindSettings
from sim.rollout import Rollout
from sim.settings import EnvironmentSettings, RefereeSettings, WorldSettings
from sim.state import rules
from sim.templates import load_prompts
from sim.town.settings import TownSettings
from sim.week.clock import WeekClock
from sim.worlds import casts
from training.settings import load_settings

FULL = load_settings("decade", ["world.scenes=0"]).world.model_dump()  # every other stage on
PROMPTS = load_prompts()
HARBOUR = casts.whole_world(WorldSettings())


class Scripted(RandomEngine):
    """Answers each kind of request as told, by a text or a function, and the others at random."""

    def __init__(self, **replies):
        self.replies = replies
        self.asked = 0

    async def reply(self, conversation, request, seed):
        self.asked += 1
        if request.kind not in self.replies:
            return await super().reply(conversation, request, seed)
        reply = self.replies[request.kind]
        return turn_for(request, reply(conversation, request) if callable(reply) else reply)


class Weighing(RandomEngine):
    """A referee's model whose chance of Yes is a function of the question's text."""

    def __init__(self, chance):
        self._chance = chance

    async def reply(self, conversation, request, seed):
        if not request.weighs:
            return await super().reply(conversation, request, seed)
        yes = self._chance(request.text)
        turn = turn_for(request, "Yes" if yes > 0.5 else "No")
        return replace(turn, probabilities=(yes, 1 - yes))


class Jittery(RandomEngine):
    """Replies as the random engine does, but in an order of its own."""

    def __init__(self, seed):
        self._rng = random.Random(seed)

    async def reply(self, conversation, request, seed):
        for _ in range(self._rng.randrange(30)):
            await asyncio.sleep(0)
        return await super().reply(conversation, request, seed)


def cast(agents=4, seed=0):
    return casts.draw([HARBOUR], 1, agents, seed)[0]


def environment(client=None, referee=None, mind=None, town=(), grading="sampled", **world):
    """`client` plays the residents, and `referee`, if given, is a model referee's."""
    lenient = RoleSettings(engine="random", failure_budget=1)
    settings = EnvironmentSettings(
        WorldSettings(**world),
        mind=None if mind is None else MindSettings(**mind),
        town=TownSettings(**dict(town)),
        referee=RefereeSettings(kind="model" if referee else "rules", grading=grading),
        policy=lenient,
    )
    policy = Role(client or RandomEngine(), lenient)
    return Environment.of(settings).with_models(policy, referee and Role(referee, lenient))


def live_week(cast, client=None, residents=None, week=1, **settings):
    seeds = {name: 1000 * week + number for number, name in enumerate(cast.names)}
    start = WorldState.start(cast)
    clock = WeekClock(environment(client, **settings).society)
    step = clock.step(cast, week, residents or start.residents, start.streams, seeds, lambda _: 0)
    return asyncio.run(step)


def roll_out(folder, trees, client=None, **settings):
    asyncio.run(Rollout(environment(client, **settings), folder).run(trees))


def resident(**changes):
    start = next(iter(rules.settle_in(cast()).values()))
    plain = {"health": 60, "energy": 60, "mood": 60, "feelings": {}, "respect": {}}
    return replace(start, **plain | {"partner": "", "possessions": ()} | changes)


def write_world(path, names, **changes):
    personas = [
        {"name": name, "age": 30, "job": "cook", "about": f"You are number {name}."}
        | {"goal": {"kind": "savings", "text": "save"}, **changes}
        for name in names
    ]
    jobs = [{"title": "cook", "skill": "cooking", "wage": 50}]
    path.write_text(json.dumps({"version": 1, "setting": "A.", "jobs": jobs, "personas": personas}))
    return str(path)
