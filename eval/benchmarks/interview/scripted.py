"""A day in the shipped town, lived by chance but in plain words. No model takes part."""

import asyncio
import functools
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

from eval.benchmarks.interview.records import Record, record_of
from runtime.config.settings import RoleSettings
from runtime.engines.random_engine import RandomEngine
from runtime.llm.conversation import Conversation, Turn
from runtime.llm.requests import Begun, Request
from runtime.llm.roles import Role, turn_for
from runtime.seeds import derive
from runtime.store.files import read_text
from sim.environment import Environment, WorldState
from sim.memory.settings import MindSettings
from sim.record import Node
from sim.settings import EnvironmentSettings, WorldSettings
from sim.town.settings import TownSettings
from sim.worlds.casts import Cast
from sim.worlds.world import load_world

# Not the run's, so that every run meets the same cases.
_WORLD = WorldSettings(name="tansy", clock="town", talk_turns=2)
_TOWN = TownSettings(step=30, block=120, action=120, turns=2, cooldown=240, pause=60)
_MIND = MindSettings(
    relevance="lexical",
    reflection=True,
    recall=3,
    threshold=70,
    questions=1,
    evidence=4,
    insights=2,
)


class _Script(RandomEngine):
    """Passes on all news, makes small talk, and reflects on the people and places in its thread."""

    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        self._phrases = yaml.safe_load(read_text(Path(__file__).with_name("phrases.yaml")))

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        rng, form = random.Random(seed), request.output_format
        if request.kind == "town_share":
            return turn_for(request, "Yes")
        if form.count is not None:
            return await super().reply(conversation, request, seed)
        start = form.start if isinstance(form, Begun) else ""
        if request.kind == "memory_question":
            pattern = f"{start} {self._phrases['question']}"
        elif request.kind == "memory_insight":
            endings = self._phrases["insights"]
            pattern = f"{start} {rng.choice(endings.get(start, endings['I think']))}"
        elif conversation.turns[-1].kind == "town_share":
            pattern = f"{start} {rng.choice(self._phrases['news'])}"
        else:
            pattern = f"{start} {rng.choice(self._phrases['remarks'])}"
        seen = " ".join([*(turn.asked for turn in conversation.turns), request.text])
        places = [place.name for place in self._cast.world.places]
        names = [name for name in self._cast.names if re.search(rf"\b{name}\b", seen)]
        names = [name for name in names if f"You are {name}," not in conversation.opening]
        text = pattern.format(
            name=rng.choice(names or ["everyone"]),
            place=rng.choice([place for place in places if place in seen] or places),
            **{slot: rng.choice(words) for slot, words in self._phrases["slots"].items()},
        )
        return turn_for(request, f'"{text.strip()}"')


@functools.cache
def scripted(seed: int) -> Record:
    with ThreadPoolExecutor(1) as apart:  # the caller may be inside an event loop
        return apart.submit(asyncio.run, _live(seed)).result()


async def _live(seed: int) -> Record:
    world = load_world(_WORLD.name)
    personas = {persona.name: persona for persona in world.personas}
    cast = Cast("world-1", derive("benchmark", "interview", seed), world, personas)
    environment = Environment.of(EnvironmentSettings(_WORLD, _MIND, _TOWN))
    environment = environment.with_models(Role(_Script(cast), RoleSettings()))
    day, after = await environment.step(cast, Node(cast.name, 1), WorldState.start(cast))
    return record_of(environment.town, cast, [day.lives], after.streams)
