"""Siblings: a recorded week in which one turn has another reply, from the same prefix.

Where words are judged, the record alone can't say what comes of a change: another choice needs
other words, and other words need another grade. So the models answer what the change has made
new, and the record answers the rest.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from runtime.errors import BadInput
from runtime.frozen import replace
from runtime.llm.conversation import Conversation, Turn, TurnKey
from runtime.llm.requests import Request, is_valid
from runtime.llm.roles import Role, turn_for
from runtime.seeds import derive
from runtime.store.files import read_json, visible, write_jsonl
from sim.mind import SCENE, Mind, MindSetup, is_in_scene
from sim.record import Node, Week, digest

SIBLINGS_VERSION = 1


@dataclass(frozen=True)
class Change:
    """Another reply for one turn of a week."""

    resident: str
    key: TurnKey
    reply: str | None  # None has the policy sample one
    seed: int = 0  # for that sample


@dataclass(frozen=True)
class Sibling:
    """The turns in which a sibling differs from the record. They have no token ids."""

    resident: str
    key: TurnKey
    turns: dict[str, list[Turn]]  # by resident
    rulings: dict[str, list[Turn]]  # by the resident who led the scene
    by_partner: dict[str, list[Turn]] = field(default_factory=dict)  # by the resident played

    @property
    def changed(self) -> Turn:
        return next(turn for turn in self.turns[self.resident] if turn.key == self.key)

    @property
    def new_turns(self) -> list[Turn]:
        by_player = (self.turns, self.rulings, self.by_partner)
        return [turn for by_name in by_player for turns in by_name.values() for turn in turns]

    @property
    def is_sound(self) -> bool:
        """Whether the models gave every new reply."""
        return not any(turn.fallback for turn in self.new_turns)

    def laid_over(self, week: Week) -> Week:
        """Returns a record to replay the sibling from. Of turns with one key, the last counts."""
        lives = {}
        for name, life in week.lives.items():
            thread = replace(life.thread, turns=(*life.thread.turns, *self.turns.get(name, ())))
            rulings = (*life.rulings, Conversation("", tuple(self.rulings.get(name, ()))))
            by_partner = (*life.by_partner, Conversation("", tuple(self.by_partner.get(name, ()))))
            lives[name] = replace(life, thread=thread, rulings=rulings, by_partner=by_partner)
        return Week(week.node, lives)


@dataclass(frozen=True)
class SiblingPolicy:
    """Answers from the record where that still fits, and else asks the model."""

    role: Role
    recorded: Mapping[tuple[str, TurnKey | None], Turn]
    change: Change
    learns: bool = True  # else it is the referee or the partner, whose turn isn't the changed one
    reacts: bool = False  # all that follows from the change is asked again, as in a real fork
    new_turns: dict[str, list[Turn]] = field(default_factory=dict)

    def mind(self, setup: MindSetup) -> Mind:
        return _SiblingMind(setup, self)


class _SiblingMind(Mind):
    def __init__(self, setup: MindSetup, policy: SiblingPolicy) -> None:
        super().__init__(setup, policy.role)
        self._policy = policy
        self._requests: dict[TurnKey | None, Request[object]] = {}
        self._has_diverged = False

    async def _answer(self, request: Request[object]) -> Turn:
        policy, change = self._policy, self._policy.change
        recorded = policy.recorded.get((self.name, request.key))
        self._requests[request.key] = request
        is_changed = policy.learns and (self.name, request.key) == (change.resident, change.key)
        self._has_diverged |= is_changed or recorded is None or recorded.asked != request.text
        if not is_changed and recorded and self._still_fits(recorded, request):
            return replace(recorded, spans=()) if self._has_diverged else recorded
        if is_changed and change.reply is not None:
            turn = turn_for(request, change.reply)
        else:
            # The mind's own seed keeps the luck, so that a grade changes only as its prompt does.
            luck = derive(change.seed, self.name) if is_changed or policy.reacts else self.seed
            seed = derive(luck, len(self.conversation.turns) + len(self.asides))
            turn = await self.role.turn(self._with_ids(), request, seed)
        policy.new_turns.setdefault(self.name, []).append(replace(turn, spans=()))
        return turn

    def _still_fits(self, recorded: Turn, request: Request[object]) -> bool:
        if not self._has_diverged:
            return True
        still_valid = is_valid(request.output_format, recorded.reply)
        changed = self._policy.change.key
        # What is said in a scene counts by how the rest of it goes.
        in_its_scene = is_in_scene(changed) and request.key and request.key.scene == changed.scene
        if self._policy.reacts or in_its_scene or not still_valid:
            return False
        if request.kind.startswith(SCENE):  # in a later one, which opens with other news
            return True
        # Judged words and grades fit only the very request that they answered. The rest stays.
        is_words_or_grade = request.judged and (recorded.free_text or not self._policy.learns)
        return recorded.asked == request.text or not is_words_or_grade

    def _with_ids(self) -> Conversation:
        """Returns the conversation so far, with ids for the turns that no model has written."""
        conversation = Conversation(self.conversation.opening)
        for turn in self.conversation.turns:
            if not turn.spans:
                turn = self.role.client.dictate(conversation, self._requests[turn.key], turn.reply)
            conversation = conversation.then(turn)
        return conversation


@dataclass(frozen=True)
class _Stored:
    week: str  # its digest, since a week that is rolled out again has other siblings
    siblings: Sequence[Sibling]
    budget: Mapping[str, int]  # the settings that they were drawn by


_STORED = TypeAdapter(_Stored)


def _path(rollout: Path, node: Node) -> Path:
    return node.path(rollout).with_suffix(".siblings.json")


def write_siblings(
    rollout: Path, week: Week, budget: Mapping[str, int], siblings: Sequence[Sibling]
) -> None:
    stored = _STORED.dump_python(_Stored(digest([week]), siblings, dict(budget)), mode="json")
    write_jsonl(_path(rollout, week.node), [{"version": SIBLINGS_VERSION, **stored}])  # one line


def read_siblings(rollout: Path, week: Week, budget: Mapping[str, int]) -> Sequence[Sibling] | None:
    """Returns None if the week's siblings haven't been sampled with this budget."""
    path = _path(rollout, week.node)
    if not visible(path):
        return None
    try:
        stored = _STORED.validate_python(read_json(path, SIBLINGS_VERSION))
    except ValidationError as error:
        raise BadInput(f"{path}: not a week's siblings. Restore or delete the file.") from error
    return stored.siblings if (stored.week, stored.budget) == (digest([week]), budget) else None
