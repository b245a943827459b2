"""The yearly job market: vacancies, who may apply, and who is taken on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from runtime.seeds import shuffled, uniform
from sim.state.resident import Event, Resident
from sim.state.rules import Effect, apply
from sim.worlds.casts import Cast
from sim.worlds.world import Job

WISHES = 3
_SHOWN = 5


def vacancies(cast: Cast, residents: Mapping[str, Resident]) -> Counter[str]:
    """A cast that is part of a world has that part of its spare seats, rounded up."""
    in_world = Counter(persona.job for persona in cast.world.personas)
    seats = Counter(persona.job for persona in cast.personas.values())
    for job in cast.world.jobs:
        spare = 1 if job.capacity is None else job.capacity - in_world[job.title]
        seats[job.title] += -(-spare * len(cast.personas) // len(cast.world.personas))
    return seats - Counter(resident.job for resident in residents.values())


def openings(cast: Cast, name: str, me: Resident, vacant: Sequence[str], week: int) -> list[Job]:
    """A few of the vacancies whose requirements a resident meets."""
    jobs = (cast.jobs[title] for title in shuffled(vacant, cast.seed, week, name, "openings"))
    return [
        job
        for job in jobs
        if job.title != me.job
        and me.skills.get(job.skill, 0) >= job.requires
        and me.age >= job.min_age
    ][:_SHOWN]


def hire(
    cast: Cast,
    residents: Mapping[str, Resident],
    wishes: Mapping[str, Sequence[str]],
    week: int,
    day: int,
) -> list[tuple[Resident, Event]]:
    """First wishes first, and for each seat the ablest. Those turned down keep what they had."""

    def merit(name: str, title: str) -> float:
        me, luck = residents[name], uniform(cast.seed, week, name, "interview")
        return me.skills.get(cast.jobs[title].skill, 0) + me.standing / 2 + 20 * luck

    vacant = vacancies(cast, residents)
    hired: dict[str, str] = {}
    for wish in range(WISHES):
        asking = [(n, t[wish]) for n, t in wishes.items() if len(t) > wish and n not in hired]
        for name, title in sorted(asking, key=lambda application: -merit(*application)):
            if vacant[title]:
                vacant[title] -= 1
                hired[name] = title
    outcomes = []
    for name, titles in wishes.items():
        me = residents[name]
        if name in hired:
            # Seniority doesn't all carry over, or changing jobs would be free.
            me = replace(me, job=hired[name], rank=max(0, me.rank - bool(me.job)))
            outcomes.append((apply(me, Effect(esteem=6)), Event(day, "hiring", name, what=me.job)))
        elif titles:
            event = Event(day, "rejection", name, what=titles[0])
            outcomes.append((apply(me, Effect(esteem=-4)), event))
    return outcomes
