"""A town's tree of places, its map, and the ways across it.

A place is named by its path, as in `the inn:taproom:fire`.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from runtime.errors import BadInput
from sim.town.scenario import Building, Cell, Dweller, Rect, Scenario, cells
from sim.worlds.casts import Cast

_PLOT, _STREET = (8, 6), 2  # the size of a building, and a street's width, where none are drawn
_OFF_STREET = 3  # how much less readily open ground is crossed
_HOME = {"home": {"table": (), "stove": ("cold", "lit"), "armchair": (), "bed": ()}}
_HALL: dict[str, dict[str, tuple[str, ...]]] = {"main room": {"bench": ()}}


@dataclass(frozen=True)
class Thing:
    name: str
    path: str
    cell: Cell
    states: tuple[str, ...]

    @property
    def usual(self) -> str:
        return self.states[0] if self.states else ""


@dataclass(frozen=True)
class Room:
    name: str
    path: str
    rect: Rect
    objects: tuple[Thing, ...]

    @property
    def cell(self) -> Cell:
        x, y, width, height = self.rect
        return x + width // 2, y + height // 2


@dataclass(frozen=True)
class Site:
    """A building as it stands on the map."""

    name: str
    public: bool
    outdoors: bool
    rect: Rect
    door: Cell
    rooms: tuple[Room, ...]


def building_of(path: str) -> str:
    return path.partition(":")[0]


class Atlas:
    """What the scenario leaves out is filled in: homes, rooms, and the map."""

    def __init__(self, cast: Cast) -> None:
        self.scenario = scenario = cast.world.town or Scenario()
        self.dwellers = _housed(cast, scenario)
        buildings = {building.name: building for building in scenario.buildings}
        public = [site_name(place.name) for place in cast.world.places]
        for name in (*public, *(dweller.home for dweller in self.dwellers.values())):
            buildings.setdefault(name, Building.model_construct(name=name))
        rects = {name: b.rect for name, b in buildings.items() if b.rect}
        drawn = [*rects.values(), *scenario.streets, *scenario.water]
        plots, streets = _laid_out([b for b in buildings.values() if not b.rect], drawn)
        self.streets = (*scenario.streets, *streets)
        rects |= plots
        everything = (*rects.values(), *self.streets, *scenario.water)
        self.size = max(r[0] + r[2] for r in everything), max(r[1] + r[3] for r in everything)
        self._paved = {cell for street in self.streets for cell in cells(street)}
        self.sites = {n: self._site(b, rects[n], n in public) for n, b in buildings.items()}
        self.rooms = {room.path: room for site in self.sites.values() for room in site.rooms}
        self.things = {thing.path: thing for room in self.rooms.values() for thing in room.objects}
        self._indoors = {cell: room for room in self.rooms.values() for cell in cells(room.rect)}
        self._ways: dict[str, dict[Cell, Cell]] = {}
        self._ground = self._walkable()
        first, *others = self.sites.values()
        for site in others:
            if site.door not in self._ways_to(first):
                raise BadInput(
                    f"town.buildings: no way leads from {site.name} to {first.name}. Move a door, "
                    "or lay a street across the water."
                )

    def room_at(self, cell: Cell) -> Room | None:
        """None in the open."""
        return self._indoors.get(cell)

    def bed(self, name: str) -> Cell:
        """Where a resident sleeps: in the last room of their home."""
        room = self.sites[self.dwellers[name].home].rooms[-1]
        return room.objects[-1].cell if room.objects else room.cell

    def route(self, start: Cell, end: Cell) -> tuple[Cell, ...]:
        """The cells walked through, without `start`. `end` lies in a building."""
        goal, here = self.sites[building_of(self._indoors[end].path)], self.room_at(start)
        if here and building_of(here.path) == goal.name:
            return tuple(_straight(start, end))
        way = [start]
        if here:
            way += _straight(start, self.sites[building_of(here.path)].door)
        onward = self._ways_to(goal)
        while way[-1] != goal.door:
            way.append(onward[way[-1]])
        return (*way[1:], *_straight(goal.door, end))

    def drawing(self) -> dict[str, Any]:
        """The map as plain data."""
        return {
            "width": self.size[0],
            "height": self.size[1],
            "streets": self.streets,
            "water": self.scenario.water,
            "buildings": [asdict(site) for site in self.sites.values()],
            "homes": {name: dweller.home for name, dweller in self.dwellers.items()},
        }

    def _site(self, building: Building, rect: Rect, public: bool) -> Site:
        x, y, width, height = rect
        plan = building.rooms or (_HALL if public else _HOME)
        rooms = []
        for number, (name, objects) in enumerate(plan.items()):
            left, right = (x + width * n // len(plan) for n in (number, number + 1))
            path, area = f"{building.name}:{name}", (left, y, right - left, height)
            spots = _spread(area, len(objects))
            things = (Thing(o, f"{path}:{o}", next(spots), s) for o, s in objects.items())
            rooms.append(Room(name, path, area, tuple(things)))
        middle, centre = y + height // 2, x + width // 2
        sides = (centre, y + height - 1), (centre, y), (x, middle), (x + width - 1, middle)
        door = building.door or min(
            sides, key=lambda side: min((math.dist(side, c) for c in self._paved), default=0)
        )
        return Site(building.name, public, building.outdoors, rect, door, tuple(rooms))

    def _walkable(self) -> Any:
        import networkx as nx  # slow to import, and only a town needs it here

        water = {cell for rect in self.scenario.water for cell in cells(rect)} - self._paved
        doors = {site.door for site in self.sites.values()}
        barred = water | self._indoors.keys() - doors
        # A row beyond the last building, so that a town with no streets has a way to each door.
        ground: nx.Graph[Cell] = nx.grid_2d_graph(self.size[0], self.size[1] + (not self._paved))
        ground.remove_nodes_from(barred)
        for one, other, edge in ground.edges(data=True):
            paved = one in self._paved and other in self._paved
            edge["weight"] = 1 if paved else _OFF_STREET * (10 if {one, other} & doors else 1)
        return ground

    def _ways_to(self, site: Site) -> dict[Cell, Cell]:
        """From each cell, the next one on the shortest way to the site's door."""
        import networkx as nx

        if site.name not in self._ways:
            nearer, _ = nx.dijkstra_predecessor_and_distance(self._ground, site.door)
            self._ways[site.name] = {cell: ways[0] for cell, ways in nearer.items() if ways}
        return self._ways[site.name]


