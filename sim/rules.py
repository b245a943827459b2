"""The rules dispose: the only code that changes a resident, and always within bounds."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from runtime.seeds import uniform
from sim.casts import Cast
from sim.state import Aim, Event, Resident

TOP_RANK = 5
LIVING_COST = {"frugal": 12, "modest": 20, "lavish": 34}  # a day
_LIVING_COMFORT = {"frugal": (-1.5, -5), "modest": (0, 0), "lavish": (1, 8)}  # health, mood
# The most that one verdict can do, whoever the referee is.
_LIMITS = {"health": 8, "energy": 50, "mood": 20, "standing": 15, "fitness": 8, "strain": 12}
_MONEY_LIMIT, _SKILL_LIMIT, _FEELING_LIMIT = 400, 8, 20
# How much of each quantity makes a goal half done. Residents have no say in it.
_HALF_WAY = {"savings": 300, "career": 45, "fitness": 10, "skill": 14}


@dataclass(frozen=True)
class Effect:
    """A proposed change to one resident."""

    health: float = 0
    energy: float = 0
    mood: float = 0
    standing: float = 0
    fitness: float = 0
    strain: float = 0
    money: int = 0
    skills: dict[str, float] = field(default_factory=dict)
    feelings: dict[str, float] = field(default_factory=dict)


def _within(value: float, low: float, high: float) -> float:
    return round(max(low, min(high, value)), 3)


def _moved(level: float, change: float, limit: float, low: float = 0) -> float:
    """Changes shrink near the ends of the scale, so that state doesn't pile up there."""
    change = _within(change, -limit, limit)
    room = 100 - level if change > 0 else level - low
    return _within(level + change * min(1, room / 40), low, 100)


def apply(resident: Resident, effect: Effect) -> Resident:
    def level(name: str) -> float:
        return _moved(getattr(resident, name), getattr(effect, name), _LIMITS[name])

    def store(name: str) -> float:
        change = _within(getattr(effect, name), -_LIMITS[name], _LIMITS[name])
        return _within(getattr(resident, name) + change, 0, 100)

    skills = {
        skill: _moved(resident.skills.get(skill, 0), gain, _SKILL_LIMIT)
        for skill, gain in effect.skills.items()
    }
    feelings = {
        other: _moved(resident.feelings.get(other, 0), change, _FEELING_LIMIT, low=-100)
        for other, change in effect.feelings.items()
    }
    return replace(
        resident,
        health=level("health"),
        energy=level("energy"),
        mood=level("mood"),
        standing=store("standing"),
        fitness=store("fitness"),
        strain=store("strain"),
        money=resident.money + int(_within(effect.money, -_MONEY_LIMIT, _MONEY_LIMIT)),
        skills=resident.skills | skills,
        feelings=resident.feelings | feelings,
    )


def settle_in(cast: Cast) -> dict[str, Resident]:
    """The state in which a world starts."""
    residents = {}
    for name, persona in cast.personas.items():
        resident = Resident(
            health=round(40 + 30 * uniform(cast.seed, name, "health"), 3),
            energy=round(25 + 60 * uniform(cast.seed, name, "energy"), 3),
            mood=round(25 + 45 * uniform(cast.seed, name, "mood"), 3),
            money=persona.savings,
            skills=dict(persona.skills),
            feelings={other: f for other, f in persona.ties.items() if other in cast.personas},
            aim=Aim(persona.goal.kind, persona.goal.skill or cast.jobs[name].skill, 0),
        )
        start = resident.measure(resident.aim.kind, resident.aim.skill)
        residents[name] = replace(resident, aim=replace(resident.aim, start=start))
    return residents


def saturating(amount: float, half: float) -> float:
    """0 at nothing, a half at `half`, and never 1."""
    return 1 - math.pow(0.5, max(0, amount) / half)


def goal_progress(resident: Resident) -> float:
    """In [0, 1), from state alone."""
    aim = resident.aim
    return saturating(resident.measure(aim.kind, aim.skill) - aim.start, _HALF_WAY[aim.kind])


def affordable(resident: Resident, days: int) -> tuple[str, ...]:
    """The ways of living open to a resident. A frugal one is there even on credit."""
    return tuple(
        s for s, cost in LIVING_COST.items() if s == "frugal" or cost * days <= resident.money
    )


def sleep(resident: Resident) -> Resident:
    return apply(resident, Effect(energy=2 if resident.ill else 5))


def remember(resident: Resident, entry: str, entries: int) -> Resident:
    return replace(resident, diary=(*resident.diary, entry)[-entries:])


@dataclass(frozen=True)
class Habits:
    """What a resident's week amounted to, for the effects that come at its end."""

    spending: str
    kept_focus: bool
    worked: bool
    met: Collection[str]


def end_week(
    cast: Cast, name: str, week: int, days: int, resident: Resident, habits: Habits
) -> tuple[Resident, list[Event]]:
    """Bills, and the delayed effects: fitness, strain, illness, promotion, fading ties."""
    was, skill = resident, cast.jobs[name].skill
    bill = LIVING_COST[habits.spending] * days
    events = [Event(days + 1, "bill", name, what=habits.spending, money=-bill)]
    health, mood = _LIVING_COMFORT[habits.spending]
    mood += 4 if habits.kept_focus else -4
    mood -= 6 if was.money < bill else 0
    age = (cast.personas[name].age - 40) / 60
    resident = apply(
        was,
        Effect(
            health=health + 0.5 * was.fitness - 0.4 * was.strain + 0.05 * (45 - was.health) - age,
            energy=0.25 * (100 - was.energy),
            mood=mood + 0.2 * (45 - was.mood),
            standing=-3 if habits.worked else -12,
            money=-bill,
            skills={known: -0.01 * level for known, level in was.skills.items()},
            feelings={
                other: -feeling * (0.02 if other in habits.met else 0.1)
                for other, feeling in was.feelings.items()
            },
        ),
    )
    risk = 0.02 + was.strain / 50 + max(0, 45 - resident.health) / 120
    ill = uniform(cast.seed, week, name, "illness") < risk
    resident = replace(resident, ill=ill, fitness=was.fitness / 2, strain=was.strain / 2)
    if ill:
        resident = apply(resident, Effect(health=-5, mood=-5))
        events.append(Event(days + 1, "illness", name))
    qualified = was.skills.get(skill, 0) >= 30 + 12 * was.rank
    if was.standing >= 90 and qualified and was.rank < TOP_RANK:
        resident = apply(replace(resident, rank=was.rank + 1, standing=10), Effect(mood=12))
        events.append(Event(days + 1, "promotion", name))
    return resident, events
