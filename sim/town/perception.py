"""What a resident sees: the people and objects in their room, or the people near in the open."""

import math

from runtime.seeds import shuffled
from sim.state.resident import Event
from sim.town.atlas import Thing
from sim.town.person import Person
from sim.town.stage import TODAY, TownStage

_GLANCE, _ODDITY = 1, 5  # importance


def near(stage: TownStage, person: Person) -> list[Person]:
    room = stage.room(person)
    return [
        other
        for other in stage.people.values()
        if other is not person
        and stage.room(other) is room
        and (room or math.dist(person.cell, other.cell) <= stage.town.sight)
    ]


def perceive(stage: TownStage, person: Person) -> None:
    """Only what has changed is noticed, objects first. The rest waits for a later step."""
    room, company = stage.room(person), {other.name: other for other in near(stage, person)}
    person.noticed = {name: seen for name, seen in person.noticed.items() if name in company}
    attention = stage.town.attention
    for thing in room.objects if room else ():
        believed, _ = stage.residents[person.name].seen.get(thing.path, (None, 0))
        state = stage.objects[thing.path]
        if believed is None and state == thing.usual:
            stage.picture(person.name, thing.path)
        elif believed != state and attention:
            attention -= 1
            _notice_object(stage, person, thing, state)
    new = [name for name, other in company.items() if person.noticed.get(name) != other.doing]
    for name in shuffled(new, person.mind.luck, stage.now.minute)[:attention]:
        other, first = company[name], name not in person.noticed
        person.noticed[name] = other.doing
        if person.name != other.partner:
            event = Event(TODAY, "sight", name, text=other.doing, place=stage.place(person))
            _notice(stage, person, event, _GLANCE, told=first and not other.asleep)


def _notice_object(stage: TownStage, person: Person, thing: Thing, state: str) -> None:
    stage.picture(person.name, thing.path)
    odd = state not in thing.states
    person.unsettled |= odd and person.memory.settings.observation
    event = Event(TODAY, "state", "", what=thing.name, text=state, place=thing.path)
    _notice(stage, person, event, _ODDITY if odd else _GLANCE, told=odd)


def _notice(stage: TownStage, person: Person, event: Event, rating: int, told: bool) -> None:
    """All of it can be recalled, but only what is `told` takes up room in the thread at once."""
    stage.remember(person, event, rating)
    if told and person.memory.settings.observation:
        person.mind.bring_up(stage.phrase("notice", kind=event.kind, event=event))
