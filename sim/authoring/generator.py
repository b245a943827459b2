"""Generates any number of residents for any world, from a seed and word lists, in linear time."""

import functools
import itertools
import math
import random
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from runtime.seeds import derive
from runtime.store.files import read_yaml
from sim.worlds.names import LONGEST_NAME
from sim.worlds.world import ADULT, Job, Level, Persona, World, likeness

_CIRCLE = (4, 9)  # the smallest and largest group of people who mostly know each other
_ACQUAINTED = 0.55  # the chance that two people in a circle know each other
_COLLEAGUES = 0.35  # the chance of sharing the job of the circle's first member
_BRIDGING = 0.5  # the chance of also knowing somebody from anywhere
# The chances of a bond with the person made just before, for those who could have one.
_PARTNERED = 0.3
_RELATED = 0.15
_LEVELS = get_args(Level)

_Entry = dict[str, Any]  # a persona whose ties are still being made


@functools.cache
def _words() -> dict[str, Any]:
    words = read_yaml(Path(__file__).with_name("words.yaml"))
    return words | {key: words[key].split() for key in ("given_names", "surnames")}


def without_stock_sentences(about: str) -> str:
    """Returns a description without the sentences that the generator could have written."""
    return _stock_sentence().sub("", about)


@functools.cache
def _stock_sentence() -> re.Pattern[str]:
    words = _words()
    lists = [words[key] for key in ("pasts", "childhoods", "at_work", "habits", "sore_points")]
    sentences = itertools.chain(*lists, *words["company"].values())
    around_slots = (re.split(r"\{\w+\}", sentence) for sentence in sentences)
    slot = f".{{1,{LONGEST_NAME}}}?"
    return re.compile("|".join(slot.join(map(re.escape, parts)) for parts in around_slots))


def enlarged(world: World, residents: int, seed: int) -> World:
    """Returns the world with its own personas first, and generated ones up to `residents`."""
    return _populated(world, world.personas, residents, seed)


def repopulated(world: World, residents: int, seed: int) -> World:
    """Returns the world with only generated personas, none named or described like its own."""
    town = None
    if world.town:
        town = world.town.model_copy(update={"residents": (), "facts": ()})
    return _populated(world.model_copy(update={"town": town}), (), residents, seed)


def _populated(world: World, kept: Sequence[Persona], residents: int, seed: int) -> World:
    """Returns the world with the `kept` personas, and circles of new ones up to `residents`."""
    rng = random.Random(derive("residents", world.setting, seed))
    maker = _PersonaMaker(world, rng)
    people = [persona.model_dump() for persona in kept]
    while len(people) < residents:
        size = min(rng.randint(*_CIRCLE), residents - len(people))
        circle = maker.circle(size)
        for one, other in itertools.combinations(circle, 2):
            if rng.random() < _ACQUAINTED:
                _acquaint(one, other, rng)
        people += circle
    if residents > 1:
        _bridge_circles(people, len(kept), residents, rng)
    jobs = _with_room(world, Counter(person["job"] for person in people))
    return World.model_validate(dict(world) | {"jobs": jobs, "personas": people})


def _bridge_circles(people: list[_Entry], first: int, residents: int, rng: random.Random) -> None:
    """Gives some people from `first` on a tie with anybody, and always those who have none."""
    known_to_others = set()
    for person in people:
        known_to_others.update(person["ties"])
    for number in range(first, residents):
        person = people[number]
        is_isolated = not person["ties"] and person["name"] not in known_to_others
        if rng.random() < _BRIDGING or is_isolated:
            other = (number + rng.randrange(1, residents)) % residents
            _acquaint(person, people[other], rng)


def _acquaint(one: _Entry, other: _Entry, rng: random.Random) -> None:
    """Gives two strangers a tie: mostly mutual, sometimes one-sided, and now and then opposed."""
    if other["name"] in one["ties"] or one["name"] in other["ties"]:
        return
    one, other = rng.sample([one, other], 2)
    feeling = rng.randint(15, 60) if rng.random() < 0.85 else -rng.randint(15, 45)
    one["ties"][other["name"]] = feeling
    luck = rng.random()
    if luck < 0.8:
        other["ties"][one["name"]] = round(feeling * rng.uniform(0.6, 1.3))
    elif luck < 0.87:
        other["ties"][one["name"]] = round(-feeling * rng.uniform(0.3, 0.7))


def _with_room(world: World, holders: Counter[str]) -> list[Job]:
    """Returns the jobs with room for their holders. Vacancies grow with the population."""
    before = Counter(persona.job for persona in world.personas)
    growth = holders.total() / (before.total() or holders.total())
    jobs = []
    for job in world.jobs:
        vacancies = job.capacity - before[job.title] if job.capacity else 1
        capacity = max(1, holders[job.title] + math.ceil(vacancies * growth))
        jobs.append(job.model_copy(update={"capacity": capacity}))
    return jobs


def _pastimes(world: World) -> list[str]:
    """Returns the personas' skills that no job uses, and then the word list's pastimes."""
    trades = {job.skill for job in world.jobs}
    skills = []
    for persona in world.personas:
        skills += [skill for skill in persona.skills if skill not in trades]
    return list(dict.fromkeys(skills + _words()["pastimes"]))


