"""Plans a day: its items in the morning, and their blocks and actions when the time has come."""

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
# For each activity, what a place must suit for it to be done there.
_SUITED = {
    "eat": "dinner",
    "shop": "shop",
    "study": "study",
    "exercise": "exercise",
    "hobby": "hobby",
}


def known_buildings(stage: TownStage, person: Person) -> list[str]:
    """Returns the public buildings, the homes of those they know, and any that their news names."""
    acquainted = stage.residents[person.name].feelings
    homes = {person.home, *(stage.people[name].home for name in acquainted)}
    news = " ".join(stage.facts[name].text for name in person.knows).casefold()
    return [
        name
        for name, site in stage.atlas.sites.items()
        if site.public or name in homes or name.casefold() in news
    ]


def _places_by_activity(stage: TownStage, person: Person) -> dict[str, list[str]]:
    """Returns where each activity can be done. The first of each is the fallback answer."""
    job = stage.cast.jobs[stage.residents[person.name].job]
    home = person.home
    options = {"rest": [home], "work": [site_name(job.place) or home]}
    for what, use in _SUITED.items():
        places = [home] if what in _AT_HOME else []
        places += [site_name(place.name) for place in stage.cast.world.places if use in place.suits]
        options[what] = list(dict.fromkeys(places))
    options["visit"] = [name for name in known_buildings(stage, person) if name != home]
    return {what: places for what, places in options.items() if places}


def until(items: Iterable[Intention], minute: int) -> list[Intention]:
    """Returns the part of a plan that lies before this minute."""
    return [replace(item, end=min(item.end, minute)) for item in items if item.start < minute]


async def plan_day(stage: TownStage, person: Person) -> None:
    """Plans the items from now until bedtime. What was planned for that time before is dropped."""
    now, memory = stage.now, person.memory
    again = bool(person.items)
    person.items = until(person.items, now.minute)
    # Twice as many as usual, since the latest talk would otherwise crowd out what is arranged.
    query = stage.phrase("query", kind="plan", date=now.date)
    await memory.recall(query, now.hour, 2 * memory.settings.recall)
    start = now.minute
    while start < person.sleeps:
        item = await _plan_item(stage, person, start, _possible_ends(start, person.sleeps), again)
        event = Event(TODAY, "plan", person.name, "", item.what, text=item.words, place=item.place)
        stage.note(person, replace(event, span=(item.start, item.end)))
        memory.plan(stage.phrase("plan_memory", item=item, date=now.date), now.hour)
        start = item.end


