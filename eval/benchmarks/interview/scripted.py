"""Rolls out a day in the shipped town, with random choices and stock phrases, and no model."""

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

# These settings are fixed, so that every run meets the same cases.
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
    """Passes on all news, makes small talk, and reflects on people and places that came up."""

    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        self._phrases = yaml.safe_load(read_text(Path(__file__).with_name("phrases.yaml")))

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        if request.kind == "town_share":
            return turn_for(request, "Yes")
        output_format = request.output_format
        if output_format.count is not None:
            return await super().reply(conversation, request, seed)
        rng = random.Random(seed)
        start = output_format.start if isinstance(output_format, Begun) else ""
        pattern = f"{start} {self._phrase(conversation, request.kind, start, rng)}"
        text = pattern.format_map(self._slots(conversation, request, rng))
        return turn_for(request, f'"{text.strip()}"')

    def _phrase(self, conversation: Conversation, kind: str, start: str, rng: random.Random) -> str:
        """Returns a phrase that can follow the reply's given `start`, with its slots unfilled."""
        if kind == "memory_question":
            return str(self._phrases["question"])
        if kind == "memory_insight":
            endings = self._phrases["insights"]
            phrases = endings.get(start, endings["I think"])
        elif conversation.turns[-1].kind == "town_share":
            phrases = self._phrases["news"]
        else:
            phrases = self._phrases["remarks"]
        return str(rng.choice(phrases))

    def _slots(
        self, conversation: Conversation, request: Request[object], rng: random.Random
    ) -> dict[str, str]:
        """Draws a word for each slot. Names and places are ones that have come up, if any have."""
        seen = " ".join([turn.asked for turn in conversation.turns] + [request.text])
        names = [name for name in self._cast.names if re.search(rf"\b{name}\b", seen)]
        others = [name for name in names if f"You are {name}," not in conversation.opening]
        places = [place.name for place in self._cast.world.places]
        places_seen = [place for place in places if place in seen]
        slots = {
            "name": rng.choice(others or ["everyone"]),
            "place": rng.choice(places_seen or places),
        }
        for slot, words in self._phrases["slots"].items():
            slots[slot] = rng.choice(words)
        return slots


@functools.cache
def scripted(seed: int) -> Record:
    """Returns the record of one scripted day."""
    with ThreadPoolExecutor(1) as executor:  # the caller may be inside an event loop
        return executor.submit(asyncio.run, _roll_out(seed)).result()


async def _roll_out(seed: int) -> Record:
    world = load_world(_WORLD.name)
    personas = {persona.name: persona for persona in world.personas}
    cast = Cast("world-1", derive("benchmark", "interview", seed), world, personas)
    environment = Environment.of(EnvironmentSettings(_WORLD, _MIND, _TOWN))
    environment = environment.with_models(Role(_Script(cast), RoleSettings()))
    day, after = await environment.step(cast, Node(cast.name, 1), WorldState.start(cast))
    return record_of(environment.town, cast, [day.lives], after.streams)
