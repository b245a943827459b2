"""World files: a setting, its jobs and its personas."""

import re
import unicodedata
from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from configs import WORLDS
from runtime.files import locate, read_yaml
from runtime.schema import Strict, known_version, validate

WORLD_VERSION = 1
ADULT = 18
NOBODY = "nobody"  # the answer of a resident who invites no one

Level = Literal["low", "medium", "high"]
Words = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1),
    AfterValidator(lambda text: unicodedata.normalize("NFC", text)),  # one spelling of each accent
]


def _can_be_an_answer(name: str) -> str:
    if name.lower() == NOBODY or re.search(r"[<>\x00-\x1f\x7f-\x9f\u2028\u2029]", name):
        raise ValueError(f"{name!r} can't be a name. Use one line, without < and >.")
    return name


Name = Annotated[Words, StringConstraints(max_length=60), AfterValidator(_can_be_an_answer)]
Use = Literal["dinner", "walk", "practice", "study", "exercise", "hobby", "shop"]


class Place(Strict):
    name: Name  # as it reads after "at"
    about: str = ""
    suits: tuple[Use, ...] = ()  # none, for a place where people only work


class Job(Strict):
    title: Name
    skill: Name
    wage: int = Field(ge=0, le=200)
    effort: Level = "medium"
    place: str = ""
    capacity: int | None = Field(None, ge=1)  # one more than hold it at the start, if unset
    requires: float = Field(0, ge=0, le=100)  # of its skill, from an applicant
    min_age: int = Field(ADULT, ge=0)  # of an applicant


class Good(Strict):
    name: Name  # with its article
    price: int = Field(ge=1, le=400)
    use: Literal["comfort", "fitness", "skill"] = "comfort"
    skill: str = ""  # for the use `skill`


class Occasion(Strict):
    """A public event that comes round now and then."""

    title: Name
    place: str = ""
    skill: str = ""  # that attending teaches a little of


class Goal(Strict):
    kind: Literal["savings", "career", "fitness", "skill"]
    text: Words
    skill: str = ""  # for the kind `skill`; the job's skill if empty


class Persona(Strict):
    name: Name
    age: int = Field(ge=1, le=120)
    job: Words
    about: Words
    goal: Goal
    sociability: Level = "medium"
    stamina: Level = "medium"
    aptitude: Level = "medium"
    likes: Literal["ask", "praise", "joke", "confide"] = "ask"
    savings: int = 200
    skills: dict[Name, Annotated[float, Field(ge=0, le=100)]] = Field(default_factory=dict)
    ties: dict[Words, Annotated[float, Field(ge=-100, le=100)]] = Field(default_factory=dict)
    partner: str = ""
    family: tuple[Words, ...] = ()  # relatives, who never become partners
    possessions: tuple[Words, ...] = ()  # among the world's goods


class World(Strict):
    version: Annotated[int, known_version(WORLD_VERSION, "worlds")]
    setting: Words
    test_only: bool = False
    places: tuple[Place, ...] = ()
    jobs: tuple[Job, ...]
    goods: tuple[Good, ...] = ()
    occasions: tuple[Occasion, ...] = ()
    personas: tuple[Persona, ...]

    @model_validator(mode="after")
    def _references_hold(self) -> Self:
        names = Counter(persona.name for persona in self.personas)
        titles = Counter(job.title for job in self.jobs)
        for section, counts in (("personas", names), ("jobs", titles)):
            if twice := [name for name, count in counts.items() if count > 1]:
                raise ValueError(f"{section}: '{twice[0]}' is there twice. Rename one.")
        for number, persona in enumerate(self.personas):
            if persona.job not in titles:
                raise ValueError(f"personas.{number}.job: '{persona.job}' isn't listed under jobs.")
            for other in persona.ties:
                if other not in names or other == persona.name:
                    raise ValueError(f"personas.{number}.ties: '{other}' isn't another persona.")
        return self


def load_world(name: str, key: str = "world.name") -> World:
    """`key` is the setting that gave the name."""
    path = locate(name, WORLDS, key)
    return validate(World, read_yaml(path), lambda _: str(path))
