"""What a question brings to a resident's mind, with kinds of memory hidden."""

from collections.abc import Mapping
from dataclasses import dataclass

from runtime.engines.random_engine import random_role
from runtime.models.encoders import LexicalEncoder, SentenceEncoder
from sim.memory.recollection import Faculties, Recollection
from sim.memory.settings import MindSettings
from sim.memory.stream import KINDS, Kind, Stream
from sim.mind import Mind, MindSetup
from sim.templates import load_prompts

FULL = "full"
HIDDEN: Mapping[str, tuple[Kind, ...]] = {
    FULL: (),
    "no_reflection": ("reflection",),
    "observation_only": ("reflection", "plan"),
    "no_memory": KINDS,
}


@dataclass(frozen=True)
class Recalled:
    ids: frozenset[int]
    told: str  # as the mind would put it before its next ask


class _Listener(Mind):
    """Keeps what it is reminded of, so that conditions which recall the same can share an ask."""

    told = ""

    def bring_up(self, text: str) -> None:
        self.told = text


class Recall:
    def __init__(self, mind: MindSettings, count: int, room: int) -> None:
        # `auto` ignores the engine here, or chance and a model would be asked other questions.
        lexical = mind.relevance == "lexical"
        encoder = LexicalEncoder() if lexical else SentenceEncoder(mind.encoder)
        self.conditions = {"mind.relevance": "lexical" if lexical else "encoder"}
        self.conditions |= {} if lexical else {"mind.encoder": mind.encoder}
        self.prompts = load_prompts()
        self._faculties = Faculties(MindSettings(recall=count), encoder, room)
        self._unasked = random_role()

    async def of(self, stream: Stream, question: str, condition: str, times: int = 1) -> Recalled:
        """It leaves no trace, so the hour doesn't matter. `times` multiplies how many."""
        mind = _Listener(MindSetup("", self.prompts, opening=str, seed=0, luck=0), self._unasked)
        memory = Recollection(mind, stream, self._faculties)
        count, hidden = times * memory.settings.recall, HIDDEN[condition]
        found = await memory.recall(question, 0, count, hidden=hidden, touch=False)
        return Recalled(frozenset(m.id for m in found), mind.told)
