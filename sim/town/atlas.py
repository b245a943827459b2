"""A town's tree of places, its map, and the ways across it.

A place is named by its path, as in `the inn:taproom:fire`.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from runtime.errors import BadInput
from sim.town.scenario import (
    Building,
    Cell,
    Dweller,
    Gathering,
    Rect,
    Scenario,
    cells,
    cells_of_all,
)
from sim.town.times import minutes
from sim.worlds.casts import Cast

# The sizes, in cells, of the buildings and streets that the scenario doesn't draw.
_PLOT_WIDTH = 8
_PLOT_HEIGHT = 6
_STREET = 2
_OFF_STREET = 3  # the cost of a step on open ground, where one along a street costs 1
# The rooms of a home and of a public building that have none of their own.
_HOME = {"home": {"table": (), "stove": ("cold", "lit"), "armchair": (), "bed": ()}}
_HALL: dict[str, dict[str, tuple[str, ...]]] = {"main room": {"bench": ()}}


@dataclass(frozen=True)
class Thing:
    """An object in a room, and the states that the scenario lists for it."""

    name: str
    path: str
    cell: Cell
    states: tuple[str, ...]

    @property
    def usual(self) -> str:
        """Returns the state that the object starts in, or "" if it has none."""
        return self.states[0] if self.states else ""


@dataclass(frozen=True)
class Room:
    """A room as it lies on the map, with its objects."""

    name: str
    path: str
    rect: Rect
    objects: tuple[Thing, ...]

    @property
    def cell(self) -> Cell:
        """Returns the cell in the middle of the room."""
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
    """A town's places and routes. It fills in the homes, rooms and map that the scenario omits."""

    def __init__(self, cast: Cast) -> None:
        self.scenario = cast.world.town or Scenario()
        self.dwellers = _with_homes(cast, self.scenario)

        public = [site_name(place.name) for place in cast.world.places]
        homes = [dweller.home for dweller in self.dwellers.values()]
        buildings = {building.name: building for building in self.scenario.buildings}
        for name in public + homes:
            buildings.setdefault(name, Building.model_construct(name=name))

        rects, self.streets = _complete_map(self.scenario, list(buildings.values()))
        self.size = _extent([*rects.values(), *self.streets, *self.scenario.water])
        self._paved = cells_of_all(self.streets)

        self.sites: dict[str, Site] = {}
        self.rooms: dict[str, Room] = {}
        self.things: dict[str, Thing] = {}
        self._indoors: dict[Cell, Room] = {}
        for name, building in buildings.items():
            self._add_site(building, rects[name], public=name in public)

        self._ways: dict[str, dict[Cell, Cell]] = {}  # the cache of `_ways_to`
        self._ground = self._walkable()
        self._refuse_unreachable()

    def _add_site(self, building: Building, rect: Rect, public: bool) -> None:
        rooms = _rooms(building, rect, public)
        door = building.door or self._door_nearest_a_street(rect)
        self.sites[building.name] = Site(
            building.name, public, building.outdoors, rect, door, rooms
        )
        for room in rooms:
            self.rooms[room.path] = room
            self._indoors |= dict.fromkeys(cells(room.rect), room)
            for thing in room.objects:
                self.things[thing.path] = thing

    def _door_nearest_a_street(self, rect: Rect) -> Cell:
        """Returns the middle of the side that is nearest a street, or else of the bottom side."""

        def distance_to_street(cell: Cell) -> float:
            return min((math.dist(cell, paved) for paved in self._paved), default=0)

        x, y, width, height = rect
        middle_x, middle_y = x + width // 2, y + height // 2
        bottom, top = (middle_x, y + height - 1), (middle_x, y)
        left, right = (x, middle_y), (x + width - 1, middle_y)
        return min((bottom, top, left, right), key=distance_to_street)

    def _refuse_unreachable(self) -> None:
        first, *others = self.sites.values()
        for site in others:
            if site.door not in self._ways_to(first):
                raise BadInput(
                    f"town.buildings: no way leads from {site.name} to {first.name}. Move a door, "
                    "or lay a street across the water."
                )

    def room_at(self, cell: Cell) -> Room | None:
        """Returns the room that a cell lies in, or None in the open."""
        return self._indoors.get(cell)

    def attends(self, name: str, gathering: Gathering, place: str, stay: tuple[int, int]) -> bool:
        """Returns whether a stay in a room, between two minutes of a gathering's day, is at it.

        It is if the resident was in its building, and awake, while it lasted.
        """
        dweller = self.dwellers[name]
        arrived, left = stay
        start = max(arrived, minutes(gathering.start), minutes(dweller.wakes))
        end = min(left, minutes(gathering.end), minutes(dweller.sleeps))
        return building_of(place) == site_name(gathering.place) and start < end

    def bed(self, name: str) -> Cell:
        """Returns where a resident sleeps: at the last object in the last room of their home."""
        room = self.sites[self.dwellers[name].home].rooms[-1]
        return room.objects[-1].cell if room.objects else room.cell

    def route(self, start: Cell, end: Cell) -> tuple[Cell, ...]:
        """Returns the cells to walk through, without `start`. `end` must lie in a building."""
        goal = self.sites[building_of(self._indoors[end].path)]
        here = self.room_at(start)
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
        """Returns the map as plain data, for the town's page."""
        return {
            "width": self.size[0],
            "height": self.size[1],
            "streets": self.streets,
            "water": self.scenario.water,
            "buildings": [asdict(site) for site in self.sites.values()],
            "homes": {name: dweller.home for name, dweller in self.dwellers.items()},
        }

    def _walkable(self) -> Any:
        """Returns the graph of cells out of doors, and the doors, weighted to prefer streets."""
        import networkx as nx  # slow to import, and only a town needs it here

        water = cells_of_all(self.scenario.water) - self._paved
        doors = {site.door for site in self.sites.values()}
        width, height = self.size
        if not self._paved:
            height += 1  # a row below the last building, so that there is a way to each door
        ground: nx.Graph[Cell] = nx.grid_2d_graph(width, height)
        ground.remove_nodes_from(water | (self._indoors.keys() - doors))
        for one, other, edge in ground.edges(data=True):
            if one in self._paved and other in self._paved:
                edge["weight"] = 1
            elif one in doors or other in doors:  # so that no route cuts through a doorway
                edge["weight"] = _OFF_STREET * 10
            else:
                edge["weight"] = _OFF_STREET
        return ground

    def _ways_to(self, site: Site) -> dict[Cell, Cell]:
        """Returns, for each cell, the next one on the shortest way to the site's door."""
        import networkx as nx

        if site.name not in self._ways:
            nearer, _ = nx.dijkstra_predecessor_and_distance(self._ground, site.door)
            self._ways[site.name] = {cell: ways[0] for cell, ways in nearer.items() if ways}
        return self._ways[site.name]


