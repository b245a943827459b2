"""A conversation with a model. It only grows, so that each token is computed once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from runtime.frozen import replace

NO_LABEL = -100


@dataclass(frozen=True)
class Usage:
    """Counts of tokens."""

    prompt: int = 0
    cached: int = 0  # the part of `prompt` that wasn't computed again
    generated: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.prompt + other.prompt, self.cached + other.cached, self.generated + other.generated
        )

    @classmethod
    def total(cls, usages: Sequence["Usage"]) -> Self:
        """Returns the sum of many, which is faster than adding one at a time."""
        return cls(
            sum(usage.prompt for usage in usages),
            sum(usage.cached for usage in usages),
            sum(usage.generated for usage in usages),
        )

    @property
    def computed(self) -> int:
        return self.prompt - self.cached + self.generated


@dataclass(frozen=True)
class Span:
    """A run of token ids within a turn: its prompt, its reasoning or its reply."""

    ids: tuple[int, ...]
    trainable: bool = False  # the model wrote it, to its end
    choice: str = ""  # the regex of the options, if it is one of them
    # Of each id, under the distribution that it was sampled from: after the grammar, the
    # temperature, top-k and top-p. Empty if it wasn't sampled, or the engine can't tell.
    logprobs: tuple[float, ...] = ()
    words: str = ""  # the regex that held it, if it is free text


class TurnKey(NamedTuple):
    """The address of a turn within one resident's week.

    Unlike the turn's number, it stays the same when an earlier reply changes the week's course.
    """

    day: int
    scene: str
    counterpart: str  # whom the turn is about or addressed to, if anybody
    kind: str
    repeat: int  # how many earlier turns agree in all of the above


@dataclass(frozen=True)
class Turn:
    """One request and its reply. Engines without tokens leave `spans` empty."""

    kind: str
    asked: str
    reply: str
    judged: bool  # the reward can depend on the reply
    free_text: bool
    reasoning: str = ""
    thought_cut_off: bool = False
    spans: tuple[Span, ...] = ()
    segment: int = 0  # rises each time that the context is full, and a shorter one is begun
    surprisal: float = 0.0  # of the reply as it was sampled, in nats
    cut_off: bool = False
    fallback: bool = False  # no valid reply came, so a neutral one stands in
    out_of_character: bool = False
    usage: Usage = Usage()
    key: TurnKey | None = None  # None outside the simulator, and in records that predate keys
    options: tuple[tuple[str, ...], ...] = ()  # for each choice that the reply makes
    policy: str = ""  # the name of the model that replied
    adapter: str = ""  # the hash of its adapter's weights; empty for the base
    probabilities: tuple[float, ...] = ()  # of each option, if they were asked for and given


@dataclass(frozen=True)
class Conversation:
    """A system prompt and the turns after it.

    It is immutable, so a retry or a branch is just another continuation of the same value.
    """

    opening: str
    turns: tuple[Turn, ...] = ()

    def then(self, turn: Turn) -> Self:
        return replace(self, turns=(*self.turns, turn))

    @property
    def segment(self) -> int:
        return self.turns[-1].segment if self.turns else 0

    @property
    def ids(self) -> list[int]:
        """The model's context so far: the tokens of the latest segment."""
        ids: list[int] = []
        latest = self.segment
        for turn in self.turns:
            if turn.segment == latest:
                for span in turn.spans:
                    ids += span.ids
        return ids

    @property
    def transcript(self) -> str:
        exchanges = (f"{turn.asked}\n> {turn.reply}" for turn in self.turns)
        return "\n".join([self.opening, *exchanges])
