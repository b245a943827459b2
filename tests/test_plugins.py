"""An objective, a credit rule and a referee are added from outside the package."""

import json
import shutil
import subprocess
import sys
from statistics import fmean

import pytest

from sim.tree import read_rollout
from tests.commands import ROOT, rows, wordless_loop

EXAMPLE = ROOT / "examples/own_method.py"
FORKED = ["--fork", "accept.rule=fork", "fork.worlds=1", "world.weeks=1"]
BY_CHANCE = ["simulate", "policy.engine=random", "wandb.mode=disabled", "--json"]
WATCHED = """
import json
from lifereward.plugins import Objective

class Watched(Objective):
    def select(self, examples):
        return examples[:1]

    def loss(self, batch):
        seen = {name: getattr(batch, name).tolist() for name in TENSORS}
        seen["turns"] = [[t.tokens.start, t.tokens.stop, t.alternatives] for t in batch.turns]
        with open("seen.json", "w") as file:
            json.dump(seen, file)
        return 7 * batch.targets.numel() + 0 * batch.logprobs.sum()

TENSORS = ("targets", "weights", "logprobs", "sampler_logprobs")
"""


JUDGING = """
class Mine(Referee):
    async def activity(self, party, deed):
        return Verdict("well", {})
"""


def plugin(folder, source):
    (folder / "mine.py").write_text(f"from lifereward.plugins import *\n{source}")
    return "mine.py:Mine"


def test_all_three_go_through_the_loop_and_the_run_knows_their_code(cli, qwen, tmp_path):
    shutil.copy(EXAMPLE, tmp_path / "method.py")
    own = [
        "accept.rule=method.py:DailyChoices",
        "train.objective=method.py:Clipped",
        "referee.kind=method.py:Grudging",
    ]
    # Without top-k, the sampler draws from the very distribution that is trained.
    command = ["iterate", *wordless_loop(qwen), *own, "policy.sampling.top_k=0", "iterations=1"]
    run = tmp_path / "run"
    assert cli(*command, "--out", run).code == 0

    samples = rows(run / "iteration-1/samples.jsonl")
    turns = [turn for sample in samples for turn in sample["turns"]]
    assert turns and {turn["key"][3] for turn in turns} == {"day"}
    for turn in turns:
        values = {each["reply"]: each["value"] for each in turn["alternatives"]}
        leads = [100 * (value - fmean(values.values())) for value in values.values()]
        assert turn["weight"] and pytest.approx(turn["weight"]) in leads
    # Replaying the option that was chosen gives the score that the rollout really got.
    scores = {
        row["resident"]: row["score"]
        for row in rows(run / "iteration-1/decisions.jsonl")
        if row["branch"] == 0
    }
    for sample in samples:
        for turn in sample["turns"]:
            values = [alternative["value"] for alternative in turn["alternatives"]]
            assert scores[sample["resident"]] in values and len(set(values)) > 1

    (tmp_path / "watched.py").write_text(WATCHED)
    trained = cli("train", run, "train.objective=watched.py:Watched", "--out", "other", "--json")
    assert (trained.json["samples"], trained.json["loss"]) == (1, pytest.approx(7))
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert seen["logprobs"] == pytest.approx(seen["sampler_logprobs"], abs=1e-4)
    for (start, stop, alternatives), turn in zip(seen["turns"], samples[0]["turns"], strict=True):
        assert seen["targets"][start:stop] == samples[0]["input_ids"][turn["start"] : turn["stop"]]
        assert seen["weights"][start:stop] == pytest.approx([turn["weight"]] * (stop - start))
        assert len(alternatives) == 6 and all(a["ids"] for a in alternatives)

    exported = cli("export", run, "--as", "completions", "--out", "data", "--json").json
    assert exported["rows"] == sum(turn["weight"] > 0 for turn in turns)
    assert cli("export", run, "--out", "model").code == 0
    card = (tmp_path / "model/README.md").read_text()
    assert "method.py:DailyChoices" in card and str(tmp_path) not in card

    with (tmp_path / "method.py").open("a") as file:
        file.write("\nEDITED = True\n")
    refusal = cli(*command, "--out", run).refusal
    assert all(key in refusal for key in ("accept.rule", "train.objective", "referee.kind"))


