import json

import pytest

from runtime.errors import BadInput
from sim.town.atlas import Atlas
from sim.town.scenario import cells
from sim.worlds.casts import Cast
from sim.worlds.world import load_world
from tests.doubles import cast as harbour_cast
from tests.towns import hamlet, hamlet_file

MILL, INN = {"name": "the mill", "rect": [0, 0, 4, 4]}, {"name": "the inn", "rect": [8, 0, 4, 4]}
FACT = {"name": "it", "text": "It is so.", "holders": ["Ann"]}


def tansy():
    world = load_world("tansy")
    return Cast("tansy", 0, world, {persona.name: persona for persona in world.personas})


@pytest.mark.parametrize(
    ("town", "named"),
    [
        ({"residents": [{"name": "Eve"}]}, "town.residents.0.name: 'Eve' isn't listed"),
        ({"residents": [{"name": "Ann", "home": "a cave"}]}, "town.residents.0.home"),
        ({"residents": [{"name": "Ann", "wakes": "7 am"}]}, "wakes: '7 am' isn't a time"),
        ({"residents": [{"name": "Ann", "sleeps": "01:00"}]}, "sleeps: must be after"),
        ({"residents": [{"name": "Ann", "wake": "06:00"}]}, "Did you mean town.residents.0.wakes"),
        ({"date": "13/2/2026"}, "Write it as in 2026-02-13"),
        ({"buildings": [MILL, INN | {"rect": [3, 3, 4, 4]}]}, "1.rect: overlaps the mill"),
        ({"buildings": [MILL, {"name": "the inn"}]}, "1.rect: is missing"),
        ({"buildings": [MILL | {"door": [1, 1]}]}, "door: must be a cell on the edge"),
        ({"buildings": [{"name": "a: b"}]}, "has a colon"),
        ({"facts": [FACT | {"holders": ["Eve"]}]}, "town.facts.0.holders"),
        ({"facts": [FACT, FACT]}, "'it' is there twice"),
    ],
)
def test_a_bad_scenario_gets_one_error(cli, tmp_path, town, named):
    path = tmp_path / "mine.yaml"
    path.write_text(json.dumps(hamlet_file(**town)))
    with pytest.raises(BadInput, match=named):
        load_world(str(path))
    assert named in cli("world", "check", path).refusal


def test_a_building_that_cannot_be_reached_is_refused(cli, tmp_path):
    moat = {"buildings": [MILL, INN], "water": [[4, 0, 1, 5], [0, 4, 4, 1]]}
    (tmp_path / "mine.yaml").write_text(json.dumps(hamlet_file(**moat)))
    assert "no way leads" in cli("world", "check", tmp_path / "mine.yaml").refusal
    Atlas(hamlet(**moat, streets=[[4, 2, 1, 1], [2, 4, 1, 1]]))


@pytest.mark.parametrize("cast", [tansy, lambda: harbour_cast(12)])
def test_ways_keep_out_of_other_buildings_and_the_water(cast):
    atlas = Atlas(cast())
    built = [cell for site in atlas.sites.values() for cell in cells(site.rect)]
    wet = {cell for rect in atlas.scenario.water for cell in cells(rect)}
    wet -= {cell for rect in atlas.streets for cell in cells(rect)}
    assert len(built) == len(set(built))
    goal = next(iter(atlas.sites.values()))
    for site in atlas.sites.values():
        route = atlas.route(site.rooms[0].cell, goal.rooms[0].cell)
        assert not wet & {*route}
        assert {*route} & {*built} <= {*cells(site.rect), *cells(goal.rect)}
    assert all(atlas.room_at(t.cell).path in t.path for t in atlas.things.values())


def test_the_shipped_town_starts_at_the_papers_density():
    personas = tansy().personas
    mutual = sum(name in personas[other].ties for name, p in personas.items() for other in p.ties)
    assert len(personas) == 25 and mutual / (25 * 24) == 0.17
