"""How a model referee grades words: by its answers' probabilities, or by a sampled grade."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from sim.mind import Mind
from sim.referees.rules import Deed, Party, Utterance

# The first of each scale is the neutral one, which stands in when the model gives no answer.
MERIT = {"fairly": 1.0, "badly": 0.6, "poorly": 0.8, "well": 1.15, "superbly": 1.3}
WARMTH = {"unmoved": 0, "hurt": -10, "annoyed": -4, "pleased": 4, "touched": 9}
_CHARACTER = ("in character", "out of character")


class Grade(NamedTuple):
    value: float  # within the ends of its scale
    out_of_character: bool


class Grader(Protocol):
    """Grades the words of one scene."""

    def __init__(self, mind: Mind, setting: str) -> None: ...

    async def merit(self, party: Party, deed: Deed) -> Grade:
        """Grades a resident's account of an activity."""

    async def warmth(self, said: Utterance) -> Grade:
        """Grades how words come across to their listener."""


class SamplingGrader:
    """`referee.grading=sampled`: the model names a grade, in the scene's one conversation."""

    def __init__(self, mind: Mind, setting: str) -> None:
        self._mind = mind
        self._introduced: set[str] = set()

    async def merit(self, party: Party, deed: Deed) -> Grade:
        grade, flagged = await self._ask("referee_deed", MERIT, [party], party=party, deed=deed)
        return Grade(MERIT[grade], flagged)

    async def warmth(self, said: Utterance) -> Grade:
        parties = [said.speaker, said.listener]
        grade, flagged = await self._ask("referee_words", WARMTH, parties, said=said)
        return Grade(WARMTH[grade], flagged)

    async def _ask(
        self, kind: str, scale: Iterable[str], parties: Sequence[Party], **values: object
    ) -> tuple[str, bool]:
        """Returns a grade from the scale, and whether the words were out of character.

        The request introduces those parties that the model hasn't been told of yet.
        """
        new = [party for party in parties if party.name not in self._introduced]
        self._introduced |= {party.name for party in new}
        fields = {"grade": tuple(scale), "character": _CHARACTER}
        answer = await self._mind.decide(kind, fields, new=new, **values)
        return answer["grade"], answer["character"] != _CHARACTER[0]
