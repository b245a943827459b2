"""Typed requests. Each output format compiles to one bounded regex, which engines enforce."""

import math
import operator
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, Protocol, TypeVar

from runtime.llm.conversation import Turn, TurnKey
from runtime.llm.sentences import STOPS

V = TypeVar("V", covariant=True)

# No angle brackets, so that a reply can't spell a control token or a reasoning tag.
_WORDS = rf'[^\x00-\x1f<>"{STOPS}]'
_SYLLABLES = [consonant + vowel for consonant in "bdklmnrstv" for vowel in "aeiou"]
_LETTERS = "A-Za-z\u00c0-\u1fff\u3040-\ud7ff"
_LETTER = f"[{_LETTERS}]"
_IN_A_PHRASE = f"[{_LETTERS} '-]"
# Unlike re.escape, this leaves out spaces and hyphens, on whose escapes the engines disagree.
_SPECIAL = re.compile(r"([\\.^$*+?()\[\]{}|])")


def _babble(rng: random.Random, words: int) -> str:
    """Returns this many nonsense words, of two syllables each."""
    syllables = rng.choices(_SYLLABLES, k=2 * words)
    return " ".join(map(operator.add, syllables[::2], syllables[1::2]))


@lru_cache(1024)
def _any_of(options: tuple[str, ...]) -> str:
    """Returns a regex with one group, which matches any of the options."""
    escaped = [_SPECIAL.sub(r"\\\1", option) for option in options]
    return f"({'|'.join(escaped)})"


class OutputFormat(Protocol[V]):
    """The shape of a valid reply."""

    @property
    def regex(self) -> str:
        """The regex that a valid reply matches in full."""

    @property
    def max_tokens(self) -> int:
        """How many tokens to allow for a reply."""

    @property
    def count(self) -> int | None:
        """How many valid replies there are, or None for free text."""

    def value(self, reply: str) -> V:
        """Returns what a reply that matches `regex` means."""

    def cut_off(self, reply: str) -> bool:
        """Returns whether a limit on length ended the reply, and not the model."""

    def random(self, rng: random.Random) -> str:
        """Returns a valid reply, drawn at random."""


@dataclass(frozen=True)
class Choice:
    """One of these options."""

    options: tuple[str, ...]

    @property
    def regex(self) -> str:
        return _any_of(self.options)

    @property
    def max_tokens(self) -> int:
        return max(len(option.encode()) for option in self.options)

    @property
    def count(self) -> int:
        return len(self.options)

    def value(self, reply: str) -> str:
        return reply

    def cut_off(self, reply: str) -> bool:
        return False

    def random(self, rng: random.Random) -> str:
        return rng.choice(self.options)


class Number(Choice):
    """A whole number from `low` to `high`, in digits."""

    def __init__(self, low: int, high: int) -> None:
        super().__init__(tuple(map(str, range(low, high + 1))))


@dataclass(frozen=True)
class Fields:
    """An object of named choices, written as its values with commas between.

    JSON would spend most of a reply's tokens, and so most of the loss, on punctuation.
    """

    fields: dict[str, Choice]

    @property
    def regex(self) -> str:
        return ", ".join(field.regex for field in self.fields.values())

    @property
    def max_tokens(self) -> int:
        return sum(field.max_tokens + 2 for field in self.fields.values())

    @property
    def count(self) -> int:
        return math.prod(field.count for field in self.fields.values())

    def value(self, reply: str) -> dict[str, str]:
        chosen = self.split(reply)
        assert chosen is not None, "only valid replies have a value"
        return dict(zip(self.fields, chosen, strict=True))

    def split(self, reply: str) -> Sequence[str] | None:
        """Returns the option that a reply gives for each field, or None if it isn't valid."""
        parts = reply.split(", ")
        if len(parts) != len(self.fields):  # an option may have a comma of its own
            match = re.fullmatch(self.regex, reply)
            return match.groups() if match else None
        for part, field in zip(parts, self.fields.values(), strict=True):
            if part not in field.options:
                return None
        return parts

    def cut_off(self, reply: str) -> bool:
        return False

    def random(self, rng: random.Random) -> str:
        return ", ".join(field.random(rng) for field in self.fields.values())


