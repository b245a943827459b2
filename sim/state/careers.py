"""The yearly job market: vacancies, who may apply, and who is taken on."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from runtime.seeds import shuffled, uniform
from sim.state.resident import Event, Resident
from sim.state.rules import Effect, apply
from sim.worlds.casts import Cast
from sim.worlds.world import Job

WISHES = 3  # applications that a resident can make
_SHOWN = 5  # openings that a resident is offered


def vacancies(cast: Cast, residents: Mapping[str, Resident]) -> Counter[str]:
    """Returns the number of free seats in each job.

    A cast that is part of a world has that part of its spare seats, rounded up.
    """
    in_world = Counter(persona.job for persona in cast.world.personas)
    seats = Counter(persona.job for persona in cast.personas.values())
    for job in cast.world.jobs:
        spare = 1 if job.capacity is None else job.capacity - in_world[job.title]
        seats[job.title] += math.ceil(
            Fraction(spare * len(cast.personas), len(cast.world.personas))
        )
    return seats - Counter(resident.job for resident in residents.values())


def openings(cast: Cast, name: str, me: Resident, vacant: Sequence[str], week: int) -> list[Job]:
    """Returns a few of the vacancies whose requirements a resident meets, drawn by luck."""
    jobs = []
    for title in shuffled(vacant, cast.seed, week, name, "openings"):
        job = cast.jobs[title]
        qualified = me.skills.get(job.skill, 0) >= job.requires and me.age >= job.min_age
        if qualified and job.title != me.job:
            jobs.append(job)
    return jobs[:_SHOWN]


def hire(
    cast: Cast,
    residents: Mapping[str, Resident],
    wishes: Mapping[str, Sequence[str]],
    week: int,
    day: int,
) -> list[tuple[Resident, Event]]:
    """Fills the vacancies, and returns each applicant's new state and what happened to them.

    `wishes` has the titles that each applies for, the favourite first. Those who are turned down
    keep the job that they had.
    """
    hired = _fill_vacancies(cast, residents, wishes, week)
    outcomes = []
    for name, titles in wishes.items():
        me = residents[name]
        if name in hired:
            # Seniority doesn't all carry over, or changing jobs would be free.
            rank = max(0, me.rank - 1) if me.job else me.rank
            me = replace(me, job=hired[name], rank=rank)
            event = Event(day, "hiring", name, what=me.job)
            outcomes.append((apply(me, Effect(esteem=6)), event))
        elif titles:
            event = Event(day, "rejection", name, what=titles[0])
            outcomes.append((apply(me, Effect(esteem=-4)), event))
    return outcomes


def _fill_vacancies(
    cast: Cast, residents: Mapping[str, Resident], wishes: Mapping[str, Sequence[str]], week: int
) -> dict[str, str]:
    """Returns the new title of each who is hired: first wishes first, and the ablest first."""

    def merit(application: tuple[str, str]) -> float:
        name, title = application
        me = residents[name]
        luck = uniform(cast.seed, week, name, "interview")
        return me.skills.get(cast.jobs[title].skill, 0) + me.standing / 2 + 20 * luck

    vacant = vacancies(cast, residents)
    hired: dict[str, str] = {}
    for wish in range(WISHES):
        applications = [
            (name, titles[wish])
            for name, titles in wishes.items()
            if wish < len(titles) and name not in hired
        ]
        for name, title in sorted(applications, key=merit, reverse=True):
            if vacant[title]:
                vacant[title] -= 1
                hired[name] = title
    return hired
