import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim.authoring.checks import ambiguous_amounts, every_fault, oddities
from sim.authoring.drafts import Draft, save
from sim.worlds.world import World, load_world


def village():
    people = [
        {"name": name, "age": 30, "job": "cook", "about": f"You are {name}."}
        | {"goal": {"kind": "savings", "text": "save"}, "ties": {other: 20}}
        for name, other in (("Ann", "Bo"), ("Bo", "Cy"), ("Cy", "Ann"))
    ]
    return {
        "version": 1,
        "setting": "A village.",
        "places": [{"name": "the inn"}, {"name": "the green"}],
        "jobs": [{"title": "cook", "skill": "cooking", "wage": 50}],
        "goods": [{"name": "a pan", "price": 9}, {"name": "a rug", "price": 9}],
        "occasions": [{"title": "the fair"}, {"title": "the dance"}],
        "personas": people,
    }


def changed(changes):
    data = village()
    for key, value in changes.items():
        section, number, field = key.split(".")
        data[section][int(number)][field] = value
    return data


FAULTS = {
    "places.1.name": "the inn",
    "jobs.0.wage": "lots",
    "jobs.0.place": "the moon",
    "jobs.0.capacity": 1,
    "goods.1.name": "a pan",
    "occasions.0.place": "the moon",
    "occasions.1.title": "the fair",
    "personas.0.age": 0,
    "personas.0.stamna": "low",
    "personas.0.possessions": ["a yacht"],
    "personas.1.family": ["Bo"],
    "personas.1.partner": "Ann",
    "personas.2.job": "king",
    "personas.2.ties": {"Zed": 5},
}


@given(st.sets(st.sampled_from(sorted(FAULTS))))
def test_each_fault_is_named_once_whatever_else_is_wrong(keys):
    assert sorted(f.key for f in every_fault(changed({k: FAULTS[k] for k in keys}))) == sorted(keys)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"personas.0.age": 17}, "18 or older"),
        ({"personas.1.family": ["Ann"]}, "also family"),
        ({"goods.0.use": "skill"}, "needs it"),
    ],
)
def test_what_a_couple_or_a_good_must_be(changes, cause):
    couple = {"personas.0.partner": "Bo", "personas.1.partner": "Ann"}
    assert not every_fault(changed(couple))
    assert {cause in fault.problem for fault in every_fault(changed(couple | changes))} == {True}


JUNK = st.recursive(
    st.none() | st.sampled_from(["", "Ann", "7", "<"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["name", "", None]), inner),
    max_leaves=4,
)


@given(st.sampled_from([*village(), *FAULTS, "personas.0.goal", "personas.0.skills"]), JUNK)
def test_a_world_has_no_fault_just_when_it_loads(key, junk):
    data = changed({key: junk}) if "." in key else village() | {key: junk}
    if every_fault(data):
        with pytest.raises(ValueError, match="validation error"):
            World.model_validate(data)
    else:
        World.model_validate(data)


@settings(max_examples=40)
@given(st.text(), st.sampled_from(["no", "null", "~", "007", "a: b", "#1"]))
def test_any_text_survives_saving(tmp_path_factory, text, name):
    world = World.model_validate(changed({"places.0.about": text, "places.0.name": name}))
    assert load_world(str(save(Draft(world, text), tmp_path_factory.mktemp("w")))) == world


def test_the_command_names_file_field_and_persona(cli):
    Path("w.yaml").write_text(json.dumps(changed(FAULTS)))
    lines = cli("world", "check", "w.yaml").refusal.splitlines()
    assert len(lines) == len(FAULTS) and lines[-1].startswith("w.yaml: personas.2.ties (Cy): 'Zed'")
    outcome = cli("world", "check", "w.yaml", "--json")
    assert outcome.code == 2
    assert {fault["field"] for fault in json.loads(outcome.out)["faults"]} == FAULTS.keys()


def test_what_is_legal_but_odd_gets_a_notice(cli):
    Path("w.yaml").write_text(json.dumps(village()))
    assert cli("world", "check", "w.yaml", "--json").json["notices"] == []
    Path("w.yaml").write_text(json.dumps(changed({"personas.0.about": "you are  bo."})))
    (notice,) = cli("world", "check", "w.yaml", "--json").json["notices"]
    assert "Described alike" in notice and "Ann, Bo" in notice


def test_savings_far_out_of_range_get_a_notice():
    world = World.model_validate(
        changed({"personas.0.savings": 85000, "personas.2.savings": -30000})
    )
    (notice,) = oddities(world)
    assert "savings or debts" in notice and notice.endswith("Ann, Cy.")


def test_money_that_may_be_in_thousands_gets_a_notice():
    (notice,) = ambiguous_amounts(changed({"personas.1.savings": "2.000", "jobs.0.wage": "50.0"}))
    assert notice.endswith("thousands: Bo (savings: 2.000).")
    assert not ambiguous_amounts(village())
