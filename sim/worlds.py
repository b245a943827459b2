"""World files: a setting, its jobs and its personas."""

import re
import unicodedata
from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, field_validator, model_validator

from configs import WORLDS
from runtime.files import locate, read_yaml
from runtime.schema import Strict, known_version, validate

WORLD_VERSION = 1
NOBODY = "nobody"  # the answer of a resident who invites no one

Level = Literal["low", "medium", "high"]
Words = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1),
    AfterValidator(lambda text: unicodedata.normalize("NFC", text)),  # one spelling of each accent
]


class Job(Strict):
    title: Words
    skill: Words
    wage: int = Field(ge=0, le=200)
    effort: Level = "medium"


class Goal(Strict):
    kind: Literal["savings", "career", "fitness", "skill"]
    text: Words
    skill: str = ""  # for the kind `skill`; the job's skill if empty


class Persona(Strict):
    name: Annotated[Words, StringConstraints(max_length=60)]
    age: int = Field(ge=18, le=120)
    job: Words
    about: Words
    goal: Goal
    sociability: Level = "medium"
    stamina: Level = "medium"
    aptitude: Level = "medium"
    likes: Literal["ask", "praise", "joke", "confide"] = "ask"
    savings: int = 200
    skills: dict[Words, Annotated[float, Field(ge=0, le=100)]] = Field(default_factory=dict)
    ties: dict[Words, Annotated[float, Field(ge=-100, le=100)]] = Field(default_factory=dict)

    @field_validator("name")
    @classmethod
    def _can_be_an_answer(cls, name: str) -> str:
        if name.lower() == NOBODY or re.search(r"[<>\x00-\x1f\x7f-\x9f\u2028\u2029]", name):
            raise ValueError(f"{name!r} can't be a name. Use one line, without < and >.")
        return name


class World(Strict):
    version: Annotated[int, known_version(WORLD_VERSION, "worlds")]
    setting: Words
    jobs: tuple[Job, ...]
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
