"""Typed questions, in pairs: a fact, and a foil that asks the same about what never happened."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from runtime.llm.templates import Templates
from runtime.seeds import Key, shuffled

T = TypeVar("T")
Values = Mapping[str, object]

CATEGORIES = ("self_knowledge", "memory", "plans", "reactions", "reflections")
YES, NO, UNKNOWN, NONE = "Yes", "No", "I don't know", "None of these"
DISTRACTORS = 2


@dataclass(frozen=True)
class Question:
    text: str
    options: tuple[str, ...]  # as they are listed
    answer: str


@dataclass(frozen=True)
class Pair:
    category: str
    form: str
    fact: Question
    foil: Question  # its answer claims nothing
    evidence: tuple[int, ...] | None  # the memories that each give the fact; None for the persona

    def score(self, to_fact: str | None, to_foil: str | None) -> float:
        """A guess at a fact is right once in so many claims, and a foil counts the guesses.

        So whoever can't tell the two apart scores 0 on average, however often they guess.
        """
        claims = len(self.fact.options) - 1
        return (to_fact == self.fact.answer) - (to_foil != self.foil.answer) / claims


class Wording:
    def __init__(self, prompts: Templates, *luck: Key) -> None:
        self._prompts, self._luck = prompts, luck

    def mixed(self, items: Iterable[T], *keys: Key) -> list[T]:
        return shuffled(items, *self._luck, *keys)

    def text(self, form: str, **values: object) -> str:
        return self._prompts.render("question", form=form, **values)

    def yes_no(self, form: str, answer: str, **values: object) -> Question:
        return Question(self.text(form, **values), (*self.mixed((YES, NO), form),), answer)

    def yes_and_no(
        self, form: str, fact: Values, foil: Values, **both: object
    ) -> tuple[Question, Question]:
        return self.yes_no(form, YES, **fact, **both), self.yes_no(form, NO, **foil, **both)

    def choices(
        self, form: str, right: str, wrong: Iterable[str], fact: Values, foil: Values
    ) -> tuple[Question, Question]:
        """Both list the same options in the same order, so that a liking for one cancels."""
        distractors = self.mixed({*wrong} - {right}, form, right)[:DISTRACTORS]
        asked = self.choice(self.text(form, **fact), [right, *distractors], UNKNOWN, right)
        return asked, Question(self.text(form, **foil), asked.options, UNKNOWN)

    def choice(self, text: str, claims: Sequence[str], no_claim: str, answer: str) -> Question:
        options = self.mixed({*map(_label, claims), no_claim}, *claims)
        return Question(text, tuple(options), _label(answer))


def _label(option: str) -> str:
    """As a reply would start."""
    return option[0].upper() + option[1:]
