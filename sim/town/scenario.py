"""The `town` section of a world file: buildings, homes, routines, and the facts to follow."""

import datetime
import itertools
from collections.abc import Collection, Iterable, Iterator
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from runtime.config.schema import Fault, Strict
from sim.town.times import Time, minutes
from sim.worlds.names import Name, NameOrNone, Words, WordsOrNone

_WIDEST = 1000  # cells
Cell = tuple[int, int]  # x to the right, y downwards
Rect = tuple[int, int, int, int]  # x, y, width, height


def _on_the_grid(rect: Rect) -> Rect:
    x, y, width, height = rect
    if min(x, y) < 0 or min(width, height) < 1 or max(x + width, y + height) > _WIDEST:
        raise ValueError(f"must be [x, y, width, height], within 0 to {_WIDEST} and not empty.")
    return rect


def _one_level(name: str) -> str:
    if ":" in name:
        raise ValueError(f"{name!r} has a colon, which parts the levels of a place. Remove it.")
    return name


def _iso_date(date: object) -> datetime.date:
    try:
        return datetime.date.fromisoformat(str(date))
    except ValueError:
        raise ValueError(f"{date!r} isn't a date. Write it as in 2026-02-13.") from None


Date = Annotated[datetime.date, BeforeValidator(_iso_date), Field(lt=datetime.date(9000, 1, 1))]
Area = Annotated[Rect, AfterValidator(_on_the_grid)]
Part = Annotated[Name, AfterValidator(_one_level)]


def cells(rect: Rect) -> list[Cell]:
    """Returns the cells of a rectangle, row by row."""
    x, y, width, height = rect
    rows, columns = range(y, y + height), range(x, x + width)
    return [(column, row) for row, column in itertools.product(rows, columns)]


def cells_of_all(rects: Iterable[Rect]) -> set[Cell]:
    """Returns the cells that any of the rectangles covers."""
    covered = set()
    for rect in rects:
        covered.update(cells(rect))
    return covered


class Building(Strict):
    """A building: open to all if it is among the world's places, and otherwise a home."""

    name: Part
    rect: Area | None = None
    door: Cell | None = None  # on its edge; the middle of the side nearest a street, if unset
    outdoors: bool = False  # for drawing
    # By room and object, the states that the object is put in. It starts in the first.
    rooms: dict[Part, dict[Part, tuple[Name, ...]]] = Field(default_factory=dict)


class Dweller(Strict):
    """What the town adds to a persona: a home, waking hours, a routine and first memories."""

    name: Name
    home: NameOrNone = ""
    wakes: Time = "07:00"
    sleeps: Time = "22:00"
    routine: WordsOrNone = ""  # in the second person
    memories: tuple[Words, ...] = ()


class Gathering(Strict):
    """Where and when the event that a fact announces takes place.

    Only the report reads it. Residents know no more of it than the fact's text says.
    """

    place: Name
    day: int = Field(ge=1)
    start: Time
    end: Time


class Tidings(Strict):
    """A fact whose spread is followed."""

    name: Name  # as it reads after "tell them about"
    text: Words  # in the third person, since it is passed on unchanged
    holders: tuple[Name, ...]
    keywords: tuple[Words, ...] = ()  # words that mention it have one of these
    importance: int = Field(8, ge=1, le=10)  # to whoever learns it
    gathering: Gathering | None = None


class Scenario(Strict):
    """The `town` section of a world file. docs/town.md describes each field."""

    date: Date = datetime.date(2026, 3, 2)  # of the first day
    pace: float = Field(4, gt=0, le=10**6)  # cells walked in a minute
    streets: tuple[Area, ...] = ()
    water: tuple[Area, ...] = ()  # a street across it is a bridge
    buildings: tuple[Building, ...] = ()
    residents: tuple[Dweller, ...] = ()
    facts: tuple[Tidings, ...] = ()

    def faults(self, places: Collection[str], personas: Collection[str]) -> Iterator[Fault]:
        """Yields the faults that no field shows by itself, such as a repeated or unknown name."""
        for section in ("buildings", "residents", "facts"):
            names = [entry.name for entry in getattr(self, section)]
            for number, name in enumerate(names):
                if name in names[:number]:
                    yield Fault((section, number, "name"), f"'{name}' is there twice. Rename one.")
        buildings = {*places, *(building.name for building in self.buildings)}
        for number, dweller in enumerate(self.residents):
            at = ("residents", number)
            if dweller.name not in personas:
                yield Fault((*at, "name"), f"'{dweller.name}' isn't listed under personas.")
            if dweller.home and dweller.home not in buildings:
                yield Fault((*at, "home"), f"'{dweller.home}' isn't listed under town.buildings.")
            if minutes(dweller.sleeps) <= minutes(dweller.wakes):
                yield Fault((*at, "sleeps"), f"must be after wakes ({dweller.wakes}), up to 24:00.")
        for number, fact in enumerate(self.facts):
            yield from _faults_of_fact(fact, ("facts", number), buildings, personas)
        yield from self._faults_of_map()

    def _faults_of_map(self) -> Iterator[Fault]:
        drawn = any(building.rect for building in self.buildings)
        taken = dict.fromkeys(cells_of_all(self.water), "water")
        taken |= dict.fromkeys(cells_of_all(self.streets), "a street")
        if taken and not drawn:
            yield Fault(("buildings",), "need a rect each, since streets or water are drawn.")
        for number, building in enumerate(self.buildings):
            at = ("buildings", number)
            rect = building.rect
            if rect is None:
                if drawn or building.door:
                    yield Fault((*at, "rect"), "is missing. Give every building one, or none.")
                continue
            clash = next((taken[cell] for cell in cells(rect) if cell in taken), None)
            if clash:
                yield Fault((*at, "rect"), f"overlaps {clash}. Move one of them.")
            taken |= dict.fromkeys(cells(rect), building.name)
            _, _, width, _ = rect
            if width < len(building.rooms):
                yield Fault((*at, "rect"), "is narrower than its number of rooms. Widen it.")
            if building.door and not _is_on_edge(building.door, rect):
                yield Fault((*at, "door"), "must be a cell on the edge of the building's rect.")


def _is_on_edge(cell: Cell, rect: Rect) -> bool:
    x, y, width, height = rect
    inside = (x + 1, y + 1, width - 2, height - 2)
    return cell in cells(rect) and cell not in cells(inside)


def _faults_of_fact(
    fact: Tidings, at: tuple[str, int], buildings: Collection[str], personas: Collection[str]
) -> Iterator[Fault]:
    if not fact.holders:
        yield Fault((*at, "holders"), "is empty. Name who knows it at first.")
    for holder in fact.holders:
        if holder not in personas:
            yield Fault((*at, "holders"), f"'{holder}' isn't listed under personas.")
    if gathering := fact.gathering:
        if gathering.place not in buildings:
            problem = f"'{gathering.place}' is listed under neither places nor town.buildings."
            yield Fault((*at, "gathering", "place"), problem)
        if minutes(gathering.end) <= minutes(gathering.start):
            yield Fault((*at, "gathering", "end"), f"must be after start ({gathering.start}).")
