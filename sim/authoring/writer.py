"""A world from a description, by a model.

Each entry is a short thread of typed asks, so that a small model gives a valid world too. Threads
run side by side and can't see each other, so each gets a hint of its own to set it apart. The
generator supplies the numbers, who knows whom, and whatever the model fails to write.
"""

from collections import Counter
from collections.abc import Callable, Coroutine
from typing import Any, get_args

from runtime.llm.requests import Begun, Text
from runtime.llm.roles import Role
from runtime.progress import progress
from runtime.seeds import Key, derive, shuffled
from runtime.tasks import together
from sim.authoring.drafts import as_name, one_line, sentences, with_article
from sim.authoring.generator import repopulated
from sim.authoring.interview import Interview, Title
from sim.worlds.world import WORLD_VERSION, Good, Job, Level, Occasion, Persona, Place, Use, World

_WAGES = {"low": 48, "average": 60, "high": 82}
_PRICES = {"cheap": 25, "average": 70, "expensive": 160}
_FEELINGS = {"loves": 65, "likes": 35, "knows": 12, "dislikes": -25}
_ODD_JOBS = Job(title="labourer", skill="handiwork", wage=_WAGES["low"])
# How the sentences of a description may begin. Left to itself, a small model restates the name.
_BEGINNINGS = {
    "past": ("You grew up", "You once", "You came here", "Years ago you"),
    "habit": ("You always", "Every evening you", "You love to", "At work you"),
    "flaw": ("You are afraid of", "You can't stand", "You never", "You worry that"),
}
_PURPOSES = {
    "dinner": "eat together",
    "walk": "go for walks",
    "practice": "practise our crafts",
    "study": "read and learn",
    "exercise": "play sports",
    "hobby": "have fun",
    "shop": "go shopping",
}


