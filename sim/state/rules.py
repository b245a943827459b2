"""The rules dispose: whatever a referee proposes changes a resident only within these bounds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from runtime.seeds import uniform
from sim.state.resident import Aim, Fact, Resident
from sim.worlds.casts import Cast

TOP_RANK = 5
# The most that one verdict can do, whoever the referee is.
_LEVEL_LIMITS = {
    **{"health": 8, "energy": 50, "mood": 20, "standing": 25},
    **{"belonging": 15, "esteem": 15, "comfort": 15},
}
_STORE_LIMITS = {"fitness": 8, "strain": 12}
_MONEY_LIMIT, _SKILL_LIMIT, _FEELING_LIMIT = 400, 8, 20
# How much of each quantity reaches a first goal. Residents have no say in it.
_GOAL_SIZE = {"savings": 600, "career": 90, "fitness": 20, "skill": 28}
_NEWS_KEPT = 4


@dataclass(frozen=True)
class Effect:
    """A proposed change to one resident."""

    health: float = 0
    energy: float = 0
    mood: float = 0
    standing: float = 0
    fitness: float = 0
    strain: float = 0
    belonging: float = 0
    esteem: float = 0
    comfort: float = 0
    money: int = 0
    skills: dict[str, float] = field(default_factory=dict)
    feelings: dict[str, float] = field(default_factory=dict)
    respect: dict[str, float] = field(default_factory=dict)


def _within(value: float, low: float, high: float) -> float:
    return round(max(low, min(high, value)), 3)


def _moved(level: float, change: float, limit: float, low: float = 0) -> float:
    """Changes shrink near the ends of the scale, so that state doesn't pile up there."""
    change = _within(change, -limit, limit)
    room = 100 - level if change > 0 else level - low
    return _within(level + change * min(1, room / 40), low, 100)


def _all_moved(
    levels: dict[str, float], changes: Mapping[str, float], limit: float, low: float
) -> dict[str, float]:
    return levels | {key: _moved(levels.get(key, 0), c, limit, low) for key, c in changes.items()}


def apply(resident: Resident, effect: Effect) -> Resident:
    changed = {
        name: _moved(getattr(resident, name), change, limit)
        for name, limit in _LEVEL_LIMITS.items()
        if (change := getattr(effect, name))
    }
    changed |= {
        name: _within(getattr(resident, name) + _within(change, -limit, limit), 0, 100)
        for name, limit in _STORE_LIMITS.items()
        if (change := getattr(effect, name))
    }
    return replace(
        resident,
        money=resident.money + int(_within(effect.money, -_MONEY_LIMIT, _MONEY_LIMIT)),
        skills=_all_moved(resident.skills, effect.skills, _SKILL_LIMIT, 0),
        feelings=_all_moved(resident.feelings, effect.feelings, _FEELING_LIMIT, -100),
        respect=_all_moved(resident.respect, effect.respect, _FEELING_LIMIT, -100),
        **changed,  # type: ignore[arg-type]
    )


def settle_in(cast: Cast) -> dict[str, Resident]:
    """The state in which a world starts. Ties to people outside the cast are left out."""
    residents = {}
    for name, persona in cast.personas.items():
        ties = {other: f for other, f in persona.ties.items() if other in cast.personas}
        resident = Resident(
            health=round(40 + 30 * uniform(cast.seed, name, "health"), 3),
            energy=round(25 + 60 * uniform(cast.seed, name, "energy"), 3),
            mood=round(25 + 45 * uniform(cast.seed, name, "mood"), 3),
            money=persona.savings,
            skills=dict(persona.skills),
            feelings=ties,
            respect={other: feeling / 2 for other, feeling in ties.items()},
            aim=Aim("", "", 0),
            age=persona.age,
            job=persona.job,
            sociability=persona.sociability,
            stamina=persona.stamina,
            possessions=persona.possessions,
            partner=persona.partner if persona.partner in cast.personas else "",
        )
        goal = persona.goal
        skill = goal.skill or cast.jobs[persona.job].skill
        residents[name] = set_goal(resident, goal.kind, skill, goal.text)
    return residents


def saturating(amount: float, half: float) -> float:
    """0 at nothing, a half at `half`, and never 1."""
    return 1 - math.pow(0.5, max(0, amount) / half)


def goal_progress(resident: Resident) -> float:
    """From 0 to 1, from state alone. Each goal reached makes the next one larger."""
    aim = resident.aim
    size = _GOAL_SIZE[aim.kind] * (1 + resident.goals_reached / 2)
    return max(0, min(1, (resident.measure(aim.kind, aim.skill) - aim.start) / size))


def set_goal(resident: Resident, kind: str, skill: str, text: str) -> Resident:
    """It starts from where the resident now stands, so that setting it earns nothing."""
    return replace(resident, aim=Aim(kind, skill, resident.measure(kind, skill), text))


def change_goal(resident: Resident, kind: str, skill: str, text: str) -> Resident:
    """A goal that was reached stays to the resident's credit. Progress short of that is lost."""
    reached = resident.goals_reached + (goal_progress(resident) == 1)
    return set_goal(replace(resident, goals_reached=reached), kind, skill, text)


def sleep(resident: Resident) -> Resident:
    return apply(resident, Effect(energy=2 if resident.ill else 5))


def acquire(resident: Resident, good: str, room: int) -> Resident:
    """With no room left, the oldest possession goes."""
    kept = (*(other for other in resident.possessions if other != good), good)
    return replace(resident, possessions=kept[-room:])


def learn(resident: Resident, fact: Fact) -> Resident:
    news = (*(other for other in resident.news if other != fact), fact)
    return replace(resident, news=news[-_NEWS_KEPT:])


def remember(resident: Resident, entry: str, entries: int) -> Resident:
    return replace(resident, diary=(*resident.diary, entry)[-entries:])


def note(resident: Resident, subject: str, text: str, notes: int) -> Resident:
    """It replaces the last note on the subject, or else the oldest one if there is no room."""
    kept = [*((s, t) for s, t in resident.notes.items() if s != subject), (subject, text)]
    return replace(resident, notes=dict(kept[-notes:]))
