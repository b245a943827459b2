"""World state and events, as plain immutable data. A fork is just another reference."""

from dataclasses import dataclass

ACTIVITIES = ("work", "study", "exercise", "rest", "hobby", "shop")
OUTINGS = ("dinner", "walk", "practice")
INTENTS = ("ask", "praise", "joke", "confide", "comfort", "apologise", "criticise")
SPENDING = ("frugal", "modest", "lavish")
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True)
class Aim:
    """A goal as the rules measure it: one quantity of the resident's state, from its start."""

    kind: str
    skill: str
    start: float


@dataclass(frozen=True)
class Resident:
    """Levels lie in [0, 100], feelings in [-100, 100]. The dicts are never changed in place."""

    health: float
    energy: float
    mood: float
    money: int
    skills: dict[str, float]
    feelings: dict[str, float]  # what this resident feels for others
    aim: Aim
    rank: int = 0  # promotions so far
    standing: float = 30.0  # at work; enough of it brings the next promotion
    fitness: float = 0.0  # exercise that has yet to show in health
    strain: float = 0.0  # overwork that has yet to show in health
    ill: bool = False
    diary: tuple[str, ...] = ()  # the latest entries, oldest first

    def measure(self, kind: str, skill: str) -> float:
        """The quantity that a goal of this kind is about."""
        return {
            "savings": self.money,
            "career": 100 * self.rank + self.standing,
            "fitness": self.health,
            "skill": self.skills.get(skill, 0.0),
        }[kind]


@dataclass(frozen=True)
class Event:
    """Something that happened, known to `actor` and `other` and to nobody else."""

    day: int  # 0 is before the first day, and the day after the last is the week's end
    kind: str
    actor: str
    other: str = ""
    what: str = ""
    outcome: str = ""
    text: str = ""
    money: int = 0  # the change in the actor's money
