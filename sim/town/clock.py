"""The town clock: its step in the record is a day, and a conversation is one resident's day."""

import datetime
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from runtime.seeds import derive
from sim.memory.recollection import Faculties, Recollection
from sim.memory.stream import Memory, Stream
from sim.mind import MindSetup
from sim.record import Trajectory
from sim.society import Society
from sim.state.resident import Resident
from sim.town.atlas import Atlas
from sim.town.day import Day
from sim.town.person import Person
from sim.town.settings import TownSettings
from sim.town.stage import Now, TownStage, object_states
from sim.town.times import minutes
from sim.worlds.casts import Cast

# The importance of the memories that a resident starts with.
_BACKGROUND_IMPORTANCE = 5
_TIE_IMPORTANCE = 4


@dataclass(frozen=True)
class TownClock:
    """Steps a world by a day in town, in which residents move about, meet and talk."""

    society: Society
    settings: TownSettings
    faculties: Faculties
    _atlases: dict[tuple[str, int], Atlas] = field(default_factory=dict)

    async def step(
        self,
        cast: Cast,
        step: int,
        residents: Mapping[str, Resident],
        streams: Mapping[str, Stream],
        seeds: Mapping[str, int],
        on_progress: Callable[[float], None],
    ) -> dict[str, Trajectory]:
        """Takes the residents through one day. The arguments are those of `WeekClock.step`."""
        day = self.dawn(cast, step, residents, streams, seeds)
        now = day.stage.now
        dawn = now.minute
        dusk = max(person.sleeps for person in day.stage.people.values())
        while not day.over:
            before = min(now.minute, dusk)
            await day.step()
            on_progress(len(residents) * (min(now.minute, dusk) - before) / (dusk - dawn))
        return await day.close()

    def dawn(
        self,
        cast: Cast,
        day: int,
        residents: Mapping[str, Resident],
        streams: Mapping[str, Stream],
        seeds: Mapping[str, int],
    ) -> Day:
        """Returns a day at its start, with everyone asleep at home.

        It asks no model. The day adds to `streams` in place.
        """
        society, atlas = self.society, self.atlas(cast)
        people = {}
        for name, dweller in atlas.dwellers.items():
            me, stream = residents[name], streams[name]
            if day == 1:
                self._add_first_memories(cast, name, me, stream)
            knows, shared = _facts_in(stream)
            people[name] = Person(
                memory=self.recollection(cast, day, name, me, stream, seeds[name]),
                home=dweller.home,
                wakes=minutes(dweller.wakes),
                sleeps=minutes(dweller.sleeps),
                cell=atlas.bed(name),
                knows=knows,
                shared=shared,
            )
        first_waking = min(person.wakes for person in people.values())
        start = first_waking - first_waking % self.settings.step
        stage = TownStage(
            cast=cast,
            week=day,
            settings=society.settings,
            residents=dict(residents),
            minds={name: person.mind for name, person in people.items()},
            make_referee=partial(society.referee, cast),
            town=self.settings,
            atlas=atlas,
            prompts=society.prompts,
            now=Now(day, start, date_of(atlas, day)),
            people=people,
            objects=object_states(atlas, residents),
            facts={fact.name: fact for fact in atlas.scenario.facts},
        )
        return Day(stage, reads_words=society.referee_class.reads_words)

    def atlas(self, cast: Cast) -> Atlas:
        """Returns the map of a cast's town, which is laid out only once."""
        key = (cast.name, cast.seed)
        if key not in self._atlases:
            self._atlases[key] = Atlas(cast)
        return self._atlases[key]

    def recollection(
        self, cast: Cast, day: int, name: str, me: Resident, stream: Stream, seed: int
    ) -> Recollection:
        """Returns a resident's memory with a new mind, whose opening holds no memory."""
        society, atlas = self.society, self.atlas(cast)
        opening = partial(
            society.prompts.render,
            "town_opening",
            setting=cast.world.setting,
            persona=cast.personas[name],
            me=me,
            job=cast.jobs[me.job],
            dweller=atlas.dwellers[name],
            date=date_of(atlas, day),
        )
        luck = derive(cast.seed, day, name, "options")
        mind = society.mind(MindSetup(name, society.prompts, opening, seed, luck, me))
        return Recollection(mind, stream, self.faculties)

    def _add_first_memories(self, cast: Cast, name: str, me: Resident, stream: Stream) -> None:
        """Gives a resident memories of their ties, their background, and the facts they hold."""
        atlas, persona = self.atlas(cast), cast.personas[name]
        for other, feeling in me.feelings.items():
            text = self.society.prompts.render(
                "town_tie", other=cast.personas[other], feeling=feeling, persona=persona
            )
            stream.add(Memory("observation", text, 0, _TIE_IMPORTANCE, about=(other,)))
        for text in atlas.dwellers[name].memories:
            stream.add(Memory("observation", text, 0, _BACKGROUND_IMPORTANCE))
        for fact in atlas.scenario.facts:
            if name in fact.holders:
                stream.add(Memory("observation", fact.text, 0, fact.importance, facts=(fact.name,)))
        stream.unreflected = 0  # these shouldn't set off a reflection


def _facts_in(stream: Stream) -> tuple[set[str], set[tuple[str, str]]]:
    """Returns the scenario's facts that a resident remembers, and with whom each was shared."""
    knows = set()
    shared: set[tuple[str, str]] = set()
    for memory in stream:
        for fact in memory.facts:
            knows.add(fact)
            shared.update((fact, other) for other in memory.about)
    return knows, shared


def date_of(atlas: Atlas, day: int) -> datetime.date:
    return atlas.scenario.date + datetime.timedelta(day - 1)
