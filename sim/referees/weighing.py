"""Grades from the probability of Yes to a few plain questions, calibrated at neutral words.

A model leans to Yes or to No whatever it is shown, and by how much depends on the situation. So
each question is also put about neutral words in the same situation, and only the shift counts.
"""

import math

from sim.mind import Mind
from sim.referees.grading import MERIT, WARMTH, Grade
from sim.referees.rules import Deed, Party, Utterance

_DOUBT = 0.03  # added to Yes and to No, so that one in a hundred isn't far from one in a thousand
_OUT_OF_CHARACTER = -0.5  # a shift in the fit below this flags the words


def shift(chance: float, at_neutral: float) -> float:
    """Returns from -1 to 1: twice the calibrated probability of Yes, less 1."""
    return math.tanh((_log_odds(chance) - _log_odds(at_neutral)) / 2)


def _log_odds(chance: float) -> float:
    return math.log((chance + _DOUBT) / (1 - chance + _DOUBT))


class WeighingGrader:
    """`referee.grading=probabilities`. Each question is asked aside, so none colours another."""

    def __init__(self, mind: Mind, setting: str) -> None:
        self._mind, self._setting = mind, setting

    async def merit(self, party: Party, deed: Deed) -> Grade:
        sense, fit = await self._shifts("weigh_deed", ("sense", "fit"), party=party, deed=deed)
        self._tell(said=None, party=party, deed=deed)
        if sense > 0:
            merit = 1 + _if_it_fits(sense, fit) * (MERIT["superbly"] - 1)
        else:
            merit = 1 + sense * (1 - MERIT["badly"])
        return Grade(merit, fit < _OUT_OF_CHARACTER)

    async def warmth(self, said: Utterance) -> Grade:
        questions = ("care", "rudeness", "fit")
        care, rudeness, fit = await self._shifts("weigh_words", questions, said=said)
        self._tell(said=said)
        if care > 0:
            warmth = _if_it_fits(care, fit) * WARMTH["touched"]
        else:
            warmth = -care * WARMTH["annoyed"]
        warmth += max(0, rudeness) * WARMTH["hurt"]
        return Grade(max(WARMTH["hurt"], warmth), fit < _OUT_OF_CHARACTER)

    def _tell(self, **values: object) -> None:
        """Lets the referee's own conversation, in which it narrates, know of the words."""
        self._mind.bring_up(self._mind.prompts.render("weigh_told", **values))

    async def _shifts(self, kind: str, questions: tuple[str, ...], **values: object) -> list[float]:
        """Returns how far the words shift each answer. One that is missing hasn't shifted."""
        opening = self._mind.prompts.render("weigh_opening", setting=self._setting)

        async def chances(neutral: bool) -> list[float | None]:
            ask = self._mind.chance_of_yes
            return [
                await ask(kind, opening, question=question, neutral=neutral, **values)
                for question in questions
            ]

        pairs = zip(await chances(neutral=False), await chances(neutral=True), strict=True)
        return [0 if own is None or zero is None else shift(own, zero) for own, zero in pairs]


def _if_it_fits(gain: float, fit: float) -> float:
    """Words earn the less, the worse they suit their speaker."""
    return gain * (1 + min(0, fit))
