"""A world from a description, by a model.

Each entry is a short thread of typed asks, so that a small model gives a valid world too. Threads
run side by side and can't see each other, so each gets a hint of its own to set it apart. The
generator supplies the numbers, who knows whom, and whatever the model fails to write.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from runtime.asks import Ask, Choice, Form, Phrase, Text
from runtime.progress import progress
from runtime.roles import Role
from runtime.seeds import Key, derive, shuffled
from runtime.tasks import together
from runtime.threads import Thread
from sim.authoring.drafts import as_name, one_line, sentences, with_article
from sim.authoring.generator import repopulated
from sim.worlds import WORLD_VERSION, Good, Job, Level, Occasion, Persona, Place, Use, World

_ATTEMPTS = 4
_WAGES = {"low": 48, "average": 60, "high": 82}
_PRICES = {"cheap": 25, "average": 70, "expensive": 160}
_FEELINGS = {"loves": 65, "likes": 35, "knows": 12, "dislikes": -25}
_ODD_JOBS = Job(title="labourer", skill="handiwork", wage=_WAGES["low"])
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("prompts")),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class _Begun:
    """A quoted reply whose first words are given, which holds a small model to the task."""

    start: str  # has no character that is special in a regex
    rest: Form[str]
    count = None

    @property
    def regex(self) -> str:
        return f'"{self.start} {self.rest.regex[1:]}'

    @property
    def max_tokens(self) -> int:
        return len(self.start) + 1 + self.rest.max_tokens

    def _rest(self, reply: str) -> str:
        return '"' + reply[len(self.start) + 2 :]

    def value(self, reply: str) -> str:
        return self.rest.value(self._rest(reply))

    def cut_off(self, reply: str) -> bool:
        return self.rest.cut_off(self._rest(reply))

    def random(self, rng: random.Random) -> str:
        return f'"{self.start} {self.rest.random(rng)[1:]}'


class _Interview:
    """One entry's thread."""

    def __init__(self, role: Role, opening: str, *keys: Key) -> None:
        self._role, self._thread, self._keys = role, Thread(opening), keys

    async def _ask(
        self, kind: str, form: Form[str], attempt: int, **values: Any
    ) -> tuple[Thread, str]:
        seed = derive(*self._keys, kind, len(self._thread.turns), attempt)
        text = _TEMPLATES.get_template("asks.jinja").render(values, kind=kind).strip()
        ask = Ask(kind, text, form, form.random(random.Random(seed)), judged=False)
        return await self._role.ask(self._thread, ask, seed)

    async def choose(self, kind: str, options: Sequence[str], **values: Any) -> str:
        """A fallback is a choice by luck, which will do."""
        options = tuple(shuffled(options, *self._keys, kind, len(self._thread.turns)))
        self._thread, choice = await self._ask(kind, Choice(options), 0, options=options, **values)
        return choice

    async def write(
        self, kind: str, form: Form[str], taken: set[str] | None = None, **values: Any
    ) -> str:
        """Empty if no whole, new reply comes. One that does is added to `taken`."""
        repeated: list[str] = []
        for attempt in range(_ATTEMPTS):
            thread, text = await self._ask(kind, form, attempt, repeated=repeated, **values)
            text, turn = one_line(text), thread.turns[-1]
            if turn.fallback or turn.cut_off or not re.search(r"\w", text):
                continue
            if taken is not None:
                if (key := re.sub("^(an?|the|some) ", "", text.casefold())) in taken:
                    repeated = list(dict.fromkeys([*repeated, text]))
                    continue
                taken.add(key)
            self._thread = thread
            return text
        return ""


class Writer:
    def __init__(self, role: Role, description: str, seed: int) -> None:
        self._role, self._description, self._seed = role, one_line(description), seed
        self._taken: dict[str, set[str]] = {
            kind: set() for kind in ("place", "job", "good", "occasion", "name", "about")
        }
        self.failed: Counter[str] = Counter()  # entries and fields that the model didn't write

    def _interview(self, *keys: Key) -> _Interview:
        opening = _TEMPLATES.get_template("opening.jinja").render(description=self._description)
        return _Interview(self._role, opening, self._seed, *keys)

    async def world(self, residents: int) -> World:
        setting = await self._interview("setting").write("setting", _Begun("This is", Text(2)))
        self.failed["setting"] += not setting
        places = await self._each("places", self._place, len(get_args(Use)))
        names = [place.name for place in places]
        count = min(24, 3 + residents // 4)
        jobs = await self._each("jobs", lambda number: self._job(number, names), count)
        skills = [job.skill for job in jobs or [_ODD_JOBS]]
        stage = World(
            version=WORLD_VERSION,
            setting=f"This is {setting}" if setting else sentences(self._description),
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
        name = await talk.write("place", _Begun("the", Phrase(30)), self._taken["place"], use=use)
        if not name:
            return None
        about = await talk.write("place_about", _Begun("It is", Text(1)), name=name)
        return Place(name=f"the {name}", about=about and f"It is {about}", suits=(use,))

    async def _job(self, number: int, places: list[str]) -> Job | None:
        talk = self._interview("job", number)
        form = _Begun("I work as the", Phrase(30))
        if not (title := await talk.write("job", form, self._taken["job"], number=number)):
            return None
        title = as_name(title.lower())
        skill = await talk.write("skill", _Begun("I am good at", Phrase(30)), title=title)
        wage = _WAGES[await talk.choose("wage", list(_WAGES), title=title)]
        return Job.model_validate(
            {
                "title": title,
                "skill": as_name(skill.lower()) or f"{title} work",
                "wage": wage + derive(self._seed, title) % 9 - 4,
                "effort": await talk.choose("effort", get_args(Level), title=title),
                "place": await talk.choose("workplace", places, title=title) if places else "",
            }
        )

    async def _good(self, number: int, skills: list[str]) -> Good | None:
        talk, use = self._interview("good", number), ("comfort", "fitness", "skill")[number % 3]
        skill = skills[number // 3 % len(skills)] if use == "skill" else ""
        form, taken = _Begun("I would buy", Phrase(30)), self._taken["good"]
        if not (name := await talk.write("good", form, taken, use=use, skill=skill, number=number)):
            return None
        name = as_name(with_article(name.lower()))
        price = _PRICES[await talk.choose("price", list(_PRICES), name=name)]
        return Good.model_validate({"name": name, "price": price, "use": use, "skill": skill})

    async def _occasion(self, number: int, places: list[str]) -> Occasion | None:
        talk, form = self._interview("occasion", number), _Begun("the", Phrase(36))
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
        form = _Begun("My name is", Phrase(24))
        name = await talk.write("name", form, taken["name"], persona=sketch)
        values = {"persona": sketch, "name": name or sketch.name}
        about = await talk.write("about", _Begun("You", Text(3)), taken["about"], **values)
        goal = await talk.write("goal", _Begun("Your goal is to", Text(1, 100)), **values)
        written = {"names": name, "descriptions": about, "goals": goal}
        self.failed.update(what for what, text in written.items() if not text)
        return sketch.model_copy(
            update={
                "name": name or sketch.name,
                "about": f"You {about}" if about else sketch.about,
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
