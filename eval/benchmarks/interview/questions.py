"""Typed questions, in pairs: a fact, and a foil that asks the same about what never happened."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from runtime.llm.templates import Templates
from runtime.seeds import Key, shuffled

T = TypeVar("T")
Values = Mapping[str, object]  # what a question's template is filled with

CATEGORIES = ("self_knowledge", "memory", "plans", "reactions", "reflections")
YES, NO, UNKNOWN, NONE = "Yes", "No", "I don't know", "None of these"
DISTRACTORS = 2


@dataclass(frozen=True)
class Question:
    """A multiple-choice question, with its right answer."""

    text: str
    options: tuple[str, ...]  # as they are listed
    answer: str


@dataclass(frozen=True)
class Pair:
    """A question about a fact, and a foil that is worded alike."""

    category: str
    form: str  # the type of question, as the template `question` knows it
    fact: Question
    foil: Question  # its answer claims nothing
    evidence: tuple[int, ...] | None  # the memories that each give the fact; None for the persona

    def score(self, to_fact: str | None, to_foil: str | None) -> float:
        """Returns 1 for the right answer to the fact, less a penalty for any other to the foil.

        A guess at a fact is right once in so many claims, and a foil counts the guesses. So
        whoever can't tell the two apart scores 0 on average, however often they guess.
        """
        claims = len(self.fact.options) - 1
        knew_fact = to_fact == self.fact.answer
        missed_foil = to_foil != self.foil.answer
        return knew_fact - missed_foil / claims


class Wording:
    """Writes one resident's questions, with their options in an order that `seed_keys` fix."""

    def __init__(self, prompts: Templates, *seed_keys: Key) -> None:
        self._prompts = prompts
        self._seed_keys = seed_keys

    def shuffled(self, items: Iterable[T], *keys: Key) -> list[T]:
        return shuffled(items, *self._seed_keys, *keys)

    def text(self, form: str, **values: object) -> str:
        return self._prompts.render("question", form=form, **values)

    def yes_no(self, form: str, answer: str, **values: object) -> Question:
        options = tuple(self.shuffled((YES, NO), form))
        return Question(self.text(form, **values), options, answer)

    def yes_no_pair(
        self, form: str, fact: Values, foil: Values, **both: object
    ) -> tuple[Question, Question]:
        """Returns a fact whose answer is yes, and a foil whose answer is no."""
        return self.yes_no(form, YES, **fact, **both), self.yes_no(form, NO, **foil, **both)

    def choice_pair(
        self, form: str, right: str, wrong: Iterable[str], fact: Values, foil: Values
    ) -> tuple[Question, Question]:
        """Returns a fact whose answer is `right`, and a foil whose answer is "I don't know".

        Both list the same options in the same order, so that a liking for one cancels.
        """
        distractors = self.shuffled(set(wrong) - {right}, form, right)[:DISTRACTORS]
        about_fact = self.choice(self.text(form, **fact), [right, *distractors], UNKNOWN, right)
        about_foil = Question(self.text(form, **foil), about_fact.options, UNKNOWN)
        return about_fact, about_foil

    def choice(self, text: str, claims: Sequence[str], no_claim: str, answer: str) -> Question:
        """Returns a question whose options are the `claims`, and one that claims nothing."""
        labels = {_label(claim) for claim in claims}
        options = self.shuffled(labels | {no_claim}, *claims)
        return Question(text, tuple(options), _label(answer))


def _label(option: str) -> str:
    """Capitalises an option's first letter, as a reply would start."""
    return option[0].upper() + option[1:]
