import json

import pytest

from tests.commands import contents, rows


def under(files, *prefixes):
    return {name: digest for name, digest in files.items() if name.startswith(prefixes)}


def test_a_new_run_trains_otherwise_on_the_old_rollout(cli, wordless, tmp_path):
    before = contents(wordless)
    command = ["iterate", "--from", f"{wordless}:2", "accept.rule=random", "--json"]
    first = cli(*command)
    (new,) = (tmp_path / "runs").iterdir()
    after = contents(new)
    assert first.json["run"] == str(new) and contents(wordless) == before

    kept = ("iteration-1/", "iteration-2/rollout/", "validation/checkpoint-1/")
    assert under(after, *kept) == under(before, *kept) != {}
    for name in ("samples.jsonl", "adapter/adapter_model.safetensors"):
        assert after[f"iteration-2/{name}"] != before[f"iteration-2/{name}"]
    stages = {(row["stage"], row["iteration"]) for row in rows(new / "metrics.jsonl")}
    assert stages > {(s, n) for s in ("rollout", "accept", "train", "validation") for n in (1, 2)}

    again = cli(*command)
    assert "Resuming" in again.err and "Engine" not in again.err
    assert cli("compare", f"{wordless}:2", f"{new}:2", "wandb.mode=disabled").code == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([""], "write RUN:ITERATION"),
        ([":3"], "no finished rollout of iteration 3"),
        ([":1", "world.days=3"], "world.days was 2 and is now 3"),
        ([":1", "accept.rule=advantage"], "another shape"),
        ([":2", "train.rank=4"], "train.rank=32"),
        ([":2", "iterations=1"], "ends before"),
        ([":1", "--out", "run"], "stays as it is"),
    ],
)
def test_what_the_rollouts_do_not_fit_is_refused(cli, wordless, tmp_path, arguments, cause):
    before = contents(tmp_path)
    assert cause in cli("iterate", "--from", f"{wordless}{arguments[0]}", *arguments[1:]).refusal
    assert contents(tmp_path) == before


def test_an_adapter_that_began_plain_cannot_go_on_whitened(cli, wordless):
    stored = json.loads((wordless / "run.json").read_text())
    stored["settings"]["train"]["whiten"] = False
    (wordless / "run.json").write_text(json.dumps(stored))
    command = ["iterate", "train.whiten=true", "wandb.mode=disabled", "--from"]
    assert "needs a new adapter" in cli(*command, f"{wordless}:2").refusal
    assert cli(*command, f"{wordless}:2", "train.init=base").code == 0
