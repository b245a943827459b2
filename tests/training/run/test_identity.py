"""Each input of a finished run is changed in turn, and no command then gives a stale result."""

import json
import shutil
from dataclasses import replace
from unittest.mock import Mock

import pytest
from safetensors.numpy import load_file, save_file

from configs.paths import WORLDS
from eval.rules import version
from runtime.config.resuming import FREE, keys_marked
from runtime.config.schema import flatten, is_under
from runtime.store.folder import RunFolder
from sim.state import upkeep
from tests.commands import ROOT, contents, rows, succeed, verdict, wordless_loop
from training.run.manifest import FILES, Manifest
from training.settings import Settings

REWARD = """import taste

def reward(rows):
    return {row["resident"]: taste.SIGN * row["state"]["energy"] for row in rows}
"""
QUIET = ("wandb.mode=disabled", "--json")


def settings(home):
    own = (f"reward.name={home}/mine.py:reward", f"world.train=[{home}/world.yaml]")
    return [*wordless_loop(home / "model"), *own, f"world.prompts={home}/prompts"]


@pytest.fixture(autouse=True)
def _no_preflight(monkeypatch):
    """It tries a user's prompts out at each command, which takes seconds."""
    monkeypatch.setattr("training.run.plan.preflight", Mock())


@pytest.fixture
def home(qwen, built_once, tmp_path):
    """A user's model, reward, world and prompts, moved with the run that was made of them."""

    def build(folder):
        shutil.copytree(qwen, folder / "model")
        (folder / "mine.py").write_text(REWARD)
        (folder / "taste.py").write_text("SIGN = -1\n")
        shutil.copy(WORLDS / "terraces.yaml", folder / "world.yaml")
        (folder / "prompts").mkdir()
        (folder / "prompts/diary.jinja").write_text("Write in your diary.")
        succeed("iterate", *settings(folder), "--out", folder / "run")

    built = built_once("own inputs", build)
    moved = shutil.copytree(built, tmp_path / "home")
    manifest = moved / "run/run.json"
    manifest.write_text(manifest.read_text().replace(str(built), str(moved)))
    return moved


@pytest.fixture
def commands(cli, home):
    """Each command that reads the run, by name."""
    run = home / "run"
    bench = ("--bench", "general", "--limit", 1, *QUIET)
    return {
        "iterate": lambda *more: cli("iterate", *settings(home), "--out", run, "--json", *more),
        "from": lambda: cli("iterate", "--from", f"{run}:2", "accept.rule=random", "--check"),
        "score": lambda: cli("score", run, "--iteration", 2),
        "train": lambda: cli("train", run, "--out", "adapter"),
        "train again": lambda: cli("train", run),
        "eval": lambda: cli("eval", "--checkpoint", f"{run}:best", *bench),
        "export": lambda: cli("export", run, "--out", "merged"),
        "town": lambda: cli("town", "--checkpoint", f"{run}:2"),
        "compare": lambda: cli("compare", f"{run}:base", f"{run}:best", *QUIET),
    }


def edit(file, old, new):
    def change(home, _):
        text = (home / file).read_text()
        assert old in text
        (home / file).write_text(text.replace(old, new, 1))

    return change


def nudge(file):
    def change(home, _):
        tensors = load_file(home / file)
        name = min(tensors)
        save_file(tensors | {name: tensors[name] + 0.01}, home / file, {"format": "pt"})

    return change


def other_rules(_, monkeypatch):
    monkeypatch.setitem(upkeep.LIVING_COST, "modest", 21)
    digests = {"week": version.part_digest.__wrapped__("week")}
    monkeypatch.setattr(version, "part_digest", digests.get)


def truncate(home, _):
    (home / "run/iteration-1/adapter/adapter_model.safetensors").write_bytes(b"")


def replace_adapter(home, _):
    shutil.rmtree(home / "run/iteration-1/adapter")
    shutil.copytree(home / "run/iteration-2/adapter", home / "run/iteration-1/adapter")


def swap_lives(home, _):
    shutil.rmtree(home / "run/validation/checkpoint-1")
    shutil.copytree(home / "run/validation/checkpoint-2", home / "run/validation/checkpoint-1")


def copy_scores(home, _):
    for result in home.glob("run/benchmarks/checkpoint-2/*.json"):
        shutil.copy(result, home / "run/benchmarks/checkpoint-1")


LIVE = ("iterate", "from")
LOAD = (*LIVE, "train", "train again", "eval", "export", "town")
ALL = (*LOAD, "score", "compare")
ADAPTER = "run/iteration-1/adapter"
# The change, the commands that it bears on, and what their refusal names.
CHANGES = {
    "weights": (nudge("model/model.safetensors"), LOAD, "policy.model"),
    "config": (edit("model/config.json", "1e-06", "1e-05"), LOAD, "config"),
    "tokenizer": (edit("model/tokenizer.json", '"NFC"', '"NFKC"'), LOAD, "tokenizer"),
    "template": (edit("model/chat_template.jinja", "m.role +", "m.role + ':' +"), LOAD, "template"),
    "world": (edit("world.yaml", "wage: ", "wage: 1"), LIVE, "the worlds"),
    "prompt": (edit("prompts/diary.jinja", "Write", "Jot"), LIVE, "the prompts"),
    "rules": (other_rules, (*LIVE, "score"), "rules were version 1"),
    "reward": (edit("mine.py", "energy", "mood"), ("iterate",), "reward.name"),
    "reward's module": (edit("taste.py", "-1", "1"), ("iterate",), "reward.name"),
    "adapter's weights": (nudge(f"{ADAPTER}/adapter_model.safetensors"), ALL, "iteration-1"),
    "truncated adapter": (truncate, ALL, "damaged"),
    "replaced adapter": (replace_adapter, ALL, "iteration-1"),
    "deleted adapter": (lambda home, _: shutil.rmtree(home / ADAPTER), ALL, "iteration-1"),
    "another's lives": (swap_lives, ALL, "validation/checkpoint-1"),
    "another's scores": (copy_scores, ALL, "benchmarks/checkpoint-1"),
}


