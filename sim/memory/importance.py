"""Rates how much a memory matters, from 1 to 10, where no model rates it."""

from collections.abc import Iterable

from sim.memory.stream import Memory
from sim.state.resident import SPEECH, Event

PLAN = 3
_USUAL = 2  # for a kind of event that isn't listed
_LEAST_INSIGHT = 5
_KINDS = {
    "activity": 1,
    "leave": 1,
    "say": 3,
    "message": 3,
    "outing": 3,
    "encounter": 3,
    "progress": 3,
    "recovery": 3,
    "cancel": 4,
    "help": 4,
    "repayment": 4,
    "news": 5,
    "gift": 5,
    "refusal": 5,
    "rejection": 5,
    "abandonment": 5,
    "project": 5,
    "loan": 6,
    "overdue": 6,
    "write-off": 6,
    "peace": 6,
    "illness": 6,
    "quarrel": 7,
    "success": 7,
    "goal": 7,
    "promotion": 8,
    "hiring": 8,
    "dismissal": 9,
    "partnership": 9,
    "breakup": 9,
    "bankruptcy": 10,
}
# Speech with these intents matters more than small talk.
_INTENTS = {"confide": 5, "apologise": 5, "criticise": 5, "comfort": 4, "court": 8, "break up": 8}


def of_event(event: Event, name: str) -> int:
    """Returns an event's importance to a resident. What only happens to others counts half."""
    rating = _KINDS.get(event.kind, _USUAL)
    if event.kind in SPEECH:
        rating = _INTENTS.get(event.what, rating)
    return rating if name in event.people else (rating + 1) // 2


def of_insight(evidence: Iterable[Memory]) -> int:
    """Returns an insight's importance: that of its most important evidence, and at least 5."""
    return max(_LEAST_INSIGHT, *(memory.importance for memory in evidence))
