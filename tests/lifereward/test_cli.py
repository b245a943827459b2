import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from jinja2 import FileSystemBytecodeCache

from eval.comparison.pairing import Comparison
from eval.paired import Change, Estimate
from lifereward.terminal.tables import print_result
from runtime.llm import templates
from tests import tiny
from tests.commands import ROOT, contents
from training.result import Result, Row

NO_MODEL = ("policy.engine=random", "wandb.mode=disabled")


def test_simulate_is_reproducible_without_a_model(cli):
    def simulate(*arguments):
        return cli(
            "simulate", *NO_MODEL, "world.agents=30", "world.weeks=3", *arguments, "--json"
        ).json

    first, again, other = simulate(), simulate("--out", "again"), simulate("seed=1")
    assert (first["agents"], first["weeks"]) == (30, 3) and 0 < first["life_reward"] < 1
    assert first["tokens"] == {"prompt": 0, "cached": 0, "generated": 0}
    assert first["digest"] == again["digest"] != other["digest"]
    assert cli("score", first["run"], "--json").json["life_reward"] == first["life_reward"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["polcy.model=x"], "Did you mean policy?"),
        (["world.agents=many"], "world.agents: Input should be a valid integer"),
        (["seed"], "KEY=VALUE"),
        (["policy=x"], "is a section"),
        (
            ["--config", "nope"],
            "one of: cpu-credit, cpu-study, cpu-talk, decade, gpu, paper, party, quickstart",
        ),
        (["world.name=nope"], "world.name: 'nope'"),
        (["world.test=[harbour]"], "overlap"),
        (["policy.engine=random"], "no model to train"),
        (["policy.model=./no/such/model"], "policy.model: can't load"),
        (["policy.adapter=."], "not a PEFT adapter"),
        (["policy.context=8192"], "at most 4096"),
        (["train.batch_tokens=100"], "train.batch_tokens"),
        (["world.sentences=8"], "policy.context: 1280 tokens can't hold"),
        (["accept.rule=fork", "policy.sampling.temperature=0"], "all branches are alike"),
        (["policy.template_args.tokenize=true"], "policy.template_args"),
        (["world.test=[a, b, c, d, e, f, g]"], "eval.test_worlds"),
        (["fork.focal=9"], "fork.focal"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(cli, qwen, tmp_path, arguments, cause):
    assert cause in cli("iterate", f"policy.model={qwen}", *arguments).refusal
    assert not list(tmp_path.iterdir())


def test_a_model_with_no_chat_template_is_refused(cli, qwen, tmp_path):
    plain = shutil.copytree(qwen, tmp_path / "plain", ignore=shutil.ignore_patterns("*.jinja"))
    assert "no chat template" in cli("iterate", f"policy.model={plain}").refusal
    assert not (tmp_path / "runs").exists()


def test_an_adapter_given_as_the_model_is_refused(cli, qwen, tmp_path):
    adapter = tiny.adapter(qwen, tmp_path / "adapter", 0)
    assert "policy.adapter" in cli("iterate", f"policy.model={adapter}").refusal


def test_a_folder_of_other_things_is_left_alone(cli, tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    before = contents(tmp_path)
    assert "isn't a run folder" in cli("simulate", *NO_MODEL, "--out", ".").refusal
    assert "isn't a run folder" in cli("score", ".").refusal
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("gain", "said"),
    [
        (Estimate(0.05, (-0.01, 0.11)), "by no more than noise"),
        (Estimate(0.05, (0.01, 0.09)), "is better than the base"),
        (Estimate(-0.05, (-0.09, -0.01)), "the base scored higher than every adapter"),
    ],
)
def test_the_verdict_is_said_plainly(capsys, gain, said):
    means = dict.fromkeys(["life_reward", "health", "social", "achievement"], 0.5)
    pair = (Row("base", means, None), Row("iteration 1", means, Change(gain, gain)))
    worlds = {"validation": 3, "test": 3}
    rest = (worlds, worlds, {"train": 1}, 500, Comparison([]), 1, [])
    print_result(Result(Path("r"), "life_reward", pair, pair, 1, Path("r/[b]"), 1, *rest))
    printed = capsys.readouterr().out
    assert said in printed and printed.endswith("Best adapter: r/[b]\n")


def python(code, folder):
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)


def test_a_settings_error_loads_no_model_library(tmp_path):
    code = (
        "import atexit, sys; atexit.register(lambda: print('torch' in sys.modules));"
        "from lifereward.cli import main; main(['iterate', 'sed=1'])"
    )
    ended = python(code, tmp_path)
    assert (ended.returncode, ended.stdout) == (2, "False\n")


@pytest.fixture
def _templates_compile_once(tmp_path_factory, monkeypatch):
    """Jinja's cache goes by a template's text, so one that a test changes is compiled anew."""
    (folder := tmp_path_factory.getbasetemp() / "jinja").mkdir(exist_ok=True)
    cached = partial(templates._Sandbox, bytecode_cache=FileSystemBytecodeCache(str(folder)))
    monkeypatch.setattr(templates, "_Sandbox", cached)


def test_a_referees_prompt_that_would_go_unread_is_refused(cli, tmp_path):
    (tmp_path / "referee_words.jinja").write_text("Well?")
    refusal = cli("simulate", *NO_MODEL, "world.prompts=.", "referee.kind=model").refusal
    assert "only with referee.grading=sampled" in refusal


@pytest.mark.usefixtures("_templates_compile_once")
@pytest.mark.parametrize("template", sorted(p.name for p in ROOT.glob("sim/prompts/*.jinja")))
def test_a_fault_in_any_prompt_shows_before_any_work(cli, tmp_path, template):
    (tmp_path / template).write_text("{{ misspelt }}")
    assert "'misspelt' is undefined" in cli("simulate", *NO_MODEL, "world.prompts=.").refusal
    assert not (tmp_path / "runs").exists()


def test_damaged_weights_are_named(cli, qwen, tmp_path):
    model, adapter = shutil.copytree(qwen, tmp_path / "m"), tiny.adapter(qwen, tmp_path / "a", 0)
    for file in tmp_path.glob("*/*.safetensors"):
        file.write_bytes(file.read_bytes()[:-99])
    simulate = ("simulate", "wandb.mode=disabled", "policy.engine=transformers")
    assert "damaged" in cli(*simulate, f"policy.model={qwen}", f"policy.adapter={adapter}").refusal
    assert "cut short" in cli(*simulate, f"policy.model={model}").refusal


def test_settings_may_have_hyphens_unless_they_are_an_option(cli):
    given = ("--seed=3", "--fork={'branches': 5}", "--train.layers=None", "--config=quickstart")
    assert "--fork" in cli("simulate", *NO_MODEL, *given, "--dry-run").err  # a flag of its own
    assert "Did you mean train.layers" in cli("iterate", *given, "--train.layer=2").refusal
    assert "No such option" in cli("iterate", "--outt=run").err