def test_a_referee_changes_what_happens_but_only_within_the_rules(cli, tmp_path):
    generous = JUDGING.format("(Effect(money=10**6),)")
    assert cli(*BY_CHANCE, f"referee.kind={plugin(tmp_path, generous)}", "--out", "run").code == 0
    weeks = read_rollout(tmp_path / "run/iteration-1/rollout")
    events = [event for week in weeks for life in week.lives.values() for event in life.events]
    assert {(e.outcome, e.money) for e in events if e.kind == "activity"} == {("well", 400)}


def test_no_week_is_replayed_with_an_edited_referee(cli, tmp_path):
    kind = f"referee.kind={plugin(tmp_path, JUDGING.format('(Effect(mood=5),)'))}"
    assert cli(*BY_CHANCE, *FORKED, kind, "--out", "run").code == 0
    plugin(tmp_path, JUDGING.format("(Effect(mood=-5),)"))
    refusal = cli("score", "run", f"accept.rule={EXAMPLE}:DailyChoices").refusal
    assert refusal.startswith("referee.kind") and "edited" in refusal


def test_credit_with_no_weight_is_not_accepted(cli, tmp_path):
    source = """
from dataclasses import replace
class Mine(CreditRule):
    def assign(self):
        (credit, *_) = self.screen(self.rollout.groups[0]).credits
        return Selection([replace(credit, turns={0: TurnCredit(weight=0)})])
"""
    assert cli(*BY_CHANCE, *FORKED, "--out", "run").code == 0
    scored = cli("score", "run", f"accept.rule={plugin(tmp_path, source)}", "--json").json
    assert (scored["accepted"], scored["dropped_no_labels"]) == (0, 1)


def test_a_referee_gets_a_model_if_one_is_named(cli, tmp_path):
    kind = f"referee.kind={plugin(tmp_path, 'class Mine(ModelReferee): pass')}"
    assert "Set referee.model" in cli(*BY_CHANCE, kind).refusal
    own = cli(*BY_CHANCE, kind, "referee.model=any", "referee.engine=random").json
    assert own["digest"] == cli(*BY_CHANCE, "referee.kind=model").json["digest"]
    assert own["digest"] != cli(*BY_CHANCE).json["digest"]


@pytest.mark.parametrize(
    ("key", "source", "cause"),
    [
        ("accept.rule", "class Mine: pass", "subclass of lifereward.plugins.CreditRule"),
        ("accept.rule", "class Mine(CreditRule): pass", "must define assign"),
        ("train.objective", "class Mine(Objective): pass", "must define loss"),
        ("referee.kind", "class Other(Referee): pass", "Its classes are: Other"),
        (
            "referee.kind",
            "class Mine(Referee):\n    async def activity(self, party, deed): 1 / 0",
            "ZeroDivisionError at line 3",
        ),
        ("referee.kind", JUDGING.format("(Effect(mood=float('nan')),)"), "finite numbers"),
        ("referee.kind", JUDGING.format("()"), "one effect for each"),
        ("referee.kind", JUDGING.format("()").replace("well", "good"), "not 'good'"),
        ("referee.kind", "class Mine(Referee):\n    def __init__(*_): 1 / 0", "when it was made"),
    ],
)
def test_a_faulty_plugin_is_named_before_anything_is_written(cli, tmp_path, key, source, cause):
    refusal = cli(*BY_CHANCE, "--fork", f"{key}={plugin(tmp_path, source)}").refusal
    assert refusal.startswith(key) and cause in refusal
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ("[]", "must return a Selection"),
        ("Selection([replace(credit, weight=float('nan'))])", "finite numbers"),
        ("Selection([replace(credit, turns={999: TurnCredit()})])", "has no turn 999"),
    ],
)
def test_credit_that_cannot_be_trained_on_is_refused(cli, tmp_path, result, cause):
    source = f"""
from dataclasses import replace
class Mine(CreditRule):
    def assign(self):
        credit = self.screen(self.rollout.groups[0]).credits[0]
        return {result}
"""
    assert cli(*BY_CHANCE, *FORKED, "--out", "run").code == 0
    refusal = cli("score", "run", f"accept.rule={plugin(tmp_path, source)}").refusal
    assert refusal.startswith("accept.rule") and cause in refusal


def test_a_plug_in_waits_for_torch_only_if_it_asks_for_a_batch():
    loaded = "print('torch' in sys.modules)"
    script = f"import sys, lifereward.plugins as p; {loaded}; p.Batch; {loaded}"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\nTrue\n"
