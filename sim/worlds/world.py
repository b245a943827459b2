"""The schema of a world file (a setting, its jobs and its personas), and how one is loaded."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from configs.paths import WORLDS
from runtime.config.schema import Fault, Strict, faults_in, known_version
from runtime.errors import BadInput
from runtime.store.files import locate, read_yaml
from sim.scenes.schema import SceneKind
from sim.scenes.trial import first_fault
from sim.town.scenario import Scenario
from sim.worlds.names import LONGEST_NAME, Name, NameOrNone, Words, WordsOrNone

WORLD_VERSION = 1
WORLD_FILE = "world.yaml"  # in a world that is a folder
ADULT = 18
OLDEST = 120
TOP_WAGE = 200
TOP_PRICE = 400
TOP_SAVINGS = 10**15  # floats hold any amount up to this exactly

Level = Literal["low", "medium", "high"]
Use = Literal["dinner", "walk", "practice", "study", "exercise", "hobby", "shop"]


class Place(Strict):
    """Somewhere that residents work, meet or spend a day."""

    name: Name  # as it reads after "at"
    about: str = ""
    suits: tuple[Use, ...] = ()  # none, for a place where people only work


class Job(Strict):
    """A job that personas hold, and that others can apply for."""

    title: Name
    skill: Name
    wage: int = Field(ge=0, le=TOP_WAGE)
    effort: Level = "medium"
    place: WordsOrNone = ""
    capacity: int | None = Field(None, ge=1)  # if unset, its first holders and one more
    requires: float = Field(0, ge=0, le=100)  # the level of its skill that an applicant needs
    min_age: int = Field(ADULT, ge=0)  # of an applicant


class Good(Strict):
    """Something that residents can buy and own."""

    name: Name  # with its article
    price: int = Field(ge=1, le=TOP_PRICE)
    use: Literal["comfort", "fitness", "skill"] = "comfort"
    skill: NameOrNone = ""  # for the use `skill`


class Occasion(Strict):
    """A public event that comes round now and then."""

    title: Name
    place: WordsOrNone = ""
    skill: NameOrNone = ""  # that attending teaches a little of


class Goal(Strict):
    """What a persona wants: the quantity that is measured, and the words that they are told."""

    kind: Literal["savings", "career", "fitness", "skill"]
    text: Words
    skill: NameOrNone = ""  # for the kind `skill`; the job's skill if empty


def likeness(about: str) -> str:
    """Returns a description without differences of case and spacing, to identify its persona.

    So a renamed copy is the same persona, and a namesake isn't.
    """
    return " ".join(about.casefold().split())


class Persona(Strict):
    """A resident as the world file describes them, before any week is simulated."""

    name: Name
    age: int = Field(ge=1, le=OLDEST)
    job: Words
    about: Words
    goal: Goal
    sociability: Level = "medium"
    stamina: Level = "medium"
    aptitude: Level = "medium"
    likes: Literal["ask", "praise", "joke", "confide"] = "ask"
    savings: int = Field(200, ge=-TOP_SAVINGS, le=TOP_SAVINGS)
    skills: dict[Name, Annotated[float, Field(ge=0, le=100)]] = Field(default_factory=dict)
    ties: dict[Words, Annotated[float, Field(ge=-100, le=100)]] = Field(default_factory=dict)
    partner: WordsOrNone = ""
    family: tuple[Words, ...] = ()  # relatives, who never become partners
    # Others who may be kin. Left out while empty, so that the digests of stored cases hold.
    never_partners: tuple[Words, ...] = Field((), exclude_if=lambda names: not names)
    possessions: tuple[Words, ...] = ()  # among the world's goods

    @property
    def likeness(self) -> str:
        return likeness(self.about)

    def may_be_kin_of(self, other: "Persona") -> bool:
        ours, theirs = self.family + self.never_partners, other.family + other.never_partners
        return other.name in ours or self.name in theirs


class World(Strict):
    """The contents of a world file. docs/worlds.md describes each field."""

    version: Annotated[int, known_version(WORLD_VERSION, "worlds")]
    setting: Words
    test_only: bool = False
    places: tuple[Place, ...] = ()
    jobs: tuple[Job, ...]
    goods: tuple[Good, ...] = ()
    occasions: tuple[Occasion, ...] = ()
    personas: tuple[Persona, ...]
    # Beside the shipped kinds. Left out while empty, so that the digests of stored cases hold.
    scenes: tuple[SceneKind, ...] = Field((), exclude_if=lambda kinds: not kinds)
    town: Scenario | None = None  # only the town clock reads it

    @model_validator(mode="after")
    def _references_hold(self) -> Self:
        fault = next(broken_references(self), None)
        if fault:
            raise ValueError(f"{field_of(self.model_dump(), fault)}: {fault.problem}")
        return self


# The field that names an entry, in each section.
NAMED_BY = {
    "places": "name",
    "jobs": "title",
    "goods": "name",
    "occasions": "title",
    "personas": "name",
    "scenes": "name",
}


def broken_references(world: World) -> Iterator[Fault]:
    """Yields the faults that no field shows by itself, such as a repeated or unknown name."""
    known: dict[str, set[str]] = {section: set() for section in NAMED_BY}
    for section, key in NAMED_BY.items():
        for number, entry in enumerate(getattr(world, section)):
            name = getattr(entry, key)
            if name in known[section]:
                yield Fault((section, number, key), f"'{name}' is there twice. Rename one.")
            known[section].add(name)

    def check_listed(name: str, section: str, location: tuple[str | int, ...]) -> Iterator[Fault]:
        if name and name not in known[section]:
            yield Fault(location, f"'{name}' isn't listed under {section}.")

    if not world.jobs:
        yield Fault(("jobs",), "is empty. List at least one job.")
    holders = Counter(persona.job for persona in world.personas)
    for number, job in enumerate(world.jobs):
        yield from check_listed(job.place, "places", ("jobs", number, "place"))
        if job.capacity and job.capacity < holders[job.title]:
            problem = f"is {job.capacity}, but {holders[job.title]} hold the job. Raise it."
            yield Fault(("jobs", number, "capacity"), problem)
    for number, good in enumerate(world.goods):
        if good.use == "skill" and not good.skill:
            yield Fault(("goods", number, "skill"), "is missing, and the use 'skill' needs it.")
    for number, occasion in enumerate(world.occasions):
        yield from check_listed(occasion.place, "places", ("occasions", number, "place"))
    personas = {persona.name: persona for persona in world.personas}
    for number, persona in enumerate(world.personas):
        yield from check_listed(persona.job, "jobs", ("personas", number, "job"))
        for possession in persona.possessions:
            yield from check_listed(possession, "goods", ("personas", number, "possessions"))
        for key, problem in _broken_bonds(persona, personas):
            yield Fault(("personas", number, key), problem)
    for number, kind in enumerate(world.scenes):
        if fault := first_fault(kind):
            yield Fault(("scenes", number, *fault.location), fault.problem)
    if world.town:
        for fault in world.town.faults(known["places"], personas):
            yield Fault(("town", *fault.location), fault.problem)


def _broken_bonds(persona: Persona, personas: dict[str, Persona]) -> Iterator[tuple[str, str]]:
    """Yields the field and the problem of each fault in a persona's ties, family and partner."""
    bonds = {
        "ties": persona.ties,
        "family": persona.family,
        "never_partners": persona.never_partners,
        "partner": [persona.partner],
    }
    for key, others in bonds.items():
        for other in others:
            if other and (other not in personas or other == persona.name):
                yield key, f"'{other}' isn't another persona."
    partner = personas.get(persona.partner)
    if partner and partner.name != persona.name:
        if partner.partner != persona.name:
            yield "partner", f"partners name each other, and {partner.name} doesn't."
        if min(persona.age, partner.age) < ADULT:
            yield "partner", f"partners must both be {ADULT} or older. Remove it."
        if persona.may_be_kin_of(partner):
            yield "partner", f"{partner.name} is also family, or never a partner. Remove one."


