"""How much a memory matters, from 1 to 10, where no model rates it."""

from collections.abc import Iterable

from sim.memory.stream import Memory
from sim.state.resident import SPEECH, Event

PLAN = 3
_USUAL, _LEAST_INSIGHT = 2, 5
_RATED = {
    1: "activity leave",
    3: "say message outing encounter progress recovery",
    4: "cancel help repayment",
    5: "news gift refusal rejection abandonment project",
    6: "loan overdue write-off peace illness",
    7: "quarrel success goal",
    8: "promotion hiring",
    9: "dismissal partnership breakup",
    10: "bankruptcy",
}
_KINDS = {kind: rating for rating, kinds in _RATED.items() for kind in kinds.split()}
_INTENTS = {"confide": 5, "apologise": 5, "criticise": 5, "comfort": 4, "court": 8, "break up": 8}


def of_event(event: Event, name: str) -> int:
    """To the resident of this name. What only happens to others matters half as much."""
    rating = _KINDS.get(event.kind, _USUAL)
    if event.kind in SPEECH:
        rating = _INTENTS.get(event.what, rating)
    return rating if name in event.people else (rating + 1) // 2


def of_insight(evidence: Iterable[Memory]) -> int:
    return max(_LEAST_INSIGHT, *(memory.importance for memory in evidence))