def site_name(name: str) -> str:
    """Returns a name that can stand in a path. A world not written for a town may have colons."""
    return name.replace(":", ",")


def _with_homes(cast: Cast, scenario: Scenario) -> dict[str, Dweller]:
    """Returns each resident's `Dweller`. Whoever has no home joins their partner, or gets one."""
    given = {dweller.name: dweller for dweller in scenario.residents}
    homes = {name: dweller.home for name, dweller in given.items()}
    dwellers = {}
    for name, persona in cast.personas.items():
        homes[name] = homes.get(name) or homes.get(persona.partner) or site_name(f"{name}'s home")
        dweller = given.get(name) or Dweller(name=name)
        dwellers[name] = dweller.model_copy(update={"home": homes[name]})
    return dwellers


def _complete_map(
    scenario: Scenario, buildings: Sequence[Building]
) -> tuple[dict[str, Rect], tuple[Rect, ...]]:
    """Returns every building's rectangle and all the streets, laying out what isn't drawn."""
    rects = {building.name: building.rect for building in buildings if building.rect}
    undrawn = [building for building in buildings if not building.rect]
    if not undrawn:
        return rects, scenario.streets
    drawn = [*rects.values(), *scenario.streets, *scenario.water]
    top = max((y + height + 1 for _, y, _, height in drawn), default=0)
    plots, streets = _lay_out(undrawn, top)
    return rects | plots, (*scenario.streets, *streets)


def _lay_out(buildings: Sequence[Building], top: int) -> tuple[dict[str, Rect], list[Rect]]:
    """Returns plots in rows from `top` down, and streets: under each row and at either end."""
    most_rooms = max(len(building.rooms) for building in buildings)
    width = max(_PLOT_WIDTH, 2 * most_rooms)
    columns = math.ceil(math.sqrt(1.3 * len(buildings)))
    rows = math.ceil(len(buildings) / columns)
    column_width = width + 1
    row_height = _PLOT_HEIGHT + 2 + _STREET

    plots = {}
    for number, building in enumerate(buildings):
        row, column = divmod(number, columns)
        x = _STREET + 1 + column * column_width
        y = top + 2 + row * row_height
        plots[building.name] = (x, y, width, _PLOT_HEIGHT)

    full_width = 2 * _STREET + 1 + columns * column_width
    streets = []
    for row in range(rows):
        streets.append((0, top + (row + 1) * row_height - _STREET, full_width, _STREET))
    for x in (0, full_width - _STREET):
        streets.append((x, top, _STREET, rows * row_height))
    return plots, streets


def _extent(rects: Sequence[Rect]) -> tuple[int, int]:
    """Returns the width and the height of a map that holds all the rectangles."""
    right = max(x + width for x, _, width, _ in rects)
    bottom = max(y + height for _, y, _, height in rects)
    return right, bottom


def _rooms(building: Building, rect: Rect, public: bool) -> tuple[Room, ...]:
    """Divides a building into its rooms, side by side, and places the objects in each."""
    x, y, width, height = rect
    plan = building.rooms or (_HALL if public else _HOME)
    rooms = []
    for number, (name, objects) in enumerate(plan.items()):
        left = x + width * number // len(plan)
        right = x + width * (number + 1) // len(plan)
        area = (left, y, right - left, height)
        path = f"{building.name}:{name}"
        things = []
        for thing, cell in zip(objects, _spread(area, len(objects)), strict=True):
            things.append(Thing(thing, f"{path}:{thing}", cell, objects[thing]))
        rooms.append(Room(name, path, area, tuple(things)))
    return tuple(rooms)


def _spread(rect: Rect, count: int) -> Iterator[Cell]:
    """Yields `count` cells, spread evenly over a rectangle."""
    x, y, width, height = rect
    columns = max(1, min(count, width // 3))
    rows = math.ceil(count / columns)
    for number in range(count):
        row, column = divmod(number, columns)
        yield x + int((column + 0.5) * width / columns), y + int((row + 0.5) * height / rows)


def _straight(start: Cell, end: Cell) -> Iterator[Cell]:
    """Yields the cells after `start` up to `end`, each a step along the axis with more to go."""
    x, y = start
    while (x, y) != end:
        if abs(end[0] - x) > abs(end[1] - y):
            x += 1 if end[0] > x else -1
        else:
            y += 1 if end[1] > y else -1
        yield x, y
