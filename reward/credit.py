"""Credit: which trajectories and turns of a rollout are trained on, and with what weight."""

import hashlib
import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from reward.candidates import Candidate, lives_of
from reward.rewards import Reward
from reward.screening import TURN_FAULTS, trainable_turns, words_heard
from reward.settings import AcceptSettings
from runtime.llm.conversation import Conversation
from sim.policies import Changes
from sim.record import Node, Week

TIE = 1e-9  # scores that differ by no more count as equal
DROP_REASONS = (*TURN_FAULTS, "duplicate", "persona_cap", "no_labels")


class Alternative(NamedTuple):
    """A reply that a turn could have had, and what it would have been worth."""

    reply: str
    value: float


@dataclass(frozen=True)
class TurnCredit:
    weight: float = 1.0  # it multiplies the trajectory's
    alternatives: Sequence[Alternative] = ()


@dataclass(frozen=True)
class Credit:
    """What one trajectory, the week at `node` of one resident, is to teach."""

    candidate: Candidate
    node: Node
    conversation: Conversation
    turns: Mapping[int, TurnCredit]  # by the turn's number; the other turns get no labels
    weight: float = 1.0  # below zero, the trajectory is trained against

    @property
    def teaches(self) -> bool:
        """Whether any turn has a weight or alternatives."""
        turns = self.turns.values()
        return self.weight != 0 and any(turn.weight or turn.alternatives for turn in turns)

    def fault(self) -> str | None:
        """Says why this credit can't be trained on, if it can't."""
        numbers = [self.weight]
        for number, turn in self.turns.items():
            if number not in range(len(self.conversation.turns)):
                return f"{self.candidate.resident}'s week has no turn {number!r}."
            numbers += [turn.weight, *(alternative.value for alternative in turn.alternatives)]
        if not all(map(math.isfinite, numbers)):
            return "weights and values must be finite numbers."
        return None


@dataclass
class Selection:
    """The credit for a whole rollout, with counts of what was dropped, by `DROP_REASONS`."""

    credits: list[Credit] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)

    @property
    def accepted(self) -> list[Credit]:
        return [credit for credit in self.credits if credit.weight > 0]

    @property
    def rejected(self) -> list[Credit]:
        return [credit for credit in self.credits if credit.weight < 0]


class ScoredRollout(Protocol):
    """A recorded rollout, as a credit rule sees it."""

    @property
    def groups(self) -> Sequence[Sequence[Candidate]]:
        """What is compared: a resident's branches at a fork, or everybody's year or week."""

    @property
    def reward(self) -> Reward: ...

    def week(self, node: Node) -> Week: ...

    def replay(self, node: Node, changes: Changes) -> Week:
        """Lives a week again with the same luck and no model, and with these replies changed."""

    def alternatives(
        self, credits: Sequence[Credit], seed: int
    ) -> Sequence[Mapping[int, Sequence[Alternative]]]:
        """Values as many of each credit's turns as the budget allows. Its own reply comes first."""


class CreditRule(ABC):
    """Assigns the credit for one rollout. `accept.rule` names the subclass."""

    def __init__(self, rollout: ScoredRollout, settings: AcceptSettings, seed: int) -> None:
        self.rollout = rollout
        self.settings = settings
        self.seed = seed

    @abstractmethod
    def assign(self) -> Selection: ...

    def screen(self, ranked: Sequence[Candidate], limit: int | None = None) -> Selection:
        """Gives credit to the sound turns of these candidates' weeks, up to `limit` weeks.

        It drops a week with no such turn, a duplicate, and a persona's weeks beyond the cap. So
        put the candidates that matter most first.
        """
        recorded = {
            (node, life.resident): (life.thread, words_heard(life))
            for node, life in lives_of(ranked, self.rollout.week)
        }
        weeks = [(candidate, node) for candidate in ranked for node in candidate.nodes]
        selection = Selection()
        seen: set[bytes] = set()
        taken: Counter[str] = Counter()
        for candidate, node in weeks:
            if len(selection.credits) == limit:
                break
            conversation, heard = recorded[node, candidate.resident]
            numbers, faults = trainable_turns(conversation, heard, self.settings.labels)
            selection.dropped.update(faults)
            fingerprint = _fingerprint(conversation, numbers)
            if not numbers:
                selection.dropped["no_labels"] += 1
            elif fingerprint in seen:
                selection.dropped["duplicate"] += 1
            elif taken[candidate.resident] >= self.settings.per_persona:
                selection.dropped["persona_cap"] += 1
            else:
                seen.add(fingerprint)
                taken[candidate.resident] += 1
                turns = dict.fromkeys(numbers, TurnCredit())
                selection.credits.append(Credit(candidate, node, conversation, turns))
        return selection


def _fingerprint(conversation: Conversation, labelled: Sequence[int]) -> bytes:
    """Replies without labels teach nothing, so they don't make a week differ."""
    replies = [conversation.turns[number].reply for number in labelled]
    return hashlib.sha256(repr((conversation.opening, replies)).encode()).digest()