def _possible_ends(start: int, bedtime: int) -> dict[str, int]:
    """Returns when an item may end, by how that is said: the next few full hours, or bedtime."""
    ends = {}
    for hours in range(1, _LONGEST + 1):
        end = min((start // HOUR + hours) * HOUR, bedtime)
        ends[spoken(end)] = end
    return ends


async def improvise(stage: TownStage, person: Person) -> None:
    """Plans one item, a block long, that begins now. It is used when planning is off."""
    now = stage.now
    await person.memory.recall(stage.phrase("query", kind="plan", date=now.date), now.hour)
    end = _next_boundary(stage, stage.town.block, person.sleeps)
    await _plan_item(stage, person, now.minute, {spoken(end): end}, again=False)


async def _plan_item(
    stage: TownStage, person: Person, start: int, ends: dict[str, int], again: bool
) -> Intention:
    """Has a person choose an activity, one of the `ends` and a building, and adds it to the plan.

    `again` is whether they are changing a plan that they made earlier today.
    """
    options = _places_by_activity(stage, person)
    fields = {"activities": list(options)}
    if len(ends) > 1:
        fields["ends"] = list(ends)
    chosen = await person.mind.decide(
        "town_item",
        fields,
        me=stage.residents[person.name],
        routine=stage.atlas.dwellers[person.name].routine,
        date=stage.now.date,
        start=start,
        turn=start,
        first=start == stage.now.minute,
        again=again,
        planning=person.memory.settings.planning,
    )
    what = chosen["activities"]
    end = ends[chosen["ends"]] if len(ends) > 1 else next(iter(ends.values()))

    places = {"home" if place == person.home else place: place for place in options[what]}
    place = places[await _one_of(person, "town_place", list(places), what=what, turn=start)]
    item = await _worded(stage, person, "items", Intention(start, end, what, place))
    person.items.append(item)
    return item


async def plan_block(stage: TownStage, person: Person, item: Intention, judged: bool) -> Intention:
    """Has a person choose a room for the next block of an item, and returns the block.

    `judged` is whether the referee will read their words for it.
    """
    now = stage.now.minute
    rooms = {room.name: room for room in stage.atlas.sites[item.place].rooms}
    odd = _odd_states(stage, person, rooms.values())
    name = await _one_of(person, "town_room", list(rooms), item=item, odd=odd, turn=now)
    end = _next_boundary(stage, stage.town.block, item.end)
    block = Intention(now, end, item.what, rooms[name].path)
    block = await _worded(stage, person, "blocks", block, judged)
    person.blocks.append(block)
    return block


def _odd_states(stage: TownStage, person: Person, rooms: Iterable[Room]) -> dict[str, str]:
    """Returns the objects in these rooms that a person last saw in an unlisted state, by name."""
    seen = stage.residents[person.name].seen
    odd = {}
    for room in rooms:
        for thing in room.objects:
            state, _ = seen.get(thing.path, ("", 0))
            if state and state not in thing.states:
                odd[thing.name] = state
    return odd


async def plan_action(
    stage: TownStage, person: Person, block: Intention, room: Room
) -> tuple[Intention, Thing | None, str]:
    """Returns a block's next action, its object if any, and the state to leave that object in."""
    thing = await _choose_object(stage, person, block, room)
    end = _next_boundary(stage, stage.town.action, block.end)
    action = Intention(stage.now.minute, end, block.what, thing.path if thing else room.path)
    action = await _worded(stage, person, "actions", action)
    person.actions.append(action)
    state = await _choose_state(stage, person, thing) if thing else ""
    return action, thing, state


async def _choose_object(
    stage: TownStage, person: Person, block: Intention, room: Room
) -> Thing | None:
    things = {thing.name: thing for thing in room.objects}
    if not things:
        return None
    last = person.actions[-1] if person.actions else None
    going_on = last and last.what == block.what and last.place.startswith(block.place)
    name = await _one_of(
        person, "town_object", list(things), block=block, first=not going_on, turn=stage.now.minute
    )
    return things[name]


async def _choose_state(stage: TownStage, person: Person, thing: Thing) -> str:
    """Returns the state to leave an object in: in their own words, or else one of its list."""
    state = stage.objects[thing.path]
    if stage.town.worded("actions"):
        coined = await person.mind.coin("town_new_state", thing=thing.name, state=state)
        return coined.lower() if coined else state
    options = [option for option in dict.fromkeys((state, *thing.states)) if option]
    if not options:
        return state
    return await _one_of(
        person, "town_state", options, thing=thing.name, state=state, turn=stage.now.minute
    )


def _next_boundary(stage: TownStage, length: int, latest: int) -> int:
    """Returns the next multiple of `length` on the clock, or `latest` if that is sooner.

    Ending there makes all residents decide in the same steps.
    """
    return min(latest, (stage.now.minute // length + 1) * length)


async def _one_of(person: Person, kind: str, options: list[str], /, **values: object) -> str:
    """Has a person choose an option. No model is asked if there is only one."""
    return options[0] if len(options) == 1 else await person.mind.choose(kind, options, **values)


async def _worded(
    stage: TownStage, person: Person, level: Level, part: Intention, judged: bool = False
) -> Intention:
    """Returns a part of a plan with the person's own words for it, if those are wanted."""
    if not (judged or stage.town.worded(level)):
        return part
    start = "I will" if level == "items" else "I"
    words = await person.mind.write("town_words", 1, judged, start, level=level, part=part)
    return replace(part, words=words or "")
