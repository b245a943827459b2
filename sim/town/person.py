"""One resident's day in town: where they are, what they mean to do, and what they have noticed."""

from dataclasses import dataclass, field

from sim.memory.recollection import Recollection
from sim.mind import Mind
from sim.town.scenario import Cell


@dataclass(frozen=True)
class Intention:
    """A part of a plan: an item in a building, a block in a room, or an action at an object."""

    start: int
    end: int
    what: str  # the activity
    place: str
    words: str = ""


@dataclass
class Person:
    """A resident's changing state within one day in town. Times are minutes since midnight."""

    memory: Recollection
    home: str
    wakes: int
    sleeps: int
    cell: Cell
    knows: set[str]  # the followed facts that they remember
    shared: set[tuple[str, str]]  # a fact, and whom they have told it or heard it from
    asleep: bool = True
    doing: str = "asleep"  # as others see it
    action_text: str = ""  # in more detail
    route: tuple[Cell, ...] = ()  # what is left of it
    # The day's plan, at its three levels of detail.
    items: list[Intention] = field(default_factory=list)
    blocks: list[Intention] = field(default_factory=list)
    actions: list[Intention] = field(default_factory=list)
    block: Intention | None = None  # the one under way
    spent: int = 0  # minutes of it
    hours: dict[str, float] = field(default_factory=dict)  # today, by activity
    partner: str = ""  # in conversation
    talked: dict[str, int] = field(default_factory=dict)  # when a talk with each last ended
    noticed: dict[str, str] = field(default_factory=dict)  # what those near were last seen doing
    passed_over: dict[str, int] = field(default_factory=dict)  # when each was last not spoken to
    reflected: bool = False  # today
    unsettled: bool = False  # something has come up that may change their plans

    @property
    def mind(self) -> Mind:
        return self.memory.mind

    @property
    def name(self) -> str:
        return self.mind.name
