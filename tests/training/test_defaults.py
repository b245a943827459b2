import json
from pathlib import Path

import pytest

from tests.commands import ROOT
from training.settings import Settings, load_settings, with_sections


def loaded(tmp_path, text, *overrides, **how):
    (tmp_path / "mine.yaml").write_text(text)
    return load_settings(str(tmp_path / "mine.yaml"), overrides, **how)


def test_a_config_from_nothing_has_the_studys_method(tmp_path):
    own, studied = loaded(tmp_path, "seed: 1"), load_settings("cpu-credit")
    assert own.accept.rule == "counterfactual"
    assert (own.accept, own.train) == (studied.accept, studied.train)
    assert (own.accept, own.train) == (Settings().accept, Settings().train)


@pytest.mark.parametrize("given", ["accept.rule=fork", "fork.branches=8", "world.clock=town"])
def test_fork_has_the_settings_that_were_best_for_it(tmp_path, given):
    own = loaded(tmp_path, "accept:\ntrain:", given)
    assert (own.accept.rule, own.accept.contrast) == ("fork", 1)
    assert own.train == load_settings("cpu-study").train


def test_config_paper_is_the_papers_method():
    paper = load_settings("paper")
    assert (paper.accept.rule, paper.train.objective) == ("advantage", "sft")
    assert (paper.train.loss, paper.train.whiten, paper.train.history) == ("vocabulary", False, 0)
    assert (paper.train.layers, paper.train.modules) == (None, "all")


@pytest.mark.parametrize("config", ["cpu-credit", "cpu-study"])
def test_the_control_is_that_of_the_configs_rule(config):
    arm, control = load_settings(config), load_settings(config, ["accept.rule=random"])
    from_a_run = with_sections(arm, "", ["accept"], None, ["accept.rule=random"])
    assert control == from_a_run
    assert control.accept.method == arm.accept.rule and control.train == arm.train


def test_another_rule_for_a_stored_run_brings_its_defaults_and_keeps_what_was_set():
    stored = load_settings("cpu-credit", ["train.epochs=5"])
    changed = with_sections(stored, "", ["accept"], None, ["accept.rule=advantage"])
    assert (changed.train.objective, changed.train.epochs) == ("sft", 5)


def test_the_quickstart_has_words_unless_it_trains_with_no_use_for_them():
    def sentences(*overrides, trains=True):
        return load_settings("quickstart", overrides, trains=trains).world.sentences

    assert sentences() == 0 and sentences(trains=False) == 1
    assert sentences("referee.kind=model") == sentences("accept.labels=all") == 1


def test_a_users_config_resumes_its_old_run_with_the_old_defaults(cli, tmp_path, monkeypatch):
    old = loaded(tmp_path, "world: {agents: 2, weeks: 1}", first_defaults=True)
    assert (old.accept.rule, old.accept.contrast, old.train.whiten) == ("fork", 0, False)
    command = ["simulate", "--fork", "--config", "mine.yaml", "policy.engine=random", "--json"]
    command.append("wandb.mode=disabled")
    with monkeypatch.context() as earlier:
        settings = load_settings("mine.yaml", [command[4], command[6]], first_defaults=True)
        earlier.setattr("lifereward.commands.simulate.settings_for_run", lambda *_: settings)
        begun = cli(*command).json
    (manifest,) = tmp_path.glob("runs/*/run.json")
    stored = json.loads(manifest.read_text())
    del stored["first_defaults"], stored["settings"]["train"]["objective"]
    manifest.write_text(json.dumps(stored))

    assert cli(*command).json == cli(*command).json == begun
    assert cli(*command, "--out", begun["run"]).json == begun
    for change in ("seed=1", "world.name=terraces"):
        other = Path(cli(*command, change).json["run"], "run.json")
        assert json.loads(other.read_text())["settings"]["accept"]["rule"] == "counterfactual"


def test_a_shipped_config_is_the_same_by_its_name_and_its_path(monkeypatch):
    monkeypatch.chdir(ROOT)
    by_path = load_settings("configs/gpu.yaml", first_defaults=True)
    assert by_path == load_settings("gpu", first_defaults=True) and by_path.accept.rule == "fork"


def test_a_configs_section_has_the_defaults_of_the_runs_rule(tmp_path):
    (tmp_path / "stage.yaml").write_text("accept: {others: 0.2}\ntrain: {epochs: 2}")
    stored = load_settings("cpu-study")
    changed = with_sections(stored, "", ["accept", "train"], str(tmp_path / "stage.yaml"), [])
    assert (changed.accept.rule, changed.accept.others) == ("fork", 0.2)
    assert changed.train == stored.train.model_copy(update={"epochs": 2})


def test_a_given_adapter_does_not_decay():
    assert load_settings("cpu-credit", ["policy.adapter=mine"]).train.weight_decay == 0
