"""A kind of scene, as a world file describes it. docs/scenes.md describes each field."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from runtime.config.schema import Strict
from sim.scenes.formulas import Formula, Scope, Text, amount, filled
from sim.worlds.names import Name

DEAL = "deal"  # whether a bargain was struck
_MOST_OPTIONS = 50  # of a range
_WHOLE = re.compile(r"-?\d{1,15}")
_KEYWORDS = {"and", "or", "not", "in", "is", "if", "else", "true", "false", "none", "self", DEAL}


def _usable_in_formulas(word: str) -> str:
    if not re.fullmatch("[a-z][a-z0-9_]*", word) or word in _KEYWORDS:
        raise ValueError(
            f"'{word:.60}' can't name anything here. Use a word such as `asking_price`."
        )
    return word


Variable = Annotated[str, AfterValidator(_usable_in_formulas)]


@dataclass(frozen=True)
class Player:
    """A resident in a role, as the scene's formulas see them."""

    name: str
    age: int
    job: str
    standing: float
    money: int
    health: float
    energy: float
    mood: float
    ill: bool
    goal: str
    goal_kind: str
    good: str  # the possession that they have had longest, if any
    good_price: int
    feeling: float  # for the other role
    owes: int  # to the other role
    weeks_to_repay: int  # until that debt is due; 0 in its last week, and then negative
    loans: int  # how many they have given or taken, with anybody
    said: str = ""  # all their words in this scene, in lower case

    def __str__(self) -> str:
        return self.name


class Values(Strict):
    """What a fact, a choice or a term can be: one of a list, or a whole number in a range."""

    one_of: tuple[Text, ...] = ()
    low: Formula | None = None
    high: Formula | None = None
    step: Formula = "1"
    prefix: str = Field("", max_length=10)  # before a number, in an option

    @model_validator(mode="before")
    @classmethod
    def _from_a_list(cls, data: object) -> object:
        return {"one_of": data} if isinstance(data, list) else data

    @model_validator(mode="after")
    def _is_of_one_sort(self) -> Self:
        ends = [end for end in (self.low, self.high) if end is not None]
        if len(ends) != (0 if self.one_of else 2):
            raise ValueError("needs either a list, or both `low` and `high`.")
        if any(re.fullmatch(r"-?\d*\.\d+", formula) for formula in (*ends, self.step)):
            raise ValueError("takes whole numbers. For a chance, draw from 1 to 10 and compare.")
        if ends and all(map(_WHOLE.fullmatch, ends)) and int(ends[0]) > int(ends[1]):
            raise ValueError("has its `low` above its `high`. Swap them.")
        return self

    @property
    def are_numbers(self) -> bool:
        return all(map(_WHOLE.fullmatch, self.one_of))

    def worked_out(self, scope: Scope) -> Sequence[str | int]:
        """Returns the values. A range has at least its `low`, and is thinned if it has too many."""
        if self.low is not None and self.high is not None:
            ends_and_step = (self.low, self.high, self.step)
            low, high, step = (round(amount(formula, scope)) for formula in ends_and_step)
            numbers = range(low, max(low, high) + 1, max(1, step))
            return numbers[:: math.ceil(len(numbers) / _MOST_OPTIONS)]
        if self.are_numbers:
            return [int(number) for number in self.one_of]
        texts = [filled(text, scope) for text in self.one_of]
        if not all(texts):
            raise ValueError("one of its options is empty")
        return texts

    def as_options(self, scope: Scope) -> dict[str, str | int]:
        """Returns each value, by how it reads as an option."""
        return {self.label(value): value for value in self.worked_out(scope)}

    def label(self, value: str | int) -> str:
        return f"{self.prefix}{value}"


class Talk(Strict):
    """The roles speak in turn, in their own words."""

    turns: int = Field(ge=1, le=20)
    first: Variable


class Choose(Strict):
    """One role takes an option. The other learns of it only if there is a `tell`."""

    by: Variable
    name: Variable  # of the option that is taken
    ask: Text
    options: Values
    tell: Text | None = None


class Bargain(Strict):
    """The roles name terms in turn, with words, until one agrees or walks away."""

    first: Variable
    offers: int = Field(ge=1, le=20)  # the most that are made
    terms: dict[Variable, Values] = Field(min_length=1, max_length=6)
    ask: Text
    offer: Text  # how a set of terms reads


class Step(Strict):
    talk: Talk | None = None
    choose: Choose | None = None
    bargain: Bargain | None = None

    @model_validator(mode="after")
    def _is_of_one_sort(self) -> Self:
        if sum(step is not None for step in (self.talk, self.choose, self.bargain)) != 1:
            raise ValueError("needs just one of `talk`, `choose` and `bargain`.")
        return self


class Stakes(Strict):
    """What an outcome does to one role. The rules bound it, as they do a referee's verdict."""

    money: Formula = "0"
    health: Formula = "0"
    energy: Formula = "0"
    mood: Formula = "0"
    standing: Formula = "0"
    belonging: Formula = "0"
    esteem: Formula = "0"
    comfort: Formula = "0"
    feeling: Formula = "0"  # for the other role
    respect: Formula = "0"
    gives_good: bool = False  # to the other role
    loses_good: bool = False  # to somebody outside the scene
    lends: Formula = "0"
    repays: bool = False


class Outcome(Strict):
    """One thing that can come of a scene. All those whose `when` holds take effect."""

    when: Formula = "true"
    tell: Text
    effects: dict[Variable, Stakes] = Field(default_factory=dict)


class ScriptLine(Strict):
    """Something that a scripted player can say, in one of several wordings."""

    when: Formula = "true"
    one_of: tuple[Text, ...] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _from_its_wordings(cls, data: object) -> object:
        if isinstance(data, str):
            return {"one_of": [data]}
        return {"one_of": data} if isinstance(data, list) else data


class RoleScript(Strict):
    """How a role is played with no model, and how well anybody has played it."""

    payoff: Formula
    says: tuple[ScriptLine, ...] = ()
    picks: dict[Variable, Formula] = Field(default_factory=dict)  # by the name of a `choose`


class SceneKind(Strict):
    """A situation between two residents, with what each knows and wants, and what is at stake."""

    name: Name
    roles: dict[Variable, Text]  # each one's private brief
    when: Formula = "true"
    facts: dict[Variable, Values] = Field(default_factory=dict)  # drawn by luck
    steps: tuple[Step, ...] = Field(min_length=1, max_length=10)
    outcomes: tuple[Outcome, ...] = Field(min_length=1)
    judged: bool = False  # whether a referee that reads words grades them too
    script: dict[Variable, RoleScript] = Field(default_factory=dict)  # by role

    @property
    def bargain(self) -> Bargain | None:
        return next((step.bargain for step in self.steps if step.bargain), None)

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if len(self.roles) != 2:
            raise ValueError(f"roles: a scene has two, and not {len(self.roles)}.")
        if self.steps[-1].talk:
            raise ValueError("steps: the last must be `choose` or `bargain`, to close the scene.")
        if self.script and self.bargain and not self.steps[-1].bargain:
            raise ValueError("steps: with a `script`, a `bargain` must be the last of them.")
        if sum(step.bargain is not None for step in self.steps) > 1:
            raise ValueError("steps: a scene can have only one `bargain`.")
        if self.script and self.script.keys() != self.roles.keys():
            raise ValueError(f"script: needs one for each role: {' and '.join(self.roles)}.")
        return self
