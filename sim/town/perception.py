"""What a resident sees: the people and objects in their room, or the people near in the open."""

import math

from runtime.seeds import shuffled
from sim.state.resident import Event
from sim.town.atlas import Thing
from sim.town.person import Person
from sim.town.stage import TODAY, TownStage

# The importance of seeing something ordinary, and of seeing an object in an unlisted state.
_GLANCE = 1
_ODDITY = 5


def near(stage: TownStage, person: Person) -> list[Person]:
    """Returns the others in a person's room, or those within sight if they are in the open."""
    room = stage.room(person)
    return [
        other
        for other in stage.people.values()
        if other is not person
        and stage.room(other) is room
        and (room or math.dist(person.cell, other.cell) <= stage.town.sight)
    ]


def perceive(stage: TownStage, person: Person) -> None:
    """Has a person notice what has changed around them, objects first.

    They notice at most `town.attention` things in a step. The rest waits for a later one.
    """
    attention_left = _perceive_objects(stage, person, stage.town.attention)
    _perceive_people(stage, person, attention_left)


def _perceive_objects(stage: TownStage, person: Person, attention: int) -> int:
    """Has a person notice changed objects in their room, and returns the attention left."""
    room = stage.room(person)
    if room is None:
        return attention
    for thing in room.objects:
        believed, _ = stage.residents[person.name].seen.get(thing.path, (None, 0))
        state = stage.objects[thing.path]
        if believed is None and state == thing.usual:  # no surprise, so it takes no attention
            stage.picture(person.name, thing.path)
        elif believed != state and attention:
            attention -= 1
            _notice_object(stage, person, thing, state)
    return attention


def _perceive_people(stage: TownStage, person: Person, attention: int) -> None:
    """Has a person notice those near them who have arrived, or are doing something new."""
    company = {other.name: other for other in near(stage, person)}
    person.noticed = {name: seen for name, seen in person.noticed.items() if name in company}
    changed = [name for name, other in company.items() if person.noticed.get(name) != other.doing]
    for name in shuffled(changed, person.mind.luck, stage.now.minute)[:attention]:
        other = company[name]
        first_sight = name not in person.noticed
        person.noticed[name] = other.doing
        if person.name != other.partner:
            event = Event(TODAY, "sight", name, text=other.doing, place=stage.place(person))
            _notice(stage, person, event, _GLANCE, told=first_sight and not other.asleep)


def _notice_object(stage: TownStage, person: Person, thing: Thing, state: str) -> None:
    stage.picture(person.name, thing.path)
    odd = state not in thing.states
    if odd and person.memory.settings.observation:
        person.unsettled = True
    event = Event(TODAY, "state", "", what=thing.name, text=state, place=thing.path)
    _notice(stage, person, event, _ODDITY if odd else _GLANCE, told=odd)


def _notice(stage: TownStage, person: Person, event: Event, rating: int, told: bool) -> None:
    """Remembers a sight. Only one that is `told` also takes up room in the conversation now."""
    stage.remember(person, event, rating)
    if told and person.memory.settings.observation:
        person.mind.bring_up(stage.phrase("notice", kind=event.kind, event=event))
