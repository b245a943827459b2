"""World state and events, as plain immutable data. A fork is just another reference."""

from dataclasses import dataclass, field

ACTIVITIES = ("work", "study", "exercise", "rest", "hobby", "shop")
OUTINGS = ("dinner", "walk", "practice")
INTENTS = ("ask", "praise", "joke", "confide", "comfort", "apologise", "criticise")
TRANSFERS = ("loan", "repayment")  # the kinds of event that move money between residents
# The kinds of event that people pass on, and what hearing of one does to respect for its actor.
NEWSWORTHY = {
    "promotion": 4,
    "hiring": 2,
    "success": 5,
    "partnership": 0,
    "illness": 0,
    "breakup": -1,
    "quarrel": -3,
    "dismissal": -4,
    "overdue": -6,
    "bankruptcy": -6,
}
GOALS = ("savings", "career", "fitness", "skill")
SPEECH = ("say", "message")  # the kinds of event in which one resident addresses another
NONE, SAME_GOAL = "none of them", "the same"  # the answers that change nothing
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True)
class Aim:
    """A goal as the rules measure it: one quantity of the resident's state, from its start."""

    kind: str
    skill: str
    start: float
    text: str = ""


@dataclass(frozen=True)
class Meeting:
    """A plan to spend a day together. Each of its people holds the same copy."""

    people: tuple[str, ...]  # the host is first
    what: str  # one of OUTINGS, or "event"
    week: int
    day: int
    place: str = ""
    title: str = ""  # of a public event
    skill: str = ""  # that a public event teaches


@dataclass(frozen=True)
class Loan:
    """Money that one resident owes another. Lender and borrower hold the same copy."""

    lender: str
    borrower: str
    amount: int
    due: int  # the week in which it falls due


@dataclass(frozen=True)
class Project:
    """One resident's side of a joint project, which days of practice together finish."""

    partner: str
    skill: str
    due: int  # the week after which it is given up
    progress: float = 0.0  # finished at 1


@dataclass(frozen=True)
class Fact:
    """A piece of news. It spreads only by being told."""

    kind: str  # of the event behind it
    about: str
    week: int
    detail: str = ""  # the other person, or the job


@dataclass(frozen=True)
class Resident:
    """The state of one resident.

    Levels lie in [0, 100], and feelings and respect in [-100, 100]. The dicts are never changed in
    place, and nothing here grows with the years.
    """

    health: float
    energy: float
    mood: float
    money: int
    skills: dict[str, float]
    feelings: dict[str, float]  # what this resident feels for others
    aim: Aim
    age: int = 0
    job: str = ""  # empty while out of work
    sociability: str = "medium"
    stamina: str = "medium"
    rank: int = 0  # promotions so far
    standing: float = 30.0  # at work; enough of it brings the next promotion
    fitness: float = 0.0  # exercise that has yet to show in health
    strain: float = 0.0  # overwork that has yet to show in health
    ill: bool = False
    belonging: float = 50.0  # this and the next two are needs, which decay and pull on mood
    esteem: float = 50.0
    comfort: float = 50.0
    respect: dict[str, float] = field(default_factory=dict)  # for others
    goals_reached: int = 0
    possessions: tuple[str, ...] = ()  # oldest first
    partner: str = ""
    project: Project | None = None
    loans: tuple[Loan, ...] = ()
    plans: tuple[Meeting, ...] = ()
    news: tuple[Fact, ...] = ()  # oldest first
    diary: tuple[str, ...] = ()  # the latest entries, oldest first
    notes: dict[str, str] = field(default_factory=dict)  # by subject, oldest first
    outlook: str = ""  # how they have changed, in their own words
    lent: int = 0  # what they are owed, less what they owe
    # In town, by an object's path: its state when they last saw it, and the minute of that.
    seen: dict[str, tuple[str, int]] = field(default_factory=dict)

    @property
    def wealth(self) -> int:
        """Returns money plus net lending, so that a loan makes nobody richer or poorer."""
        return self.money + self.lent

    def measure(self, kind: str, skill: str) -> float:
        """Returns the quantity that a goal of this kind is about."""
        return {
            "savings": self.wealth,
            "career": 100 * self.rank + self.standing,
            "fitness": self.health,
            "skill": self.skills.get(skill, 0.0),
        }[kind]


@dataclass(frozen=True)
class Event:
    """Something that happened. It is in the trajectory of each resident who perceived it."""

    day: int  # 0 is before the first day, and the day after the last is the week's end
    kind: str
    actor: str
    other: str = ""
    what: str = ""
    outcome: str = ""
    text: str = ""
    money: int = 0  # the change in the actor's money; in TRANSFERS, `other` gets it
    place: str = ""
    company: tuple[str, ...] = ()  # who else was there
    aside: bool = False  # said so that only `other` heard it
    when: tuple[int, int] | None = None  # the week and day of a plan
    fact: Fact | None = None  # that was passed on
    energy: float | None = None  # the actor's, on choosing a day's activity
    minute: int | None = None  # in town, the start of the step, since midnight
    span: tuple[int, int] | None = None  # in town, the minutes at which a plan starts and ends
    route: tuple[tuple[int, int], ...] = ()  # in town, the cells walked through

    @property
    def people(self) -> tuple[str, ...]:
        """Returns everyone whom the event names."""
        return tuple(filter(None, (self.actor, self.other, *self.company)))
