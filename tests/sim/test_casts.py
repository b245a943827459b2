import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runtime.errors import BadInput
from sim.settings import WorldSettings
from sim.worlds import casts
from sim.worlds.world import load_world
from tests.doubles import HARBOUR, write_world


def names(pools):
    return {persona.name for pool in pools for persona in pool.personas}


@settings(max_examples=5)
@given(st.integers())
def test_one_world_is_split_by_seed_with_no_persona_shared(seed):
    split = {k: names(v) for k, v in casts.split_worlds(WorldSettings(split_seed=seed)).items()}
    assert {k: len(v) for k, v in split.items()} == {"train": 50, "validation": 25, "test": 25}
    assert not any(a & b for a, b in itertools.combinations(split.values(), 2))
    assert split["test"] != names(casts.split_worlds(WorldSettings(split_seed=seed + 1))["test"])


@given(st.integers(2, 30), st.integers())
def test_casts_share_no_seed_and_no_persona_while_the_pool_lasts(agents, seed):
    drawn = casts.draw([HARBOUR], 100 // agents, agents, seed)
    assert len({name for cast in drawn for name in cast.names}) == len(drawn) * agents
    assert len({cast.seed for cast in drawn}) == len(drawn)


def test_each_split_takes_a_list_of_worlds(tmp_path):
    a, b = write_world(tmp_path / "a.yaml", "AB"), write_world(tmp_path / "b.yaml", "CD")
    split = casts.split_worlds(WorldSettings(agents=2, test=[a, b]))
    assert [set(c.names) for c in casts.draw(split["test"], 2, 2)] == [{"A", "B"}, {"C", "D"}]
    assert names(split["train"]) | names(split["validation"]) == names([HARBOUR])


def test_overlap_is_refused_even_under_other_names(tmp_path):
    with pytest.raises(BadInput, match="overlap"):
        casts.split_worlds(WorldSettings(test=["harbour"]))
    copy = write_world(tmp_path / "a.yaml", "AB", about=HARBOUR.personas[0].about.upper())
    with pytest.raises(BadInput, match=r"and world\.test overlap"):
        casts.split_worlds(WorldSettings(agents=2, train=["harbour"], test=[copy]))


def test_too_few_personas_are_named():
    with pytest.raises(BadInput, match="test share of harbour has 25 personas"):
        casts.split_worlds(WorldSettings(agents=26))


@pytest.mark.parametrize(
    ("people", "changes", "cause"),
    [
        ("AA", {}, "'A' is there twice"),
        ("AB", {"job": "king"}, r"personas.0.job \(A\): 'king'"),
        ("AB", {"ties": {"Z": 5}}, r"personas.0.ties \(A\): 'Z'"),
        ("AB", {"age": 0}, r"personas.0.age \(A\)"),
        ("AB", {"stamna": "low"}, "Did you mean personas.0.stamina"),
        (["Nobody"], {}, "can't be a name"),
    ],
)
def test_a_fault_in_a_world_is_named_by_file_and_field(tmp_path, people, changes, cause):
    with pytest.raises(BadInput, match=f"a.yaml.*{cause}"):
        load_world(write_world(tmp_path / "a.yaml", people, **changes))


def test_names_in_any_script_and_either_spelling_of_an_accent(tmp_path):
    path = tmp_path / "a.yaml"
    write_world(path, ["Zoe\u0308", "علی\u200cنقی"])
    path.write_text(path.read_text().replace('"save"}}]', '"save"}, "ties": {"Zo\\u00eb": 9}}]'))
    first, second = load_world(str(path)).personas
    assert second.ties == {first.name: 9}


@pytest.mark.parametrize("key", ["train", "validation", "name"])
def test_a_test_only_world_is_never_trained_or_validated_on(tmp_path, key):
    kept = write_world(tmp_path / "a.yaml", "ABCDEFGH")
    path = tmp_path / "a.yaml"
    path.write_text(path.read_text().replace("{", '{"test_only": true, ', 1))
    with pytest.raises(BadInput, match=f"world.{key}: .* kept for testing"):
        casts.split_worlds(WorldSettings(agents=2, **{key: kept if key == "name" else [kept]}))
    assert names(casts.split_worlds(WorldSettings(agents=2, test=[kept]))["test"]) == {*"ABCDEFGH"}
    assert len(casts.whole_world(WorldSettings(name=kept)).personas) == 8


def test_only_a_simulation_gets_generated_residents(tmp_path, capsys):
    small = WorldSettings(name=write_world(tmp_path / "a.yaml", "ABCD"), agents=30)
    (cast,) = casts.draw([casts.whole_world(small)], 1, 30)
    assert len(cast.names) == 30 and {*"ABCD"} < {*cast.names}
    assert "26 more were generated" in capsys.readouterr().err
    with pytest.raises(BadInput, match="world new --like"):
        casts.split_worlds(small)


def test_a_world_may_be_a_folder(tmp_path):
    with pytest.raises(BadInput, match=r"has no world\.yaml"):
        load_world(str(tmp_path))
    assert load_world(write_world(tmp_path / "world.yaml", "AB")) == load_world(str(tmp_path))