class Writer:
    def __init__(self, role: Role, description: str, seed: int) -> None:
        self._role, self._description, self._seed = role, one_line(description), seed
        self._taken: dict[str, set[str]] = {
            kind: set() for kind in ("place", "job", "good", "occasion", "name", "about")
        }
        self.failed: Counter[str] = Counter()  # entries and fields that the model didn't write

    def _interview(self, *keys: Key) -> Interview:
        return Interview(self._role, self._description, self._seed, *keys)

    async def world(self, residents: int) -> World:
        setting = await self._interview("setting").write("setting", Begun("People here", Text(1)))
        self.failed["setting"] += not setting
        places = await self._each("places", self._place, len(get_args(Use)))
        names = [place.name for place in places]
        count = min(24, 3 + residents // 4)
        jobs = await self._each("jobs", lambda number: self._job(number, names), count)
        skills = [job.skill for job in jobs or [_ODD_JOBS]]
        stage = World(
            version=WORLD_VERSION,
            # The description stays, since a model's retelling can lose what it was about.
            setting=sentences(self._description, setting and f"People here {setting}"),
            places=places,
            jobs=jobs or (_ODD_JOBS,),
            goods=await self._each("goods", lambda n: self._good(n, skills), min(count + 2, 12)),
            occasions=await self._each("occasions", lambda n: self._occasion(n, names), 4),
            personas=(),
        )
        return await self._peopled(repopulated(stage, residents, self._seed))

    async def _each(
        self, what: str, write: Callable[[int], Coroutine[Any, Any, Any]], count: int
    ) -> tuple[Any, ...]:
        room = self._role.admission(1)
        with progress(f"Writing {what}", count) as advance:

            async def admitted(number: int) -> Any:
                async with room:
                    entry = await write(number)
                advance(1)
                return entry

            entries = await together(map(admitted, range(count)))
        self.failed[what] += entries.count(None)
        return tuple(filter(None, entries))

    async def _place(self, number: int) -> Place | None:
        talk, use = self._interview("place", number), get_args(Use)[number]
        form = Begun(f"We {_PURPOSES[use]} at the", Title())
        name = await talk.write("place", form, self._taken["place"], purpose=_PURPOSES[use])
        if not name:
            return None
        about = await talk.write("place_about", Begun("It is", Text(1)), name=name)
        return Place(name=f"the {name}", about=about and f"It is {about}", suits=(use,))

    async def _job(self, number: int, places: list[str]) -> Job | None:
        talk = self._interview("job", number)
        form = Begun("I work as the", Title())
        if not (title := await talk.write("job", form, self._taken["job"], number=number)):
            return None
        title = as_name(title.lower())
        skill = await talk.write("skill", Begun("My craft is called", Title()), title=title)
        wage = _WAGES[await talk.choose("wage", list(_WAGES), title=title)]
        return Job.model_validate(
            {
                "title": title,
                "skill": as_name(skill.lower().removeprefix("the ")) or f"{title} work",
                "wage": wage + derive(self._seed, title) % 9 - 4,
                "effort": await talk.choose("effort", get_args(Level), title=title),
                "place": await talk.choose("workplace", places, title=title) if places else "",
            }
        )

    async def _good(self, number: int, skills: list[str]) -> Good | None:
        talk, use = self._interview("good", number), ("comfort", "fitness", "skill")[number % 3]
        skill = skills[number // 3 % len(skills)] if use == "skill" else ""
        form, taken = Begun("I would buy", Title()), self._taken["good"]
        if not (name := await talk.write("good", form, taken, use=use, skill=skill, number=number)):
            return None
        name = as_name(with_article(name.lower()))
        price = _PRICES[await talk.choose("price", list(_PRICES), name=name)]
        return Good.model_validate({"name": name, "price": price, "use": use, "skill": skill})

    async def _occasion(self, number: int, places: list[str]) -> Occasion | None:
        talk, form = self._interview("occasion", number), Begun("Every year we hold the", Title())
        if not (
            title := await talk.write("occasion", form, self._taken["occasion"], number=number)
        ):
            return None
        place = await talk.choose("venue", places, title=title) if places else ""
        return Occasion(title=f"the {title}", place=place)

    async def _peopled(self, world: World) -> World:
        sketches = world.personas
        self._taken["name"] |= {"nobody", *(sketch.name.casefold() for sketch in sketches)}
        people = await self._each("personas", lambda n: self._persona(sketches[n]), len(sketches))
        renamed = {sketch.name: person for sketch, person in zip(sketches, people, strict=True)}
        tied = await self._each("ties", lambda n: self._ties(people[n], renamed), len(people))
        return World.model_validate(dict(world) | {"personas": tied})

    async def _persona(self, sketch: Persona) -> Persona:
        talk, taken = self._interview("persona", sketch.name), self._taken
        form = Begun("My name is", Title())
        name = await talk.write("name", form, taken["name"], persona=sketch)
        values: dict[str, Any] = {"persona": sketch, "name": name or sketch.name}
        parts = []
        for part, beginnings in _BEGINNINGS.items():
            start = shuffled(beginnings, self._seed, sketch.name)[0]
            if rest := await talk.write(part, Begun(start, Text(1, 140)), taken["about"], **values):
                parts.append(f"{start} {rest}")
        about = " ".join(parts)
        goal = await talk.write("goal", Begun("Your goal is to", Text(1, 100)), **values)
        written = {"names": name, "descriptions": about, "goals": goal}
        self.failed.update(what for what, text in written.items() if not text)
        return sketch.model_copy(
            update={
                "name": name or sketch.name,
                "about": about or sketch.about,
                "goal": sketch.goal.model_copy(update={"text": goal[:-1] or sketch.goal.text}),
            }
        )

    async def _ties(self, persona: Persona, renamed: dict[str, Persona]) -> Persona:
        ties = {}
        for sketched, feeling in persona.ties.items():
            other = renamed[sketched]
            if sketched not in (persona.partner, *persona.family):
                talk = self._interview("tie", persona.name, other.name)
                chosen = await talk.choose("tie", list(_FEELINGS), persona=persona, other=other)
                feeling = _FEELINGS[chosen]
            ties[other.name] = feeling
        partner = persona.partner and renamed[persona.partner].name
        family = tuple(renamed[relative].name for relative in persona.family)
        return persona.model_copy(update={"ties": ties, "partner": partner, "family": family})
