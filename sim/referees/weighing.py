"""Grades from the probability of Yes to a few plain questions, calibrated at neutral words.

A model leans to Yes or to No whatever it is shown, and by how much depends on the situation. So
each question is also put about neutral words in the same situation, and only the shift counts.
"""

import math
from functools import partial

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
        self._tell(said=None, party=party, deed=deed)
        ask = partial(self._shift, "weigh_deed", party=party, deed=deed)
        sense = await ask("sense")
        if sense <= 0:
            return Grade(1 + sense * (1 - MERIT["badly"]), out_of_character=False)
        fit = await ask("fit")
        return Grade(1 + _if_it_fits(sense, fit) * (MERIT["superbly"] - 1), fit < _OUT_OF_CHARACTER)

    async def warmth(self, said: Utterance) -> Grade:
        """Caring words earn as far as they fit their speaker. Others cost, and rude ones most."""
        self._tell(said=said)
        ask = partial(self._shift, "weigh_words", said=said)
        care = await ask("care")
        if care <= 0:
            rudeness = max(0, await ask("rudeness"))
            warmth = -care * WARMTH["annoyed"] + rudeness * WARMTH["hurt"]
            return Grade(max(WARMTH["hurt"], warmth), out_of_character=False)
        fit = await ask("fit")
        return Grade(_if_it_fits(care, fit) * WARMTH["touched"], fit < _OUT_OF_CHARACTER)

    def _tell(self, **values: object) -> None:
        """Lets the referee's own conversation, in which it narrates, know of the words."""
        self._mind.bring_up(self._mind.prompts.render("weigh_told", **values))

    async def _shift(self, kind: str, question: str, **values: object) -> float:
        """Returns how far the words shift the answer to a question, or 0 if none came."""
        opening = self._mind.prompts.render("weigh_opening", setting=self._setting)
        ask = partial(self._mind.chance_of_yes, kind, opening, question=question, **values)
        own, at_neutral = await ask(neutral=False), await ask(neutral=True)
        return 0 if own is None or at_neutral is None else shift(own, at_neutral)


def _if_it_fits(gain: float, fit: float) -> float:
    """Words earn the less, the worse they suit their speaker."""
    return gain * (1 + min(0, fit))
