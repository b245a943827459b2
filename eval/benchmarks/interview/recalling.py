"""Retrieves what a question brings to a resident's mind, with some kinds of memory hidden."""

from collections.abc import Mapping
from dataclasses import dataclass

from runtime.engines.random_engine import random_role
from runtime.models.encoders import Encoder, LexicalEncoder, SentenceEncoder
from sim.memory.recollection import Faculties, Recollection
from sim.memory.settings import MindSettings
from sim.memory.stream import KINDS, Kind, Stream
from sim.mind import Mind, MindSetup
from sim.templates import load_prompts

FULL = "full"
# The conditions of the ablation, each with the kinds of memory that it hides.
HIDDEN: Mapping[str, tuple[Kind, ...]] = {
    FULL: (),
    "no_reflection": ("reflection",),
    "observation_only": ("reflection", "plan"),
    "no_memory": KINDS,
}


@dataclass(frozen=True)
class Recalled:
    """The memories that one question brought up."""

    ids: frozenset[int]
    told: str  # as the mind would put it before its next request


class _Listener(Mind):
    """Keeps the recalled text, so that conditions that recall the same can share one request."""

    told = ""

    def bring_up(self, text: str) -> None:
        self.told = text


class Recall:
    """Retrieves `count` memories for a question, in the same way for every model under test."""

    def __init__(self, mind: MindSettings, count: int, room: int) -> None:
        # Here `auto` means the encoder on any engine. Otherwise the random baseline and a model
        # would be asked different questions.
        encoder: Encoder
        if mind.relevance == "lexical":
            encoder = LexicalEncoder()
            self.conditions = {"mind.relevance": "lexical"}
        else:
            encoder = SentenceEncoder(mind.encoder)
            self.conditions = {"mind.relevance": "encoder", "mind.encoder": mind.encoder}
        self.prompts = load_prompts()
        self._faculties = Faculties(MindSettings(recall=count), encoder, room)
        self._unused_role = random_role()  # a `Mind` needs one, but retrieval never calls it

    async def of(self, stream: Stream, question: str, condition: str, times: int = 1) -> Recalled:
        """Returns what the question brings up under a condition. `times` multiplies how many.

        It leaves no trace in the stream, so the hour at which it retrieves doesn't matter.
        """
        setup = MindSetup("", self.prompts, opening=lambda: "", seed=0, luck=0)
        mind = _Listener(setup, self._unused_role)
        recollection = Recollection(mind, stream, self._faculties)
        count = times * recollection.settings.recall
        found = await recollection.recall(question, 0, count, hidden=HIDDEN[condition], touch=False)
        return Recalled(frozenset(memory.id for memory in found), mind.told)
