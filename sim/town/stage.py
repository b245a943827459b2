"""What a town's day shares: the time, the people, the objects, and what is remembered of it."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from sim.memory import importance
from sim.scenes.stage import Stage, involved
from sim.state.resident import Event, Resident
from sim.templates import Prompts
from sim.town.atlas import Atlas, Room, building_of
from sim.town.person import Person
from sim.town.scenario import Tidings
from sim.town.settings import TownSettings
from sim.town.times import DAY, HOUR

TODAY = 1  # to the rules, a town's day is a week of one day
TIDINGS = "tidings"  # the kind of a `Fact` that the scenario follows


@dataclass
class Now:
    """The game time. `minute` counts from the day's midnight."""

    day: int
    minute: int
    date: datetime.date

    @property
    def total(self) -> int:
        """Minutes since the first midnight."""
        return (self.day - 1) * DAY + self.minute

    @property
    def hour(self) -> float:
        """Hours since the first midnight, which is how memories are dated."""
        return self.total / HOUR


@dataclass(frozen=True, kw_only=True)
class TownStage(Stage):
    """The changing state of one day in town. Its `week` is the number of that day."""

    town: TownSettings
    atlas: Atlas
    prompts: Prompts
    now: Now
    people: dict[str, Person]
    objects: dict[str, str]  # each one's state, by its path
    facts: dict[str, Tidings]

    def room(self, person: Person) -> Room | None:
        return self.atlas.room_at(person.cell)

    def place(self, person: Person) -> str:
        """Returns the path of the room that a person is in, or "" if they are outdoors."""
        room = self.room(person)
        return room.path if room else ""

    def stamped(self, event: Event, person: Person) -> Event:
        """Returns the event with the time, and with the person's place unless it has its own."""
        return replace(event, minute=self.now.minute, place=event.place or self.place(person))

    def note(self, person: Person, event: Event) -> None:
        """Adds an event to a person's trajectory, without telling them or their memory of it."""
        person.mind.events.append(self.stamped(event, person))

    def tell(self, event: Event, hearers: Iterable[str] | None = None) -> None:
        if hearers is None:
            hearers = involved(event)
        for name in hearers:
            person = self.people[name]
            heard = self.stamped(event, person)
            if event.fact and event.fact.kind == TIDINGS:
                self._pass_on(person, heard, self.facts[event.fact.about])
                continue
            super().tell(heard, [name])
            self.remember(person, heard)

    def remember(self, person: Person, event: Event, rating: int | None = None) -> None:
        """Adds an event to a person's memory, unless the template has no words for it.

        `rating` takes the place of the event's usual importance.
        """
        text = self.phrase("memory", event=event, name=person.name, me=self.residents[person.name])
        if not text:
            return
        heard = event.kind == "say" and event.actor != person.name
        person.memory.observe(
            text,
            self.now.hour,
            rating or importance.of_event(event, person.name),
            about=[name for name in event.people if name != person.name],
            source=event.actor if heard else "",
        )

    def phrase(self, template: str, **values: object) -> str:
        """Renders one of the town's templates, which is named here without its `town_`."""
        return self.prompts.render(f"town_{template}", **values)

    def show(self, person: Person, doing: str, detail: str = "") -> None:
        """Sets what others see a person doing. The record gets the `detail`, if it is new."""
        detail = detail or doing
        person.doing = doing
        if detail != person.action_text:
            person.action_text = detail
            self.note(person, Event(TODAY, "doing", person.name, text=detail))

    def picture(self, name: str, path: str, later: int = 0) -> None:
        """Has a resident see an object's present state, as of `later` minutes from now."""
        me = self.residents[name]
        seen = {path: (self.objects[path], self.now.total + later)}
        self.residents[name] = replace(me, seen=me.seen | seen)

    def building(self, person: Person) -> str:
        return building_of(self.place(person))

    def _pass_on(self, person: Person, event: Event, fact: Tidings) -> None:
        """Records for one of the two that a scenario's fact was told.

        This is the only way in which such a fact gets into another resident's memory.
        """
        telling = event.actor == person.name
        other = event.other if telling else event.actor
        self.note(person, event)
        if not person.memory.settings.observation:
            return
        text = self.phrase("memory", event=event, name=person.name)
        person.memory.observe(
            text,
            self.now.hour,
            importance.of_event(event, person.name) if telling else fact.importance,
            about=[other],
            source="" if telling else other,
            facts=[fact.name],
        )
        person.shared.add((fact.name, other))
        if fact.name not in person.knows:
            person.knows.add(fact.name)
            person.unsettled = True
            person.mind.bring_up(self.phrase("notice", kind="news", fact=fact))


def object_states(atlas: Atlas, residents: Mapping[str, Resident]) -> dict[str, str]:
    """Returns each object's state: the one in which it was last seen, or else its usual one.

    Whoever changed an object saw it last, so no state has to be stored outside the residents.
    """
    latest: dict[str, tuple[str, int]] = {}
    for me in residents.values():
        for path, (state, minute) in me.seen.items():
            if path not in latest or minute >= latest[path][1]:
                latest[path] = (state, minute)
    return {
        path: latest[path][0] if path in latest else thing.usual
        for path, thing in atlas.things.items()
    }
