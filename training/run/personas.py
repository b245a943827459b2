"""Shortens long personas, so that a week has room in the context of each model."""

import bisect
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

from runtime.config.settings import RoleSettings
from runtime.engines.checks import token_counter
from runtime.llm.sentences import STOPS, sentence_ends
from runtime.progress import say
from sim.worlds.casts import Pool, Split
from sim.worlds.world import Persona
from training.settings import Settings

# Each kind of text may take the context divided by this.
_DIVISORS = {"description": 4, "setting": 8, "goal": 16}
_CLAUSE_END = re.compile(r"(?=[,;:\uff0c\uff1b\u3001])")
_WORD_END = re.compile(r"\w(?=\s)")


def shortened(text: str, room: int, tokens: Callable[[str], int]) -> str:
    """Returns the longest start of the text that has at most `room` tokens and ends a sentence.

    Failing that it ends a clause, or a word. An end in the first quarter of what fits isn't used.
    """
    if tokens(text) <= room:
        return text
    lengths = range(1, len(text))
    longest = max(1, bisect.bisect(lengths, room, key=lambda length: tokens(text[:length])))
    clause_ends = [match.end() for match in _CLAUSE_END.finditer(text)]
    word_ends = [match.end() for match in _WORD_END.finditer(text)]
    for ends in (sentence_ends(text), clause_ends, word_ends):
        for end in reversed(ends):
            if longest // 4 < end <= longest and tokens(text[:end]) <= room:
                return text[:end].rstrip()
    return text[:longest].rstrip()


def fit(
    pools: dict[Split, list[Pool]],
    settings: Settings,
    first_contexts: Mapping[str, int] | None = None,
) -> dict[Split, list[Pool]]:
    """Returns the pools with their texts shortened for the policy and a model referee.

    A resumed run gives its `first_contexts`, by key, so that its personas stay as they were.
    """
    roles = {}
    for role in (settings.policy, settings.referee.role(settings.policy)):
        if role and role.engine != "random":
            roles[f"{role.section}.context"] = role
    if not roles:
        return pools
    shortener = _Shortener(roles, first_contexts or {})
    fitted = {}
    for split, members in pools.items():
        fitted[split] = [shortener.fit_pool(pool) for pool in members]
    shortener.report()
    return fitted


class _Shortener:
    """Shortens texts to fit every role's context, and counts what it cut.

    Roles and contexts are keyed by their setting, as in `policy.context`.
    """

    def __init__(self, roles: dict[str, RoleSettings], first_contexts: Mapping[str, int]) -> None:
        self._contexts = {key: first_contexts.get(key, role.context) for key, role in roles.items()}
        self._counters = {key: token_counter(role) for key, role in roles.items()}
        self._needed = dict(self._contexts)  # the contexts that would keep every text whole
        self._cut: Counter[str] = Counter()  # by kind of text
        self._settings: dict[str, str] = {}  # splits may share a world, whose setting counts once

    def fit_pool(self, pool: Pool) -> Pool:
        own = {persona.name: self._fit_persona(persona) for persona in pool.personas}
        everyone = tuple(own.get(persona.name, persona) for persona in pool.world.personas)
        setting = pool.world.setting
        if setting not in self._settings:
            self._settings[setting] = self._fit_text(setting, "setting")
        changes = {"setting": self._settings[setting], "personas": everyone}
        world = pool.world.model_copy(update=changes)
        return replace(pool, world=world, personas=tuple(own.values()))

    def _fit_persona(self, persona: Persona) -> Persona:
        text = self._fit_text(persona.goal.text, "goal")
        if text != persona.goal.text:  # the prompts add its stop
            text = text.rstrip(STOPS) or text
        goal = persona.goal.model_copy(update={"text": text})
        about = self._fit_text(persona.about, "description")
        return persona.model_copy(update={"about": about, "goal": goal})

    def _fit_text(self, text: str, kind: str) -> str:
        short = text
        for key, tokens in self._counters.items():
            length = tokens(text)
            room = self._contexts[key] // _DIVISORS[kind]
            if length > room:
                self._needed[key] = max(self._needed[key], length * _DIVISORS[kind])
                short = shortened(short, room, tokens)
        self._cut[kind] += 1 if short != text else 0  # even 0 fixes the kinds' order in `report`
        return short

    def report(self) -> None:
        """Tells the user what was cut, if anything, and which contexts would keep it whole."""
        counts = []
        for kind, count in self._cut.items():
            if count:
                counts.append(f"{count} {kind}s" if count > 1 else f"{count} {kind}")
        if not counts:
            return
        too_small = [key for key, context in self._contexts.items() if self._needed[key] > context]
        present = " and ".join(f"{key}={self._contexts[key]}" for key in too_small)
        needed = " ".join(f"{key}={self._needed[key]}" for key in too_small)
        say(
            f"Shortened to fit {present}: {', '.join(counts)}. The world's file is "
            f"unchanged. To keep all whole, start a new run with {needed}."
        )
