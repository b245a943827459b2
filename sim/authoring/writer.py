"""Has a model write a world from a description.

Each entry is a short conversation of typed requests, so that a small model gives a valid world too.
Conversations run side by side and can't see each other, so each gets a hint of its own to set it
apart. The generator supplies the numbers, who knows whom, and whatever the model fails to write.
"""

from collections import Counter
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, get_args

from runtime.engines.admission import Admission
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
    """Writes one world with a model, and counts in `failed` what the model couldn't write."""

    def __init__(self, role: Role, description: str, seed: int) -> None:
        self._role = role
        self._description = one_line(description)
        self._seed = seed
        # What has been written so far, by kind, so that nothing is repeated.
        self._taken: dict[str, set[str]] = {
            kind: set() for kind in ("place", "job", "good", "occasion", "name", "about")
        }
        self.failed: Counter[str] = Counter()  # entries and fields that the model didn't write

    def _interview(self, *keys: Key) -> Interview:
        return Interview(self._role, self._description, self._seed, *keys)

    async def world(self, residents: int) -> World:
        """Writes the setting, places, jobs, goods and occasions, and then the personas."""
        setting = await self._setting()
        places = await self._write_all("places", self._place, len(get_args(Use)))
        place_names = [place.name for place in places]

        job_count = min(24, 3 + residents // 4)
        jobs = await self._write_all("jobs", partial(self._job, place_names), job_count)
        jobs = jobs or (_ODD_JOBS,)

        skills = [job.skill for job in jobs]
        good_count = min(job_count + 2, 12)
        goods = await self._write_all("goods", partial(self._good, skills), good_count)
        occasions = await self._write_all("occasions", partial(self._occasion, place_names), 4)
        empty_world = World(
            version=WORLD_VERSION,
            setting=setting,
            places=places,
            jobs=jobs,
            goods=goods,
            occasions=occasions,
            personas=(),
        )
        return await self._rewrite_personas(repopulated(empty_world, residents, self._seed))

    async def _write_all(
        self, what: str, write: Callable[[int], Coroutine[Any, Any, Any]], count: int
    ) -> tuple[Any, ...]:
        """Writes `count` entries concurrently, each by its number. Failed ones are left out."""
        admission = Admission()
        with progress(f"Writing {what}", count) as advance:

            async def write_one(number: int) -> Any:
                async with admission.admit(self._role.share(1)):
                    entry = await write(number)
                advance(1)
                return entry

            entries = await together(write_one(number) for number in range(count))
        self.failed[what] += entries.count(None)
        return tuple(entry for entry in entries if entry is not None)

    async def _setting(self) -> str:
        """Returns the user's description, followed by a sentence of the model's.

        The description stays, since a model's retelling can lose what it was about.
        """
        rest = await self._interview("setting").write("setting", Begun("People here", Text(1)))
        self.failed["setting"] = 0 if rest else 1
        return sentences(self._description, f"People here {rest}" if rest else "")

    async def _place(self, number: int) -> Place | None:
        interview = self._interview("place", number)
        use = get_args(Use)[number]
        purpose = _PURPOSES[use]
        output_format = Begun(f"We {purpose} at the", Title())
        name = await interview.write("place", output_format, self._taken["place"], purpose=purpose)
        if not name:
            return None
        about = await interview.write("place_about", Begun("It is", Text(1)), name=name)
        return Place(name=f"the {name}", about=f"It is {about}" if about else "", suits=(use,))

    async def _job(self, places: list[str], number: int) -> Job | None:
        interview = self._interview("job", number)
        output_format = Begun("I work as the", Title())
        title = await interview.write("job", output_format, self._taken["job"], number=number)
        if not title:
            return None
        title = as_name(title.lower())
        skill = await interview.write("skill", Begun("My craft is called", Title()), title=title)
        pay = await interview.choose("wage", list(_WAGES), title=title)
        effort = await interview.choose("effort", get_args(Level), title=title)
        place = await interview.choose("workplace", places, title=title) if places else ""
        jitter = derive(self._seed, title) % 9 - 4
        return Job.model_validate(
            {
                "title": title,
                "skill": as_name(skill.lower().removeprefix("the ")) or f"{title} work",
                "wage": _WAGES[pay] + jitter,
                "effort": effort,
                "place": place,
            }
        )

    async def _good(self, skills: list[str], number: int) -> Good | None:
        interview = self._interview("good", number)
        use = ("comfort", "fitness", "skill")[number % 3]
        skill = skills[number // 3 % len(skills)] if use == "skill" else ""
        output_format = Begun("I would buy", Title())
        name = await interview.write(
            "good", output_format, self._taken["good"], use=use, skill=skill, number=number
        )
        if not name:
            return None
        name = as_name(with_article(name.lower()))
        price = _PRICES[await interview.choose("price", list(_PRICES), name=name)]
        return Good.model_validate({"name": name, "price": price, "use": use, "skill": skill})

    async def _occasion(self, places: list[str], number: int) -> Occasion | None:
        interview = self._interview("occasion", number)
        output_format = Begun("Every year we hold the", Title())
        taken = self._taken["occasion"]
        title = await interview.write("occasion", output_format, taken, number=number)
        if not title:
            return None
        place = await interview.choose("venue", places, title=title) if places else ""
        return Occasion(title=f"the {title}", place=place)

    async def _rewrite_personas(self, world: World) -> World:
        """Returns the world with its generated personas, the sketches, rewritten by the model."""
        sketches = world.personas
        self._taken["name"].add("nobody")
        self._taken["name"].update(sketch.name.casefold() for sketch in sketches)
        people = await self._write_all(
            "personas", lambda number: self._persona(sketches[number]), len(sketches)
        )
        renamed = {sketch.name: person for sketch, person in zip(sketches, people, strict=True)}
        with_ties = await self._write_all(
            "ties", lambda number: self._ties(people[number], renamed), len(people)
        )
        return World.model_validate(dict(world) | {"personas": with_ties})

    async def _persona(self, sketch: Persona) -> Persona:
        """Returns the sketch with the model's name, description and goal, where it gave one."""
        interview = self._interview("persona", sketch.name)
        output_format = Begun("My name is", Title())
        name = await interview.write("name", output_format, self._taken["name"], persona=sketch)
        values: dict[str, Any] = {"persona": sketch, "name": name or sketch.name}

        parts = []
        for part, beginnings in _BEGINNINGS.items():
            start = shuffled(beginnings, self._seed, sketch.name)[0]
            output_format = Begun(start, Text(1, 140))
            rest = await interview.write(part, output_format, self._taken["about"], **values)
            if rest:
                parts.append(f"{start} {rest}")
        about = " ".join(parts)
        goal = await interview.write("goal", Begun("Your goal is to", Text(1, 100)), **values)

        written = {"names": name, "descriptions": about, "goals": goal}
        self.failed.update(what for what, text in written.items() if not text)
        goal_text = goal[:-1] or sketch.goal.text  # without its stop, which the prompts add
        return sketch.model_copy(
            update={
                "name": name or sketch.name,
                "about": about or sketch.about,
                "goal": sketch.goal.model_copy(update={"text": goal_text}),
            }
        )

    async def _ties(self, persona: Persona, renamed: dict[str, Persona]) -> Persona:
        """Returns the persona with the others' new names, and the model's feelings for them.

        Feelings for a partner or a relative stay as they were generated.
        """
        ties = {}
        for sketch_name, feeling in persona.ties.items():
            other = renamed[sketch_name]
            if sketch_name not in (persona.partner, *persona.family):
                interview = self._interview("tie", persona.name, other.name)
                verb = await interview.choose("tie", list(_FEELINGS), persona=persona, other=other)
                feeling = _FEELINGS[verb]
            ties[other.name] = feeling
        partner = renamed[persona.partner].name if persona.partner else ""
        family = tuple(renamed[relative].name for relative in persona.family)
        return persona.model_copy(update={"ties": ties, "partner": partner, "family": family})
