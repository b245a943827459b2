"""Long personas, shortened so that a week has room in the context of each model."""

import bisect
import functools
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

from runtime.engines.checks import token_counter
from runtime.llm.sentences import STOPS, sentence_ends
from runtime.progress import say
from sim.worlds.casts import Pool, Split
from sim.worlds.world import Persona
from training.settings import Settings

_PARTS = {"description": 4, "setting": 8, "goal": 16}  # each may take one such part of the context
_CLAUSE_END = re.compile(r"(?=[,;:\uff0c\uff1b\u3001])")
_WORD_END = re.compile(r"\w(?=\s)")


def shortened(text: str, room: int, tokens: Callable[[str], int]) -> str:
    """The longest start within `room` tokens that ends a sentence; or else a clause, or a word."""
    if tokens(text) <= room:
        return text
    most = max(1, bisect.bisect(range(1, len(text)), room, key=lambda end: tokens(text[:end])))
    breaks = ([found.end() for found in at.finditer(text)] for at in (_CLAUSE_END, _WORD_END))
    for ends in (sentence_ends(text), *breaks):
        for end in reversed(ends):
            if most // 4 < end <= most and tokens(text[:end]) <= room:
                return text[:end].rstrip()
    return text[:most].rstrip()


def fit(
    pools: dict[Split, list[Pool]],
    settings: Settings,
    first_contexts: Mapping[str, int] | None = None,
) -> dict[Split, list[Pool]]:
    """A resumed run gives its `first_contexts`, by key, so that its personas stay as they were."""
    roles = filter(None, (settings.policy, settings.referee.role(settings.policy)))
    readers = {f"{role.section}.context": role for role in roles if role.engine != "random"}
    if not readers:
        return pools
    contexts = {key: (first_contexts or {}).get(key, role.context) for key, role in readers.items()}
    counters = {key: token_counter(role) for key, role in readers.items()}
    needs = dict(contexts)  # to keep every text whole
    cut: Counter[str] = Counter()

    def fitted(text: str, part: str) -> str:
        short = text
        for key, tokens in counters.items():
            if (length := tokens(text)) > (room := contexts[key] // _PARTS[part]):
                needs[key] = max(needs[key], length * _PARTS[part])
                short = shortened(short, room, tokens)
        cut[part] += short != text
        return short

    @functools.cache  # splits may share a world
    def fitted_setting(setting: str) -> str:
        return fitted(setting, "setting")

    def fitted_persona(persona: Persona) -> Persona:
        text = fitted(persona.goal.text, "goal")
        if text != persona.goal.text:  # the prompts add its stop
            text = text.rstrip(STOPS) or text
        goal = persona.goal.model_copy(update={"text": text})
        about = fitted(persona.about, "description")
        return persona.model_copy(update={"about": about, "goal": goal})

    def fitted_pool(pool: Pool) -> Pool:
        own = {persona.name: fitted_persona(persona) for persona in pool.personas}
        everyone = tuple(own.get(persona.name, persona) for persona in pool.world.personas)
        changes = {"setting": fitted_setting(pool.world.setting), "personas": everyone}
        world = pool.world.model_copy(update=changes)
        return replace(pool, world=world, personas=tuple(own.values()))

    result = {split: [fitted_pool(pool) for pool in members] for split, members in pools.items()}
    if counts := [f"{count} {part}{'s' * (count > 1)}" for part, count in cut.items() if count]:
        small = [key for key in contexts if needs[key] > contexts[key]]
        had, whole = ([f"{key}={sizes[key]}" for key in small] for sizes in (contexts, needs))
        say(
            f"Shortened to fit {' and '.join(had)}: {', '.join(counts)}. The world's file is "
            f"unchanged. To keep all whole, start a new run with {' '.join(whole)}."
        )
    return result