@dataclass(frozen=True)
class Text:
    """Up to `sentences` sentences on one line, so that even a rambling model ends at a stop.

    They stand in quotation marks, within which a small model speaks and doesn't echo the prompt.
    """

    sentences: int
    length: int = 160  # characters in a sentence

    @property
    def regex(self) -> str:
        sentence = f"{_WORDS}{{2,{self.length}}}[{STOPS}]"
        optional = f"({sentence})?" * (self.sentences - 1)
        return f'"{sentence}{optional}"'

    @property
    def max_tokens(self) -> int:
        return self.sentences * (self.length + 1) + 2

    @property
    def count(self) -> None:
        return None

    def value(self, reply: str) -> str:
        return reply.strip(' "')

    def cut_off(self, reply: str) -> bool:
        sentences = re.split(f"[{STOPS}]", reply.removeprefix('"'))
        return any(len(sentence) >= self.length for sentence in sentences)

    def random(self, rng: random.Random) -> str:
        words = _babble(rng, rng.randint(3, 8))[: self.length - 1]
        return f'"{words.capitalize()}."'


@dataclass(frozen=True)
class Line:
    """Any one line of text, with brackets, quotation marks and stops where its author likes."""

    length: int  # characters

    @property
    def regex(self) -> str:
        return rf"[^\x00-\x20<>][^\x00-\x1f<>]{{0,{self.length - 1}}}"

    @property
    def max_tokens(self) -> int:
        return self.length

    @property
    def count(self) -> None:
        return None

    def value(self, reply: str) -> str:
        return reply.rstrip()

    def cut_off(self, reply: str) -> bool:
        return len(reply) >= self.length

    def random(self, rng: random.Random) -> str:
        return _babble(rng, rng.randint(3, 8))[: self.length]


@dataclass(frozen=True)
class Phrase:
    """A name or a title of a few words, in any script, in quotation marks."""

    length: int = 40  # characters

    @property
    def regex(self) -> str:
        return f'"{_LETTER}{_IN_A_PHRASE}{{0,{self.length - 2}}}{_LETTER}"'

    @property
    def max_tokens(self) -> int:
        return self.length + 2

    @property
    def count(self) -> None:
        return None

    def value(self, reply: str) -> str:
        return reply.strip('"')

    def cut_off(self, reply: str) -> bool:
        return len(self.value(reply)) >= self.length

    def random(self, rng: random.Random) -> str:
        words = _babble(rng, 2)[: self.length].strip()
        return f'"{words}"'


@dataclass(frozen=True)
class Begun:
    """A quoted reply whose first words are given, which holds a small model to the task."""

    start: str  # has no character that is special in a regex
    rest: OutputFormat[str]  # a quoted format, whose opening quotation mark is left out
    count = None

    @property
    def regex(self) -> str:
        return f'"{self.start} {self.rest.regex[1:]}'

    @property
    def max_tokens(self) -> int:
        return len(self.start) + 1 + self.rest.max_tokens

    def _rest(self, reply: str) -> str:
        """Returns the reply without `start`, as a reply in the format `rest`."""
        return '"' + reply[len(self.start) + 2 :]

    def value(self, reply: str) -> str:
        return self.rest.value(self._rest(reply))

    def cut_off(self, reply: str) -> bool:
        return self.rest.cut_off(self._rest(reply))

    def random(self, rng: random.Random) -> str:
        return f'"{self.start} {self.rest.random(rng)[1:]}'


def is_valid(output_format: OutputFormat[object], reply: str) -> bool:
    """Returns whether a reply matches the format's regex in full.

    Choices do without it, since their options are seldom the same twice and compiling is slow.
    """
    if isinstance(output_format, Fields):
        return output_format.split(reply) is not None
    if isinstance(output_format, Choice):
        return reply in output_format.options
    return re.fullmatch(output_format.regex, reply) is not None


@dataclass(frozen=True)
class Request(Generic[V]):
    """A message to a model, with the format that its reply must have."""

    kind: str
    text: str
    output_format: OutputFormat[V]
    fallback: str  # the reply that is used, and flagged, when no valid one comes
    judged: bool  # whether anything that the reward sees depends on the reply
    constrained: bool = True  # if not, the format is put in words, and the reply read leniently
    key: TurnKey | None = None
    grades: bool = False  # it asks a judge for one option, which may come with reasons
    weighs: bool = False  # it asks for the probability of each option, where an engine gives that

    @property
    def choice(self) -> str:
        """The format's regex, if that holds the reply to a few options."""
        is_choice = self.constrained and self.output_format.count is not None
        return self.output_format.regex if is_choice else ""

    @property
    def options(self) -> tuple[tuple[str, ...], ...]:
        """The options of each choice that the reply makes. Free text has none."""
        if isinstance(self.output_format, Fields):
            return tuple(choice.options for choice in self.output_format.fields.values())
        if isinstance(self.output_format, Choice):
            return (self.output_format.options,)
        return ()

    def value(self, turn: Turn) -> V:
        """Returns what the turn that answers this request means."""
        return self.output_format.value(self.fallback if turn.fallback else turn.reply)
