"""Long personas, shortened so that a week has room in the policy's context."""

import bisect
import functools
import re
from collections.abc import Callable
from dataclasses import replace

from runtime.progress import say
from sim.casts import Pool, Split
from sim.worlds import Persona
from training.settings import Settings

_PARTS = {"description": 4, "setting": 8, "goal": 16}  # each may take one such part of the context
_SENTENCE_END = re.compile(
    r"(?:(?<!\b[A-Z])(?<!\b[DMS][rst])(?<!\bMrs)[.!?\u2026\u061f\u0964]+[\"'\u201d\u2019)]*(?=\s)"
    r"|[\u3002\uff01\uff1f]+[\u201d\u2019\u300d\u300f\uff09]*)"
)
_CLAUSE_END = re.compile(r"(?=[,;:\uff0c\uff1b\u3001])")
_WORD_END = re.compile(r"\w(?=\s)")


def shortened(text: str, room: int, tokens: Callable[[str], int]) -> str:
    """The longest start within `room` tokens that ends a sentence; or else a clause, or a word."""
    if tokens(text) <= room:
        return text
    most = max(1, bisect.bisect(range(1, len(text)), room, key=lambda end: tokens(text[:end])))
    for boundary in (_SENTENCE_END, _CLAUSE_END, _WORD_END):
        ends = [found.end() for found in boundary.finditer(text) if found.end() <= most]
        for end in reversed(ends):
            if end > most // 4 and tokens(text[:end]) <= room:
                return text[:end].rstrip()
    return text[:most].rstrip()


def fit(pools: dict[Split, list[Pool]], settings: Settings) -> dict[Split, list[Pool]]:
    policy = settings.policy
    if policy.engine in ("random", "openai"):  # there is no tokenizer to count with
        return pools
    from runtime.models import load_tokenizer

    # A model referee reads the personas too.
    roles = filter(None, (policy, settings.referee.role(policy)))
    tightest = min(roles, key=lambda role: role.context)
    key = f"{tightest.section}.context"
    tokenizer = load_tokenizer(policy.model)
    needs: dict[str, list[int]] = {part: [] for part in _PARTS}  # the context of each text cut

    def tokens(text: str) -> int:
        return len(tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def fitted(text: str, part: str) -> str:
        short = shortened(text, tightest.context // _PARTS[part], tokens)
        if short != text:
            needs[part].append(tokens(text) * _PARTS[part])
        return short

    @functools.cache  # splits may share a world
    def fitted_setting(setting: str) -> str:
        return fitted(setting, "setting")

    def fitted_persona(persona: Persona) -> Persona:
        text = fitted(persona.goal.text, "goal")
        if text != persona.goal.text:  # the prompts add its stop
            text = text.rstrip(".!?\u3002\uff01\uff1f") or text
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
    if counts := [f"{len(cut)} {part}{'s' * (len(cut) > 1)}" for part, cut in needs.items() if cut]:
        whole = max(context for cut in needs.values() for context in cut)
        say(
            f"Shortened to fit {key}={tightest.context}: {', '.join(counts)}. The world's "
            f"file is unchanged. To keep all whole, set {key}={whole}."
        )
    return result
