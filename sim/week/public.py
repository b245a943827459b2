"""Where strangers meet: public events, and chance encounters in the evening."""

import math
from collections import defaultdict
from dataclasses import replace

from runtime.seeds import derive, shuffled, uniform
from runtime.tasks import together
from sim.scenes.stage import Stage
from sim.state.resident import NONE, Meeting
from sim.week.contact import book, plan_on
from sim.worlds.world import Occasion

_GATHERING = Occasion(title="the public gathering")  # for a world that lists no occasions
_SKILLS_OFFERED = 5  # how many skills the referee may choose an event's from


async def announce(stage: Stage) -> list[Meeting]:
    """Returns this week's public events, in order of their day, with nobody at them yet."""
    cast = stage.cast
    drawn = shuffled(cast.world.occasions or [_GATHERING], cast.seed, stage.week)
    usual = drawn[: stage.settings.public_events]
    skills = {job.skill for job in cast.world.jobs}

    async def held(number: int) -> Occasion:
        referee = stage.referee(cast.names[0], "event", number)
        offered = shuffled(skills, cast.seed, stage.week, number)[:_SKILLS_OFFERED]
        return await referee.occasion(usual[number], offered)

    occasions = await together(held(number) for number in range(len(usual)))
    # A resident signs up by title, so no two may have the same, and none that of the option NONE.
    events = {}
    for number, occasion in enumerate(occasions):
        events[occasion.title.casefold()] = Meeting(
            people=(),
            what="event",
            week=stage.week,
            day=derive(cast.seed, stage.week, "event", number) % stage.settings.days + 1,
            place=occasion.place,
            title=occasion.title,
            skill=occasion.skill,
        )
    events.pop(NONE, None)
    return sorted(events.values(), key=lambda event: event.day)


async def sign_up(stage: Stage, events: list[Meeting]) -> None:
    """Lets each resident pick one event on a free day. Luck seats those who go in groups."""

    async def wanted(name: str) -> Meeting | None:
        me = stage.residents[name]
        free = {event.title: event for event in events if not plan_on(me, event.week, event.day)}
        if not free:
            return None
        title = await stage.minds[name].choose("attend", (NONE, *free), events=free)
        return free.get(title)

    names = shuffled(stage.cast.names, stage.cast.seed, stage.week, "seating")
    choices = await together(wanted(name) for name in names)
    going = defaultdict(list)
    for name, event in zip(names, choices, strict=True):
        if event:
            going[event].append(name)
    for event, people in going.items():
        tables = math.ceil(len(people) / stage.settings.group)
        for table in range(tables):
            book(stage, replace(event, people=tuple(people[table::tables])))


def encounters(stage: Stage, day: int) -> list[Meeting]:
    """Returns the evening's chance encounters, each between two of those whom luck sends out.

    People keep to their haunts, so the same ones tend to run into each other.
    """
    cast, week = stage.cast, stage.week
    chance = stage.settings.encounters
    out = [name for name in cast.names if uniform(cast.seed, week, day, name) < chance]
    haunts = {name: cast.place_for("walk", name) for name in out}
    out = sorted(shuffled(out, cast.seed, week, day), key=lambda name: haunts[name])
    pairs = zip(out[::2], out[1::2], strict=False)  # an odd one out meets nobody
    return [Meeting(pair, "encounter", week, day, haunts[pair[0]]) for pair in pairs]
