"""A day's items in the morning; their blocks and actions only when the time has come."""

from collections.abc import Iterable
from dataclasses import replace

from sim.state.resident import Event
from sim.town.atlas import Room, Thing, site_name
from sim.town.person import Intention, Person
from sim.town.settings import Level
from sim.town.stage import TODAY, TownStage
from sim.town.times import HOUR, spoken

_LONGEST = 4  # hours of an item
_AT_HOME = ("eat", "study", "hobby", "exercise")
_SUITED = {"eat": "dinner", "shop": "shop", "study": "study", "exercise": "exercise"}
_SUITED |= {"hobby": "hobby"}


def known_buildings(stage: TownStage, person: Person) -> list[str]:
    """What is open to all, the homes of those they know, and what their news speaks of."""
    acquainted = stage.residents[person.name].feelings
    homes = {person.home, *(stage.people[name].home for name in acquainted)}
    news = " ".join(stage.facts[name].text for name in person.knows).casefold()
    return [
        name
        for name, site in stage.atlas.sites.items()
        if site.public or name in homes or name.casefold() in news
    ]


def _pursuits(stage: TownStage, person: Person) -> dict[str, list[str]]:
    """Where each activity can be done. The first of each stands in for a missing answer."""
    job, home = stage.cast.jobs[stage.residents[person.name].job], person.home
    pursuits = {"rest": [home], "work": [site_name(job.place) or home]}
    for what, use in _SUITED.items():
        suited = [site_name(place.name) for place in stage.cast.world.places if use in place.suits]
        pursuits[what] = [*dict.fromkeys([home] * (what in _AT_HOME) + suited)]
    pursuits["visit"] = [name for name in known_buildings(stage, person) if name != home]
    return {what: places for what, places in pursuits.items() if places}


def until(items: Iterable[Intention], minute: int) -> list[Intention]:
    return [replace(item, end=min(item.end, minute)) for item in items if item.start < minute]


async def plan_day(stage: TownStage, person: Person) -> None:
    """From now until bedtime. What was planned for that time before is dropped."""
    now, memory = stage.now, person.memory
    again = bool(person.items)
    person.items = until(person.items, now.minute)
    # Twice as many as usual, since the latest talk would otherwise crowd out what is arranged.
    query = stage.phrase("query", kind="plan", date=now.date)
    await memory.recall(query, now.hour, 2 * memory.settings.recall)
    start = now.minute
    while start < person.sleeps:
        hours = range(start // HOUR + 1, start // HOUR + 1 + _LONGEST)
        ends = {spoken(end): end for end in (min(hour * HOUR, person.sleeps) for hour in hours)}
        item = await _item(stage, person, start, ends, again)
        event = Event(TODAY, "plan", person.name, "", item.what, text=item.words, place=item.place)
        stage.note(person, replace(event, span=(item.start, item.end)))
        memory.plan(stage.phrase("plan_memory", item=item, date=now.date), now.hour)
        start = item.end


async def improvise(stage: TownStage, person: Person) -> None:
    """With planning off, an item is one block long, and chosen when it begins."""
    now = stage.now
    await person.memory.recall(stage.phrase("query", kind="plan", date=now.date), now.hour)
    end = _next(stage, stage.town.block, person.sleeps)
    await _item(stage, person, now.minute, {spoken(end): end}, again=False)


async def _item(
    stage: TownStage, person: Person, start: int, ends: dict[str, int], again: bool
) -> Intention:
    mind, pursuits, now = person.mind, _pursuits(stage, person), stage.now
    values = {"start": start, "turn": start, "first": start == now.minute, "again": again}
    values |= {"planning": person.memory.settings.planning}
    fields = {"activities": list(pursuits)} | ({"ends": list(ends)} if len(ends) > 1 else {})
    me, routine = stage.residents[person.name], stage.atlas.dwellers[person.name].routine
    chosen = await mind.decide("town_item", fields, me=me, routine=routine, date=now.date, **values)
    what, end = chosen["activities"], ends[chosen.get("ends") or next(iter(ends))]
    places = {"home" if place == person.home else place: place for place in pursuits[what]}
    place = places[await _one_of(person, "town_place", list(places), what=what, turn=start)]
    item = await _worded(stage, person, "items", Intention(start, end, what, place))
    person.items.append(item)
    return item


async def plan_block(stage: TownStage, person: Person, item: Intention, judged: bool) -> Intention:
    """`judged` is whether the referee will read their words for it."""
    now, rooms = stage.now.minute, {r.name: r for r in stage.atlas.sites[item.place].rooms}
    seen = stage.residents[person.name].seen
    odd = {
        thing.name: state
        for room in rooms.values()
        for thing in room.objects
        if (state := seen.get(thing.path, ("", 0))[0]) and state not in thing.states
    }
    name = await _one_of(person, "town_room", list(rooms), item=item, odd=odd, turn=now)
    end = _next(stage, stage.town.block, item.end)
    block = Intention(now, end, item.what, rooms[name].path)
    block = await _worded(stage, person, "blocks", block, judged)
    person.blocks.append(block)
    return block


async def plan_action(
    stage: TownStage, person: Person, block: Intention, room: Room
) -> tuple[Intention, Thing | None, str]:
    """Also the object that is used, and the state that they mean to leave it in."""
    now, mind = stage.now.minute, person.mind
    things = {thing.name: thing for thing in room.objects}
    thing, state = None, ""
    if things:
        last = person.actions[-1] if person.actions else None
        first = not (last and last.what == block.what and last.place.startswith(block.place))
        values = {"block": block, "first": first, "turn": now}
        thing = things[await _one_of(person, "town_object", list(things), **values)]
    end = _next(stage, stage.town.action, block.end)
    action = Intention(now, end, block.what, thing.path if thing else room.path)
    action = await _worded(stage, person, "actions", action)
    person.actions.append(action)
    if thing:
        state = stage.objects[thing.path]
        if stage.town.worded("actions"):
            coined = await mind.coin("town_new_state", thing=thing.name, state=state)
            state = coined.lower() if coined else state
        elif states := [*dict.fromkeys(filter(None, (state, *thing.states)))]:
            values = {"thing": thing.name, "state": state, "turn": now}
            state = await _one_of(person, "town_state", states, **values)
    return action, thing, state


def _next(stage: TownStage, length: int, latest: int) -> int:
    """The next multiple of `length` on the clock, so that all decide in the same steps."""
    return min(latest, (stage.now.minute // length + 1) * length)


async def _one_of(person: Person, kind: str, options: list[str], /, **values: object) -> str:
    """No model is asked where there is nothing to decide."""
    return options[0] if len(options) == 1 else await person.mind.choose(kind, options, **values)


async def _worded(
    stage: TownStage, person: Person, level: Level, part: Intention, judged: bool = False
) -> Intention:
    if not (judged or stage.town.worded(level)):
        return part
    start = "I will" if level == "items" else "I"
    words = await person.mind.write("town_words", 1, judged, start, level=level, part=part)
    return replace(part, words=words or "")