def site_name(name: str) -> str:
    """A world that wasn't written for a town may have colons in its names."""
    return name.replace(":", ",")


def _housed(cast: Cast, scenario: Scenario) -> dict[str, Dweller]:
    """Whoever has no home moves in with their partner, or gets one."""
    given = {dweller.name: dweller for dweller in scenario.residents}
    homes = {name: dweller.home for name, dweller in given.items()}
    dwellers = {}
    for name, persona in cast.personas.items():
        homes[name] = homes.get(name) or homes.get(persona.partner) or site_name(f"{name}'s home")
        dweller = given.get(name) or Dweller(name=name)
        dwellers[name] = dweller.model_copy(update={"home": homes[name]})
    return dwellers


def _laid_out(
    buildings: Sequence[Building], drawn: Sequence[Rect]
) -> tuple[dict[str, Rect], list[Rect]]:
    """Plots in rows below what is drawn, with a street under each row and one at either end."""
    if not buildings:
        return {}, []
    width, height = max(_PLOT[0], *(2 * len(b.rooms) for b in buildings)), _PLOT[1]
    top = max((rect[1] + rect[3] + 1 for rect in drawn), default=0)
    columns = math.ceil(math.sqrt(1.3 * len(buildings)))
    rows, pitch = math.ceil(len(buildings) / columns), height + 2 + _STREET
    plots = {
        b.name: (
            _STREET + 1 + n % columns * (width + 1),
            top + 2 + n // columns * pitch,
            width,
            height,
        )
        for n, b in enumerate(buildings)
    }
    across = 2 * _STREET + 1 + columns * (width + 1)
    streets = [(0, top + (row + 1) * pitch - _STREET, across, _STREET) for row in range(rows)]
    return plots, streets + [(x, top, _STREET, rows * pitch) for x in (0, across - _STREET)]


def _spread(rect: Rect, count: int) -> Iterator[Cell]:
    x, y, width, height = rect
    columns = max(1, min(count, width // 3))
    rows = math.ceil(count / columns)
    for number in range(count):
        row, column = divmod(number, columns)
        yield x + int((column + 0.5) * width / columns), y + int((row + 0.5) * height / rows)


def _straight(start: Cell, end: Cell) -> Iterator[Cell]:
    x, y = start
    while (x, y) != end:
        if abs(end[0] - x) > abs(end[1] - y):
            x += 1 if end[0] > x else -1
        else:
            y += 1 if end[1] > y else -1
        yield x, y
