"""Applies changes to a resident's state, within bounds that hold whatever a referee proposes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from runtime.frozen import replace
from runtime.seeds import uniform
from sim.state.resident import Aim, Fact, Resident
from sim.worlds.casts import Cast

TOP_RANK = 5
# The most that one verdict can do, whoever the referee is.
_LEVEL_LIMITS = {
    "health": 8,
    "energy": 50,
    "mood": 20,
    "standing": 25,
    "belonging": 15,
    "esteem": 15,
    "comfort": 15,
}
LEVELS = tuple(_LEVEL_LIMITS)
# These two build up, and show in health only at the week's end.
_STORE_LIMITS = {"fitness": 8, "strain": 12}
_MONEY_LIMIT = 400
_SKILL_LIMIT = 8
_FEELING_LIMIT = 20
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


def _clamp(value: float, low: float, high: float) -> float:
    """Returns the value within the bounds, rounded to three decimals."""
    if low < value < high:
        return round(value, 3)
    return low if value <= low else high


def _moved(level: float, change: float, limit: float, low: float = 0) -> float:
    """Returns a level on the scale from `low` to 100, after a change of at most `limit`.

    Changes shrink near the ends of the scale, so that state doesn't pile up there.
    """
    change = _clamp(change, -limit, limit)
    room = 100 - level if change > 0 else level - low
    return _clamp(level + change * min(1, room / 40), low, 100)


def _all_moved(
    levels: dict[str, float], changes: Mapping[str, float], limit: float, low: float
) -> dict[str, float]:
    """Returns the levels after the changes. A level that is missing starts at 0."""
    if not changes:
        return levels
    moved = dict(levels)
    for key, change in changes.items():
        moved[key] = _moved(levels.get(key, 0), change, limit, low)
    return moved


def apply(resident: Resident, effect: Effect) -> Resident:
    """Returns the resident after an effect, with each of its changes held within its limit."""
    changed = {}
    for name, limit in _LEVEL_LIMITS.items():
        change = getattr(effect, name)
        if change:
            changed[name] = _moved(getattr(resident, name), change, limit)
    for name, limit in _STORE_LIMITS.items():
        change = getattr(effect, name)
        if change:
            stored = getattr(resident, name) + _clamp(change, -limit, limit)
            changed[name] = _clamp(stored, 0, 100)
    return replace(
        resident,
        money=resident.money + int(_clamp(effect.money, -_MONEY_LIMIT, _MONEY_LIMIT)),
        skills=_all_moved(resident.skills, effect.skills, _SKILL_LIMIT, 0),
        feelings=_all_moved(resident.feelings, effect.feelings, _FEELING_LIMIT, -100),
        respect=_all_moved(resident.respect, effect.respect, _FEELING_LIMIT, -100),
        **changed,  # type: ignore[arg-type]
    )


def settle_in(cast: Cast) -> dict[str, Resident]:
    """Returns each resident's first state. Ties to people outside the cast are left out."""
    residents = {}
    for name, persona in cast.personas.items():
        ties = {other: feeling for other, feeling in persona.ties.items() if other in cast.personas}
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
    """Maps an amount to [0, 1): 0 for nothing, 0.5 at `half`, and ever closer to 1 beyond."""
    return 1 - math.pow(0.5, max(0, amount) / half)


def goal_progress(resident: Resident) -> float:
    """Returns how much of their goal a resident has reached, from 0 to 1, by their state alone.

    Each goal reached makes the next one larger.
    """
    aim = resident.aim
    size = _GOAL_SIZE[aim.kind] * (1 + resident.goals_reached / 2)
    gained = resident.measure(aim.kind, aim.skill) - aim.start
    return max(0, min(1, gained / size))


def set_goal(resident: Resident, kind: str, skill: str, text: str) -> Resident:
    """Gives a resident a goal. It starts from where they now stand, so setting it earns nothing."""
    return replace(resident, aim=Aim(kind, skill, resident.measure(kind, skill), text))


def change_goal(resident: Resident, kind: str, skill: str, text: str) -> Resident:
    """Replaces a resident's goal. One that was reached is counted; partial progress is lost."""
    if goal_progress(resident) == 1:
        resident = replace(resident, goals_reached=resident.goals_reached + 1)
    return set_goal(resident, kind, skill, text)


def sleep(resident: Resident) -> Resident:
    return apply(resident, Effect(energy=2 if resident.ill else 5))


def acquire(resident: Resident, good: str, room: int) -> Resident:
    """Adds a possession. If that makes more than `room`, the oldest goes."""
    possessions = [other for other in resident.possessions if other != good] + [good]
    return replace(resident, possessions=tuple(possessions[-room:]))


def learn(resident: Resident, fact: Fact) -> Resident:
    """Adds a piece of news. Only the latest few are kept."""
    news = [other for other in resident.news if other != fact] + [fact]
    return replace(resident, news=tuple(news[-_NEWS_KEPT:]))


def remember(resident: Resident, entry: str, entries: int) -> Resident:
    """Adds a diary entry, and keeps the latest `entries` of them."""
    diary = (*resident.diary, entry)
    return replace(resident, diary=diary[-entries:])


def note(resident: Resident, subject: str, text: str, notes: int) -> Resident:
    """Adds a note in place of the last on its subject, and keeps the latest `notes` of them."""
    kept = [(other, words) for other, words in resident.notes.items() if other != subject]
    kept.append((subject, text))
    return replace(resident, notes=dict(kept[-notes:]))
