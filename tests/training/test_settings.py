import importlib.metadata
import sys
from functools import reduce
from operator import getitem

import pytest

from configs.paths import CONFIGS
from runtime.errors import BadInput
from tests.commands import ROOT
from tests.doubles import write_world
from training.defaults import FIRST_DEFAULTS
from training.run.manifest import Manifest
from training.run.plan import check_trainable, make_plan
from training.settings import Settings, load_settings, overridden


def test_the_quickstart_trains_as_the_study_does_and_lives_by_the_defaults():
    quick, study = load_settings("quickstart"), load_settings("cpu-credit")
    assert (quick.train, quick.accept) == (study.train, study.accept)
    own = {"iterations": True, "fork": {"worlds"}, "eval": True}
    assert quick.model_dump(exclude=own) == Settings().model_dump(exclude=own)


@pytest.mark.parametrize("config", [path.stem for path in CONFIGS.glob("*.yaml")])
def test_every_shipped_config_makes_a_plan(config, tmp_path):
    check_trainable(load_settings(config))
    settings = load_settings(config, ["policy.engine=random", "warm.source=null"])
    worlds = make_plan(settings, "training", tmp_path, config, trains=False).worlds
    trees = [*map(worlds.for_iteration, (1, 2)), *map(worlds.held_out, ("validation", "test"))]
    seeds = [tree.cast.seed for split in trees for tree in split]
    assert len(set(seeds)) == len(seeds) >= 8


def test_overrides_are_typed_by_the_schema():
    arguments = ["train.learning_rate=1e-4", "wandb.project=no", "policy.vllm.args=[--tp, 2]"]
    settings = load_settings("gpu", [*arguments, "policy.template_args.brief=true"])
    assert (settings.train.learning_rate, settings.wandb.project) == (1e-4, "no")
    assert settings.policy.vllm.args == ("--tp", "2")
    assert settings.policy.template_args == {"brief": True}
    assert settings.policy.model == load_settings("gpu").policy.model


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("train.layers", None),
        ("train.whiten", False),
        ("train.learning_rate", 1e-05),
        ("policy.vllm.args", ["it's", 'a "b" \\ é\n', "None"]),
        ("policy.template_args", {"brief": True, "tools": None, "most": 2}),
    ],
)
def test_values_as_a_sweep_prints_them(key, value):
    stored = load_settings("gpu", [f"{key}={value}"]).model_dump(mode="json")
    assert reduce(getitem, key.split("."), stored) == value


def test_numbers_and_booleans_as_people_write_them(tmp_path):
    text = "budget: {tokens: 1.5e9}\ntrain: {learning_rate: 1E-4, qlora: TRUE, trial: Yes}"
    (tmp_path / "own.yaml").write_text(f"{text}\nwandb: {{project: 1e3}}\nseed: 010")
    settings = load_settings(str(tmp_path / "own.yaml"))
    assert (settings.budget.tokens, settings.train.learning_rate) == (1_500_000_000, 1e-4)
    assert settings.train.qlora and settings.train.trial
    assert (settings.wandb.project, settings.seed) == ("1e3", 10)
    with pytest.raises(BadInput, match="valid integer"):
        load_settings("quickstart", ["seed=1.25e1"])


def test_template_arguments_are_typed_by_their_spelling():
    typed = "policy.template_args={a: 1e-4, b: FALSE, c: 010, d: '12:30', e: 2026-13-45}"
    arguments = load_settings("quickstart", [typed]).policy.template_args
    assert arguments == {"a": 1e-4, "b": False, "c": 10, "d": "12:30", "e": "2026-13-45"}


def test_a_fault_is_laid_to_the_file_or_the_command_line(tmp_path):
    (tmp_path / "own.yaml").write_text("train:\n  rnak: 8\n")
    with pytest.raises(
        BadInput, match=r"own.yaml: train.rnak: unknown key. Did you mean train.rank"
    ):
        load_settings(str(tmp_path / "own.yaml"), ["seed=1"])
    with pytest.raises(BadInput, match=r"command line: fork.branches: .* 2, not '1'"):
        load_settings("quickstart", ["fork.branches=1"])


@pytest.mark.parametrize(
    ("override", "resumes_untrained", "resumes_trained"),
    [
        ("iterations=9", True, True),
        ("policy.kv_tokens=9999", True, True),
        ("wandb.mode=disabled", True, True),
        ("referee.model=other", True, True),
        ("referee.context=512", True, True),
        ("referee.kind=model", False, False),
        ("guard.stop=[drift]", True, True),
        ("eval.every=2", True, True),
        ("train.replay.share=0.5", True, False),
        ("accept.margin=0", True, False),
        ("train.rank=4", True, False),
        ("train.whiten=false", True, False),
        ("seed=1", False, False),
        ("policy.sampling.top_k=5", False, False),
        ("world.days=3", False, False),
    ],
)
def test_what_may_change_on_resuming(override, resumes_untrained, resumes_trained):
    before = Manifest("training", load_settings("quickstart"), {})
    after = Manifest("training", load_settings("quickstart", [override]), {})
    assert (not after.conflicts(before, trained=False)) == resumes_untrained
    assert (not after.conflicts(before, trained=True)) == resumes_trained
    assert (after.fingerprint == before.fingerprint) == resumes_trained


def test_a_new_setting_does_not_rename_the_run_folders_that_users_have():
    first = overridden(FIRST_DEFAULTS, "", [])
    assert Manifest("training", first, {}).fingerprint == "69d5c3c1"


def test_the_context_may_grow_on_resuming_but_not_shrink():
    small, large = (
        Manifest("training", load_settings("quickstart", [f"policy.context={tokens}"]), {})
        for tokens in (1000, 2000)
    )
    assert small.conflicts(large, trained=True) and not large.conflicts(small, trained=True)


def test_listed_training_worlds_take_turns(tmp_path):
    worlds = [write_world(tmp_path / f"{names}.yaml", names) for names in ("AB", "CD", "EF")]
    overrides = ["policy.engine=random", "world.agents=2", f"world.train=[{','.join(worlds)}]"]
    plan = make_plan(load_settings("quickstart", overrides), "training", None, "", trains=False)
    casts = [plan.worlds.for_iteration(iteration)[0].cast for iteration in (1, 2, 3, 4)]
    assert [min(cast.names) for cast in casts] == [*"ACEA"]


def test_no_module_beside_the_launched_script_hides_a_library():
    libraries = sys.stdlib_module_names | importlib.metadata.packages_distributions().keys()
    assert not {path.stem for path in (ROOT / "training").glob("[!_]*.py")} & libraries


def test_a_section_with_its_keys_commented_out_is_empty(tmp_path):
    (tmp_path / "own.yaml").write_text("train:\n  # rank: 8\n")
    assert load_settings(str(tmp_path / "own.yaml")) == Settings()
