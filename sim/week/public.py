"""Where strangers meet: public events, and chance encounters in the evening."""

from collections import defaultdict
from dataclasses import replace

from runtime.seeds import derive, shuffled, uniform
from runtime.tasks import together
from sim.scenes.stage import Stage
from sim.state.resident import NONE, Meeting
from sim.week.contact import book, plan_on
from sim.worlds.world import Occasion

_GATHERING = Occasion(title="the public gathering")  # for a world that lists no occasions


async def announce(stage: Stage) -> list[Meeting]:
    """This week's public events, with nobody at them yet."""
    cast, count = stage.cast, stage.settings.public_events
    usual = shuffled(cast.world.occasions or [_GATHERING], cast.seed, stage.week)[:count]
    skills = {job.skill for job in cast.world.jobs}
    occasions = await together(
        stage.referee(cast.names[0], "event", number).occasion(
            occasion, shuffled(skills, cast.seed, stage.week, number)[:5]
        )
        for number, occasion in enumerate(usual)
    )
    events = {}
    for number, occasion in enumerate(occasions):
        day = derive(cast.seed, stage.week, "event", number) % stage.settings.days + 1
        event = Meeting(
            (), "event", stage.week, day, occasion.place, occasion.title, occasion.skill
        )
        events[occasion.title.casefold()] = event
    events.pop(NONE, None)
    return sorted(events.values(), key=lambda event: event.day)


async def sign_up(stage: Stage, events: list[Meeting]) -> None:
    """For one event at most, on a free day. Those who go are seated in groups, by luck."""

    async def wanted(name: str) -> Meeting | None:
        free = {e.title: e for e in events if not plan_on(stage.residents[name], e.week, e.day)}
        if not free:
            return None
        return free.get(await stage.minds[name].choose("attend", (NONE, *free), events=free))

    names = shuffled(stage.cast.names, stage.cast.seed, stage.week, "seating")
    going = defaultdict(list)
    for name, event in zip(names, await together(map(wanted, names)), strict=True):
        if event:
            going[event].append(name)
    for event, people in going.items():
        tables = -(-len(people) // stage.settings.group)
        for table in range(tables):
            book(stage, replace(event, people=tuple(people[table::tables])))


def encounters(stage: Stage, day: int) -> list[Meeting]:
    """People keep to their haunts, so the same ones tend to run into each other."""
    cast, week = stage.cast, stage.week
    out = [n for n in cast.names if uniform(cast.seed, week, day, n) < stage.settings.encounters]
    haunts = {name: cast.place_for("walk", name) for name in out}
    out = sorted(shuffled(out, cast.seed, week, day), key=haunts.__getitem__)
    pairs = zip(out[::2], out[1::2], strict=False)
    return [Meeting(pair, "encounter", week, day, haunts[pair[0]]) for pair in pairs]