@pytest.mark.parametrize("name", CHANGES)
def test_each_command_refuses_a_changed_input_that_it_rests_on(
    cli, home, commands, monkeypatch, name
):
    change, refusing, cause = CHANGES[name]
    change(home, monkeypatch)
    before = contents(home)
    for command in refusing:
        assert cause in commands[command]().refusal, command
    assert contents(home) == before

    assert cli("report", home / "run").code == 0
    has_verdict = "test" in verdict(home / "run")
    assert has_verdict == (refusing != ALL)


@pytest.mark.filterwarnings("ignore:Pydantic serializer")  # unset keys get a value of any type
def test_every_setting_is_either_refused_or_known_to_leave_stored_results_as_they_are():
    every_seat = {"referee": {"kind": "model"}, "world": {"scenes": 1, "partner": "model"}}
    every_seat |= {"partner": {"model": "a"}, "teacher": {"model": "b"}}
    stored = Manifest("training", Settings(**every_seat, warm={"source": "teacher"}), {})
    # Numbers are lowered, since some may rise.
    harmless = (*keys_marked(Settings, FREE), *FILES)  # a file counts by its digest

    def changed(section, key):
        name, _, rest = key.partition(".")
        value = getattr(section, name)
        other = changed(value, rest) if rest else 1 if value is None else _another(value)
        return section.model_copy(update={name: other})

    for key in flatten(stored.settings.model_dump()):
        if not is_under(key, harmless) and key != "referee.kind":
            now = replace(stored, settings=changed(stored.settings, key))
            assert now.conflicts(stored, trained=True), key


def _another(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, tuple):
        return (*value, "x")
    return value + "x" if isinstance(value, str) else value - 1


def test_what_cannot_affect_a_result_costs_nothing(home, commands):
    edit(
        f"{ADAPTER}/adapter_config.json",
        '"base_model_name_or_path": "',
        '"base_model_name_or_path": "x',
    )(home, None)
    before = contents(home / "run")
    edit("mine.py", "def reward(rows):", 'def reward(rows):  # tiredness\n    """Why."""')(
        home, None
    )
    edit("model/config.json", '"transformers_version": "', '"transformers_version": "0')(home, None)
    again = commands["iterate"]()
    assert again.json["best_adapter"].startswith(str(home)) and "Engine" not in again.err
    differing = {name for name, _ in before.items() ^ contents(home / "run").items()}
    assert differing <= {"run.json", "report.html", "environment.jsonl"}


def test_a_verdict_goes_with_its_adapter_even_if_that_is_trained_again(cli, home, commands):
    run = RunFolder(home / "run")
    for path in (run.adapter(2), *run.made_with(2)):
        shutil.rmtree(path)
    assert "no best checkpoint" in commands["export"]().refusal
    assert cli("train", run.root).code == 0 and run.trained == 2
    assert not run.result.exists() and "test" not in verdict(run.root)
    logged = {(row["stage"], row["iteration"]) for row in rows(run.metrics)}
    assert ("validation", 1) in logged and ("validation", 2) not in logged


@pytest.mark.parametrize(
    "change", ["eval.validation_worlds=3", "eval.weeks=2", "eval.select_by=life"]
)
def test_no_best_stands_while_it_is_being_picked_anew(commands, monkeypatch, change):
    monkeypatch.setattr("training.loop.held_out_stage", Mock(side_effect=KeyboardInterrupt))
    monkeypatch.setattr("training.loop.roll_out_random_baseline", Mock())
    assert commands["iterate"](change).code == 130
    assert "no best checkpoint" in commands["export"]().refusal


def test_a_run_names_its_commit_and_no_other_folder(home):
    stored = json.loads((home / "run/result.json").read_text())
    assert (home / "run" / stored["best_adapter"]).is_relative_to(home)
    commit = json.loads((home / "run/run.json").read_text())["commit"]
    assert commit == rows(home / "run/environment.jsonl")[0]["commit"]
    assert len((commit or "").removesuffix("-dirty")) == (40 if (ROOT / ".git").exists() else 0)


def test_held_out_lives_are_scored_and_picked_by_the_reward_that_was_trained_on(home, commands):
    def tiredness(split, checkpoint):
        weeks = (home / f"run/{split}/checkpoint-{checkpoint}").glob("*/*.jsonl")
        energies = [row["state"]["energy"] for week in weeks for row in rows(week)]
        return pytest.approx(-sum(energies) / len(energies))

    result = commands["iterate"]().json
    _, base, *trained = result["validation"]
    assert [row["reward"] for row in (base, *trained)] == [
        tiredness("validation", n) for n in range(3)
    ]
    assert result["selected_by"] == "reward" and result["test"]["base"]["reward"] == tiredness(
        "test", 0
    )
    assert (
        result["test"]["gain"] is None and "score by `reward`" in verdict(home / "run")["summary"]
    )

    (home / "opposite.py").write_text(REWARD.replace("taste.SIGN", "-taste.SIGN"))
    opposite = commands["iterate"](f"eval.select_by={home}/opposite.py:reward").json
    assert trained[0]["reward"] != trained[1]["reward"]
    best = max((1, 2), key=lambda n: trained[n - 1]["reward"])
    assert (result["best_iteration"], opposite["best_iteration"]) == (best, 3 - best)
    on_the_curve = {
        r["iteration"] for r in rows(home / "run/metrics.jsonl") if r["stage"].startswith("test")
    }
    assert on_the_curve == {0, 3 - best}
