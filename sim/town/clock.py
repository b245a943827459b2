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

_SEED, _TIE = 5, 4  # importance


@dataclass(frozen=True)
class TownClock:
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
        dawn, dusk = now.minute, max(person.sleeps for person in day.stage.people.values())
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
        """Everyone is asleep at home. It asks no model, and changes `streams` in place."""
        society, atlas = self.society, self.atlas(cast)
        people = {}
        for name, dweller in atlas.dwellers.items():
            if day == 1:
                self._seed(cast, name, residents[name], streams[name])
            carried = [(fact, memory) for memory in streams[name] for fact in memory.facts]
            people[name] = Person(
                self.recollection(cast, day, name, residents[name], streams[name], seeds[name]),
                dweller.home,
                minutes(dweller.wakes),
                minutes(dweller.sleeps),
                atlas.bed(name),
                knows={fact for fact, _ in carried},
                shared={(fact, other) for fact, memory in carried for other in memory.about},
            )
        step = self.settings.step
        first = min(person.wakes for person in people.values()) // step * step
        stage = TownStage(
            cast,
            day,
            society.settings,
            dict(residents),
            {name: person.mind for name, person in people.items()},
            partial(society.referee, cast),
            town=self.settings,
            atlas=atlas,
            prompts=society.prompts,
            now=Now(day, first, date_of(atlas, day)),
            people=people,
            objects=object_states(atlas, residents),
            facts={fact.name: fact for fact in atlas.scenario.facts},
        )
        return Day(stage, reads_words=society.referee_class.reads_words)

    def atlas(self, cast: Cast) -> Atlas:
        if (key := (cast.name, cast.seed)) not in self._atlases:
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

    def _seed(self, cast: Cast, name: str, me: Resident, stream: Stream) -> None:
        atlas, persona = self.atlas(cast), cast.personas[name]
        for other, feeling in me.feelings.items():
            values = {"other": cast.personas[other], "feeling": feeling, "persona": persona}
            text = self.society.prompts.render("town_tie", **values)
            stream.add(Memory("observation", text, 0, _TIE, (other,)))
        for text in atlas.dwellers[name].memories:
            stream.add(Memory("observation", text, 0, _SEED))
        for fact in atlas.scenario.facts:
            if name in fact.holders:
                stream.add(Memory("observation", fact.text, 0, fact.importance, facts=(fact.name,)))
        stream.unreflected = 0


def date_of(atlas: Atlas, day: int) -> datetime.date:
    return atlas.scenario.date + datetime.timedelta(day - 1)
