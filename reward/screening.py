"""Which turns of a trajectory are sound enough to be trained on."""

from collections.abc import Sequence

from runtime.llm.conversation import Conversation, Turn
from sim.record import Trajectory
from sim.repetition import repeats
from sim.state.resident import SPEECH

TURN_FAULTS = ("fallback", "cut_off", "out_of_character", "repetition")


def words_heard(trajectory: Trajectory) -> list[str]:
    """Returns what others said to the resident, or in their hearing."""
    return [
        event.text
        for event in trajectory.events
        if event.kind in SPEECH and event.text and event.actor != trajectory.resident
    ]


def trainable_turns(
    conversation: Conversation, heard: Sequence[str], labels: str
) -> tuple[list[int], list[str]]:
    """Returns the numbers of the turns that get labels, and the faults that others have.

    `labels` is the setting `accept.labels`.
    """
    numbers, faults = [], []
    earlier_words: list[str] = []
    for number, turn in enumerate(conversation.turns):
        earlier_words += [line for line in heard if line in turn.asked]
        if fault := _fault(turn, earlier_words):
            faults.append(fault)
        elif turn.judged or labels == "all":
            numbers.append(number)
        if turn.free_text:
            earlier_words.append(turn.reply)
    return numbers, faults


def _fault(turn: Turn, earlier_words: Sequence[str]) -> str | None:
    if turn.fallback:
        return "fallback"
    if turn.cut_off:
        return "cut_off"
    if turn.out_of_character:
        return "out_of_character"
    if turn.free_text and repeats(turn.reply, earlier_words):
        return "repetition"
    return None
