"""A conversation that only grows, so that each token is computed once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

NO_LABEL = -100


@dataclass(frozen=True)
class Usage:
    prompt: int = 0
    cached: int = 0  # the part of `prompt` that wasn't computed again
    generated: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.prompt + other.prompt, self.cached + other.cached, self.generated + other.generated
        )

    @property
    def computed(self) -> int:
        return self.prompt - self.cached + self.generated


@dataclass(frozen=True)
class Span:
    ids: tuple[int, ...]
    trainable: bool = False  # the model wrote it, to its end
    choice: str = ""  # the regex of the options, if it is one of them


@dataclass(frozen=True)
class Turn:
    """One ask and its reply. Engines without tokens leave `spans` empty."""

    kind: str
    asked: str
    reply: str
    judged: bool
    free_text: bool
    reasoning: str = ""
    thought_cut_off: bool = False
    spans: tuple[Span, ...] = ()
    segment: int = 0
    surprisal: float = 0.0  # of the reply among the valid ones, in nats
    cut_off: bool = False
    fallback: bool = False
    out_of_character: bool = False
    usage: Usage = Usage()


@dataclass(frozen=True)
class Conversation:
    """Immutable: a retry or a branch is just another continuation of the same value."""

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
        turns = (turn for turn in self.turns if turn.segment == self.segment)
        return [token for turn in turns for span in turn.spans for token in span.ids]

    @property
    def transcript(self) -> str:
        return "\n".join([self.opening, *(f"{turn.asked}\n> {turn.reply}" for turn in self.turns)])

    def examples(self, labelled: Sequence[bool]) -> Iterator[dict[str, Any]]:
        """A training row for each segment: the very ids of the rollout, up to its last label."""
        for segment in range(self.segment + 1):
            ids: list[int] = []
            labels: list[int] = []
            choices = []
            for turn, wanted in zip(self.turns, labelled, strict=True):
                for span in turn.spans if turn.segment == segment else ():
                    if wanted and span.trainable:
                        labels += [NO_LABEL] * (len(ids) - len(labels)) + list(span.ids)
                        if span.choice:
                            place = {"start": len(ids), "stop": len(labels)}
                            choices.append(place | {"regex": span.choice})
                    ids += span.ids
            if labels:
                yield {"input_ids": ids[: len(labels)], "labels": labels, "choices": choices}
