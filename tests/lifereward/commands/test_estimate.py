"""`--dry-run`, beside what runs then use."""

from pathlib import Path

import pytest

from tests.commands import small_loop
from tests.used import estimated, used
from training.settings import load_settings

_NO_MODEL = ("policy.engine=random", "wandb.mode=disabled")


def test_the_output_is_a_config_and_nothing_is_written(cli, tmp_path):
    given = ["policy.engine=random", "world.agents=2", "world.weeks=1", "train.learning_rate=1e-7"]
    given += ["policy.template_args.style=no", "policy.template_args.depth=2"]
    ended = cli("simulate", "--config", "decade", "--dry-run", *given)
    assert ended.code == 0 and "#  in all" in ended.out
    assert not any(tmp_path.iterdir())
    (tmp_path / "saved.yaml").write_text(ended.out)
    assert load_settings("saved.yaml") == load_settings("decade", given)


@pytest.mark.parametrize(
    "given",
    [
        (
            "--config",
            "decade",
            "world.agents=9",
            "world.weeks=13",
            "world.days=2",
        ),  # sampled in part
        ("--config", "party", "world.agents=3", "world.weeks=3"),
        ("--fork", "fork.lookahead=1", "fork.focal=2", "world.weeks=3"),
    ],
)
def test_calls_and_disk_are_those_of_the_run(cli, tmp_path, given):
    guess = cli("simulate", *given, *_NO_MODEL, "--dry-run", "--json").json["total"]
    assert cli("simulate", *given, *_NO_MODEL, "--out", "run").code == 0
    real = used(tmp_path / "run")["rollout"]
    for name in ("calls", "disk"):
        assert guess[name] == pytest.approx(real[name], rel=0.15)
    assert guess["prompt"] == real["prompt"] == 0


def test_the_loop_is_estimated_without_its_weights(cli, qwen, finished, tmp_path):
    real = used(finished)
    model = tmp_path / "model"
    model.mkdir()
    for file in Path(qwen).iterdir():
        (model / file.name).write_bytes(b"" if "safetensors" in file.name else file.read_bytes())
    guess = estimated(cli("iterate", *small_loop(model), "--dry-run", "--json").json)
    assert guess.keys() == real.keys()
    for name in ("calls", "prompt", "computed", "disk"):
        assert guess["total"][name] == pytest.approx(real["total"][name], rel=0.25)


def test_settings_move_the_estimate_as_they_would_the_run(cli, qwen, monkeypatch):
    monkeypatch.setenv("LIFEREWARD_VLLM", "/not/installed")

    def stages(*given):
        return cli("iterate", *small_loop(qwen), *given, "--dry-run", "--json").json["stages"]

    plain = stages()
    rollout = plain["rollout"]
    thinking = stages("policy.thinking=20")["rollout"]
    assert thinking["generated"] == rollout["generated"] + 20 * rollout["calls"]
    blocks = stages("policy.engine=vllm")["rollout"]
    assert blocks["prompt"] == rollout["prompt"] and blocks["computed"] > rollout["computed"]
    assert plain["floor"]["calls"] == 0 < stages("referee.kind=model")["floor"]["calls"]
    assert stages("train.epochs=3")["train"]["trained"] == 3 * plain["train"]["trained"] > 0
    assert stages("accept.margin=1")["train"]["trained"] == 0
    years = ["accept.rule=advantage", "world.weeks=4"]
    capped, free = (stages(*years, f"accept.per_persona={n}")["train"]["trained"] for n in (1, 9))
    assert free == pytest.approx(2 * capped, abs=1)  # one of two residents, and so 2 weeks of each


def test_benchmarks_are_played_and_judged_with_no_server(cli, qwen):
    given = ["bench.names=[general, coser]", "bench.limit=1", "bench.context=4096"]
    given += ["judge.engine=openai", "judge.openai.url=http://127.0.0.1:1/v1"]
    stages = cli("iterate", *small_loop(qwen), *given, "--dry-run", "--json").json["stages"]
    assert stages["bench/general"]["calls"] == 2 * 3  # a question and a sample, at 3 checkpoints
    assert stages["bench/general"]["scored"] > 0 == stages["bench/coser"]["scored"]
    assert stages["bench/coser"]["generated"] > 0


def test_an_endpoint_is_not_asked(cli, chat_server):
    given = ["policy.engine=openai", f"policy.openai.url={chat_server.url}", "--dry-run"]
    total = cli("simulate", *given, "--json").json["total"]
    assert total["computed"] == total["prompt"] + total["generated"] > 0
    assert not chat_server.requests
    assert "no token ids to train on" in cli("iterate", *given).refusal