def field_of(data: dict[str, Any], fault: Fault) -> str:
    """Returns a fault's dotted key with its entry's name, as in `personas.3.age (Kofi)`."""
    match fault.location:
        case (str(section), int(number), *_) if isinstance(data.get(section), list | tuple):
            entry = data[section][number]
            name = entry.get(NAMED_BY[section]) if isinstance(entry, dict) else None
            if isinstance(name, str) and name.strip():
                one_line = " ".join(name.split())
                return f"{fault.key} ({one_line[:LONGEST_NAME]})"
    return fault.key


def world_file(name: str, key: str) -> Path:
    """Returns the world file for a shipped name, a file or a folder.

    `key` is the setting that gave the name, for errors.
    """
    folder = Path(name).expanduser()
    if folder.is_dir() and name not in (file.stem for file in WORLDS.glob("*.yaml")):
        if not (folder / WORLD_FILE).is_file():
            raise BadInput(
                f"{key}: the folder {name} has no {WORLD_FILE}. To convert an Agentopia world, "
                "use `lifereward world import`."
            )
        return folder / WORLD_FILE
    return locate(name, WORLDS, key)


def load_world(name: str, key: str = "world.name") -> World:
    """Returns the world that `world_file` finds, or raises BadInput with its first fault."""
    path = world_file(name, key)
    data = read_yaml(path)
    try:
        return World.model_validate(data)
    except ValidationError as failure:
        fault = faults_in(World, failure)[0]
        parts = [str(path), field_of(data, fault), fault.problem]
        message = ": ".join(part for part in parts if part)
        raise BadInput(f"{message} `lifereward world check` names every fault.") from None
