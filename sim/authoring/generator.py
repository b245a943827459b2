"""Any number of residents for any world, from a seed and word lists, in linear time."""

import functools
import itertools
import math
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from runtime.seeds import derive
from runtime.store.files import read_yaml
from sim.worlds.world import ADULT, Job, Level, Persona, World, likeness

_CIRCLE = (4, 9)  # people who mostly know each other
_ACQUAINTED = 0.55  # of the pairs in a circle
_COLLEAGUES = 0.35  # of a circle share the job of its first member
_BRIDGING = 0.5  # of residents know somebody from anywhere
_PARTNERED, _RELATED = 0.3, 0.15  # of those who could be, with the one made before them
_LEVELS = get_args(Level)

_Entry = dict[str, Any]  # a persona whose ties are still being made


@functools.cache
def _words() -> dict[str, Any]:
    words = read_yaml(Path(__file__).with_name("words.yaml"))
    return words | {key: words[key].split() for key in ("given_names", "surnames")}


def enlarged(world: World, residents: int, seed: int) -> World:
    """With its own personas first, and newcomers up to `residents`."""
    return _populated(world, world.personas, residents, seed)


def repopulated(world: World, residents: int, seed: int) -> World:
    """With none of its own personas, and no name or description of theirs."""
    town = world.town and world.town.model_copy(update={"residents": (), "facts": ()})
    return _populated(world.model_copy(update={"town": town}), (), residents, seed)


def _populated(world: World, kept: Sequence[Persona], residents: int, seed: int) -> World:
    rng = random.Random(derive("residents", world.setting, seed))
    maker = _Maker(world, rng)
    people = [persona.model_dump() for persona in kept]
    while len(people) < residents:
        circle = maker.circle(min(rng.randint(*_CIRCLE), residents - len(people)))
        for one, other in itertools.combinations(circle, 2):
            if rng.random() < _ACQUAINTED:
                _acquaint(one, other, rng)
        people += circle
    known = {other for person in people for other in person["ties"]}
    for number in range(len(kept), residents if residents > 1 else 0):
        person = people[number]
        if rng.random() < _BRIDGING or not (person["ties"] or person["name"] in known):
            _acquaint(person, people[(number + rng.randrange(1, residents)) % residents], rng)
    jobs = _with_room(world, Counter(person["job"] for person in people))
    return World.model_validate(dict(world) | {"jobs": jobs, "personas": people})


def _acquaint(one: _Entry, other: _Entry, rng: random.Random) -> None:
    if other["name"] in one["ties"] or one["name"] in other["ties"]:
        return
    one, other = rng.sample([one, other], 2)
    feeling = rng.randint(15, 60) if rng.random() < 0.85 else -rng.randint(15, 45)
    one["ties"][other["name"]] = feeling
    if (luck := rng.random()) < 0.8:
        other["ties"][one["name"]] = round(feeling * rng.uniform(0.6, 1.3))
    elif luck < 0.87:
        other["ties"][one["name"]] = round(-feeling * rng.uniform(0.3, 0.7))


def _with_room(world: World, holders: Counter[str]) -> list[Job]:
    """Vacancies keep their share of the population."""
    before = Counter(persona.job for persona in world.personas)
    growth = holders.total() / (before.total() or holders.total())
    jobs = []
    for job in world.jobs:
        vacancies = job.capacity - before[job.title] if job.capacity else 1
        capacity = max(1, holders[job.title] + math.ceil(vacancies * growth))
        jobs.append(job.model_copy(update={"capacity": capacity}))
    return jobs