class _PersonaMaker:
    """Makes people who resemble the world's own in job and age."""

    def __init__(self, world: World, rng: random.Random) -> None:
        self._world = world
        self._rng = rng
        self._words = _words()
        self._names = {persona.name.casefold() for persona in world.personas}
        self._descriptions = {persona.likeness for persona in world.personas}
        self._ages: dict[str, list[int]] = {job.title: [] for job in world.jobs}
        for persona in world.personas:
            self._ages[persona.job].append(persona.age)
        # A job is drawn about as often as it is held, and one that nobody holds now and then.
        job_weights = [len(ages) + 0.3 for ages in self._ages.values()]
        self._cumulative_weights = list(itertools.accumulate(job_weights))
        # A new world fills each job once first: by luck, a few residents might all share one.
        self._unheld = iter(() if world.personas else world.jobs)
        self._pastimes = _pastimes(world)
        self._haunts = [place.name for place in world.places if place.suits]

    def circle(self, size: int) -> list[_Entry]:
        """Returns a group of new people, some of them colleagues, relatives or partners."""
        shared_job = self._job()
        circle: list[_Entry] = []
        for _ in range(size):
            is_colleague = not circle or self._rng.random() < _COLLEAGUES
            job = shared_job if is_colleague else self._job()
            job = next(self._unheld, job)
            previous = circle[-1] if circle else None
            circle.append(self._member(job, previous))
        return circle

    def _member(self, job: Job, previous: _Entry | None) -> _Entry:
        """Returns a new person, who may be related or partnered to the one made before."""
        age = self._age(job)
        would_be_related = self._rng.random() < _RELATED
        if previous is None or previous["partner"] or previous["family"]:
            return self._person(job, age, surname="")
        if would_be_related:
            person = self._person(job, age, surname=previous["name"].split()[-1])
            person["family"] = [previous["name"]]
            previous["family"] = [person["name"]]
            self._bind(person, previous, 10, 70)
            return person
        person = self._person(job, age, surname="")
        if self._would_pair(age, previous["age"]):
            person["partner"] = previous["name"]
            previous["partner"] = person["name"]
            self._bind(person, previous, 50, 85)
        return person

    def _would_pair(self, *ages: int) -> bool:
        close = max(ages) - min(ages) <= min(ages) // 3
        return min(ages) >= ADULT and close and self._rng.random() < _PARTNERED

    def _bind(self, one: _Entry, other: _Entry, least: int, most: int) -> None:
        """Gives each of the two a feeling for the other, from `least` to `most`."""
        one["ties"][other["name"]] = self._rng.randint(least, most)
        other["ties"][one["name"]] = self._rng.randint(least, most)

    def _job(self) -> Job:
        return self._rng.choices(self._world.jobs, cum_weights=self._cumulative_weights)[0]

    def _age(self, job: Job) -> int:
        """Returns an age near that of one of the job's holders. A child's is kept as it is."""
        age = self._rng.choice(self._ages[job.title] or [self._rng.randint(24, 60)])
        if age >= ADULT:
            age = max(ADULT, age + self._rng.randint(-8, 8))
        return min(120, max(age, job.min_age))

    def _person(self, job: Job, age: int, surname: str) -> _Entry:
        """Returns a new person with no ties. The surname is drawn unless it is given."""
        rng = self._rng
        goods = self._world.goods
        two_pastimes = rng.sample(self._pastimes, 2)  # at most one is the job's skill
        pastime = rng.choice([skill for skill in two_pastimes if skill != job.skill])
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
            "sociability": rng.choice(_LEVELS),
            "stamina": rng.choice(_LEVELS),
            "aptitude": rng.choice(_LEVELS),
            "likes": likes,
            "savings": 10 * round((job.wage + 20) * rng.lognormvariate(1, 0.6) / 10),
            "skills": {
                job.skill: min(100, max(experience, job.requires + rng.randint(0, 10))),
                pastime: rng.randint(8, 35),
            },
            "ties": {},
            "partner": "",
            "family": [],
            "possessions": self._possessions(longed_for=slots["good"]),
        }

    def _possessions(self, longed_for: str) -> list[str]:
        """Returns up to two goods, but not the one that their description may have them want."""
        goods = self._world.goods
        count = min(len(goods), self._rng.choice((0, 0, 1, 2)))
        return [good.name for good in self._rng.sample(goods, count) if good.name != longed_for]

    def _name(self, surname: str) -> str:
        """Returns an unused name. Names grow longer only as the short ones run out."""
        surname = surname or self._rng.choice(self._words["surnames"])
        for attempt in itertools.count():
            given = self._rng.sample(self._words["given_names"], 1 + attempt // 8)
            name = " ".join([*given, surname])
            if name.casefold() not in self._names:
                break
        self._names.add(name.casefold())
        return name

    def _about(self, age: int, likes: str, slots: dict[str, str]) -> str:
        """Returns an unused description, made of one phrase from each of five lists."""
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
        """Returns one of the phrases, filled in. None is taken that needs an empty slot."""
        empty_slots = ["{" + slot + "}" for slot, value in slots.items() if not value]
        while True:
            phrase = self._rng.choice(phrases)
            if not any(slot in phrase for slot in empty_slots):
                return phrase.format_map(slots)
