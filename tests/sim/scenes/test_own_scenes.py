import pytest

from sim.scenes.catalogue import shipped_kinds
from sim.scenes.schema import SceneKind, Values
from sim.scenes.trial import first_fault
from tests.commands import ROOT, rows, unpacked

EXAMPLE = ROOT / "examples/errand.yaml"
ONLY_THE_ERRAND = ["world.agents=2", "world.scenes=1", "world.scene_kinds=[an errand]"]
NO_MODEL = ["policy.engine=random", "wandb.mode=disabled"]


def edited(folder, old, new):
    text = EXAMPLE.read_text("utf-8")
    assert text.count(old) == 1
    (folder / "world.yaml").write_text(text.replace(old, new), "utf-8")
    return folder / "world.yaml"


def test_the_shipped_kinds_have_no_fault():
    assert {first_fault(kind) for kind in shipped_kinds()} == {None}


def test_a_worlds_own_scene_is_played_and_reported_and_names_stay_text(cli, tmp_path):
    world = edited(tmp_path, "name: Ilse", "name: 'Ilse {{ 7 * 7 }}'")
    assert (
        cli("simulate", f"world.name={world}", *ONLY_THE_ERRAND, *NO_MODEL, "--out", "run").code
        == 0
    )
    lives = rows(next(tmp_path.glob("run/iteration-1/rollout/*/*-week-001.jsonl")))
    briefs = [e["text"] for life in lives for e in life["events"] if e["kind"] == "scene"]
    assert len(briefs) == 2 and "Ilse {{ 7 * 7 }}" in " ".join(briefs)
    findings, packs = unpacked(tmp_path / "run/report.html")
    events = packs[findings["worlds"][0]["weeks"][0]["deeds"]]["events"]
    assert {"scene", "offer", "close", "upshot"} <= {event[1] for event in events}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("runner.energy", "runner.vigour", "when (an errand): 'runner.vigour' isn't known"),
        ("runner.energy", "runner.__class__", "'runner.__class__' isn't known"),
        ("runner.energy > 30", "pay > 30", "'pay' isn't known there. It can name: sender, runner."),
        ("runner.energy > 30", "runner.job > 30", "can't be worked out"),
        ("runner.energy > 30", "'{{ runner.energy }}'", "write it without braces"),
        ("runner.energy > 30", "runner.energy >", "can't be read"),
        ("runner.energy > 30", "range(9 ** 9)", "can use only names"),
        ("money: -worth", "money: runner.name * 999999999", "only numbers can be multiplied"),
        ("money: -worth", "money: runner", "and no number"),
        ("money: -worth", "mony: -worth", "Did you mean"),
        ("sender: {money: -worth}", "miller: {money: 1}", "'miller' is no role"),
        ("pay: {low", "worth: {low", "'worth' is there twice"),
        ("money: -worth", "money: 5 + (worth if deal)", "without an `else`"),
        ("low: 20, ", "low: 60, ", "Swap them"),
        ("low: 20, ", "low: 0.2, ", "takes whole numbers"),
        ("{{ runner }} could take", "{runner} could take", "has runner in single braces"),
        ("when: not deal", "when: runner == 'Ilse'", "Write runner.name"),
        ("when: not deal", "when: \"'Please' in runner.said\"", "so write 'please'"),
        ("    roles:\n", "    roles:\n      miller: You wait.\n", "has two, and not 3"),
        ("low: 20, ", "", "needs either a list, or both"),
        (
            "    outcomes:",
            "      - talk: {first: sender, turns: 2}\n    outcomes:",
            "to close the scene",
        ),
    ],
)
def test_a_fault_in_a_scene_is_named_before_any_work(cli, tmp_path, old, new, cause):
    world = edited(tmp_path, old, new)
    assert cause in cli("world", "check", world).refusal
    assert cause in cli("simulate", f"world.name={world}", *ONLY_THE_ERRAND, *NO_MODEL).refusal


@pytest.mark.parametrize(
    ("options", "when", "cause"),
    [
        (
            ["climb", "stay"],
            "answer == 'Climb'",
            "never 'Climb'. It is one of the texts: climb, stay",
        ),
        (["climb", "stay"], "answer in ['climb', 'sty']", "never 'sty'"),
        (["true", "false"], "one.ill or not answer", "always true"),
        (["1", "2"], "answer + 1 == +2", None),
    ],
)
def test_a_condition_that_cannot_depend_on_the_choice_is_a_fault(options, when, cause):
    choose = {"by": "one", "name": "answer", "ask": "Well?", "options": options}
    kind = {
        "name": "a dare",
        "roles": {"one": "You.", "two": "You."},
        "steps": [{"choose": choose}],
    }
    fault = first_fault(
        SceneKind.model_validate(kind | {"outcomes": [{"when": when, "tell": "So."}]})
    )
    assert cause in fault.problem if cause else fault is None


def test_a_long_range_stays_on_its_grid_and_a_repeated_value_stays_repeated():
    assert list(Values(low=0, high=300, step=5).worked_out({})) == list(range(0, 301, 10))
    assert Values.model_validate(["a", "a", "b"]).worked_out({}) == ["a", "a", "b"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["world.scenes=1", "world.scene_kinds=[hagling]"], "'hagling' is none of: haggling,"),
        (["world.scene_kinds=[haggling]"], "Set world.scenes=1"),
        (["world.scenes=1", "world.sentences=0"], "played in words"),
        (["world.scenes=1", "world.clock=town"], "only on the weekly clock"),
    ],
)
def test_scenes_that_cannot_be_played_are_refused(cli, settings, cause):
    assert cause in cli("simulate", *settings, *NO_MODEL).refusal