class _Maker:
    """Makes people who resemble the world's own in job and age."""

    def __init__(self, world: World, rng: random.Random) -> None:
        self._world, self._rng, self._words = world, rng, _words()
        self._names = {persona.name.casefold() for persona in world.personas}
        self._descriptions = {persona.likeness for persona in world.personas}
        self._ages: dict[str, list[int]] = {job.title: [] for job in world.jobs}
        for persona in world.personas:
            self._ages[persona.job].append(persona.age)
        self._weights = list(itertools.accumulate(len(a) + 0.3 for a in self._ages.values()))
        # A new world fills each job once first: by luck, a few residents might all share one.
        self._unheld = iter(() if world.personas else world.jobs)
        trades = {job.skill for job in world.jobs}
        skills = (skill for p in world.personas for skill in p.skills if skill not in trades)
        self._pastimes = list(dict.fromkeys([*skills, *self._words["pastimes"]]))
        self._haunts = [place.name for place in world.places if place.suits]

    def circle(self, size: int) -> list[_Entry]:
        rng, shared = self._rng, self._job()
        circle: list[_Entry] = []
        for _ in range(size):
            job = shared if not circle or rng.random() < _COLLEAGUES else self._job()
            job = next(self._unheld, job)
            age = self._age(job)
            last = circle[-1] if circle else None
            if last and (last["partner"] or last["family"]):
                last = None
            related = last if rng.random() < _RELATED else None
            person = self._person(job, age, related["name"].split()[-1] if related else "")
            if related:
                person["family"], related["family"] = [related["name"]], [person["name"]]
                self._bind(person, related, 10, 70)
            elif last and self._would_pair(age, last["age"]):
                person["partner"], last["partner"] = last["name"], person["name"]
                self._bind(person, last, 50, 85)
            circle.append(person)
        return circle

    def _would_pair(self, *ages: int) -> bool:
        close = max(ages) - min(ages) <= min(ages) // 3
        return min(ages) >= ADULT and close and self._rng.random() < _PARTNERED

    def _bind(self, one: _Entry, other: _Entry, least: int, most: int) -> None:
        one["ties"][other["name"]] = self._rng.randint(least, most)
        other["ties"][one["name"]] = self._rng.randint(least, most)

    def _job(self) -> Job:
        return self._rng.choices(self._world.jobs, cum_weights=self._weights)[0]

    def _age(self, job: Job) -> int:
        like = self._rng.choice(self._ages[job.title] or [self._rng.randint(24, 60)])
        age = like if like < ADULT else max(ADULT, like + self._rng.randint(-8, 8))
        return min(120, max(age, job.min_age))

    def _person(self, job: Job, age: int, surname: str) -> _Entry:
        rng, goods = self._rng, self._world.goods
        pastime = rng.choice([s for s in rng.sample(self._pastimes, 2) if s != job.skill])
        slots = {
            "skill": job.skill,
            "pastime": pastime,
            "workplace": job.place,
            "haunt": rng.choice(self._haunts or [""]),
            "good": rng.choice(goods).name if goods else "",
        }
        likes = rng.choice(list(self._words["company"]))
        kind = rng.choice(list(self._words["goals"]))
        experience = min(max(age - ADULT, 0), 30) + rng.randint(8, 28)
        return {
            "name": self._name(surname),
            "age": age,
            "job": job.title,
            "about": self._about(age, likes, slots),
            "goal": {
                "kind": kind,
                "text": self._phrase(self._words["goals"][kind], slots),
                "skill": pastime if kind == "skill" else "",
            },
            **{trait: rng.choice(_LEVELS) for trait in ("sociability", "stamina", "aptitude")},
            "likes": likes,
            "savings": 10 * round((job.wage + 20) * rng.lognormvariate(1, 0.6) / 10),
            "skills": {
                job.skill: min(100, max(experience, job.requires + rng.randint(0, 10))),
                pastime: rng.randint(8, 35),
            },
            "ties": {},
            "partner": "",
            "family": [],
            "possessions": [
                good.name
                for good in rng.sample(goods, min(len(goods), rng.choice((0, 0, 1, 2))))
                if good.name != slots["good"]  # which they may be longing for
            ],
        }

    def _name(self, surname: str) -> str:
        """Names grow longer only as the short ones run out."""
        surname = surname or self._rng.choice(self._words["surnames"])
        for attempt in itertools.count():
            given = self._rng.sample(self._words["given_names"], 1 + attempt // 8)
            name = " ".join([*given, surname])
            if name.casefold() not in self._names:
                break
        self._names.add(name.casefold())
        return name

    def _about(self, age: int, likes: str, slots: dict[str, str]) -> str:
        words = self._words
        lists = [words["pasts" if age >= ADULT else "childhoods"], words["at_work"]]
        lists += self._rng.sample([words["habits"], words["sore_points"]], 2)
        lists += [words["company"][likes]]
        while True:
            about = " ".join(self._phrase(phrases, slots) for phrases in lists)
            if likeness(about) not in self._descriptions:
                self._descriptions.add(likeness(about))
                return about

    def _phrase(self, phrases: list[str], slots: dict[str, str]) -> str:
        """One that needs nothing that this world lacks."""
        while True:
            phrase = self._rng.choice(phrases)
            if all(value or f"{{{slot}}}" not in phrase for slot, value in slots.items()):
                return phrase.format_map(slots)
