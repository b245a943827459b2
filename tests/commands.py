"""Running the command line from tests."""

import base64
import hashlib
import json
import re
import zlib
from pathlib import Path
from typing import NamedTuple

import pytest
from safetensors.numpy import load_file

from lifereward.cli import main

ROOT = Path(__file__).parents[1]
LEAN = ROOT / "tests/lean"  # for PYTHONPATH
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PLAIN = ["train.loss=vocabulary", "train.whiten=false", "train.layers=null"]


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def refusal(self):
        """The one message that bad input gets."""
        assert self.code == 2, self.err
        assert not self.out and self.err.count("Error: ") == 1 and "Traceback" not in self.err
        return self.err.partition("Error: ")[2]


def small_loop(model):
    """With the rule `fork`, which its branches imply."""
    return [*small_run(model), "fork.branches=3", "accept.margin=0"]


def small_run(model):
    """With the default rule."""
    return [
        *(f"policy.model={model}", "policy.engine=transformers", "policy.dtype=float32"),
        *("world.agents=2", "world.weeks=1", "world.days=2"),
        *("eval.weeks=1", "eval.validation_worlds=2", "eval.test_worlds=2", "wandb.mode=disabled"),
        *("iterations=2", "eval.every=1", "world.sentences=1", "bench.names=[]"),
        "fork.worlds=1",
    ]


def wordless_loop(model):
    """Residents only choose. Without free text to decode, the loop is three times as fast."""
    return [*small_loop(model), "world.sentences=0"]


def compact(model):
    """The default rule, with no words."""
    return [*small_run(model), "world.sentences=0", "world.weeks=2", "train.rank=8"]


def succeed(*arguments):
    """Runs the command line in this process, for a fixture that outlasts a test."""
    with pytest.raises(SystemExit) as ended:
        main([str(argument) for argument in arguments])
    assert ended.value.code == 0


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(p.relative_to(folder)): hashlib.sha256(p.read_bytes()).digest() for p in files}


def trained_weights(run):
    """The digests of the adapters' and the optimiser's tensors. A file's header varies in order."""
    digests = {}
    for path in run.rglob("*.safetensors"):
        tensors = sorted(load_file(path).items())
        whole = b"".join(name.encode() + tensor.tobytes() for name, tensor in tensors)
        digests[str(path.relative_to(run))] = hashlib.sha256(whole).digest()
    return digests


def swap_validations(run):
    """Gives each of two trained checkpoints the validation lives of the other."""
    for first in list(run.glob("validation/checkpoint-1/world-*")):
        second, aside = run / "validation/checkpoint-2" / first.name, run / "aside"
        first.rename(aside)
        second.rename(first)
        aside.rename(second)


def unpacked(report):
    found = re.findall(r'id="pack-(\w+)">([^<]*)<', report.read_text("utf-8"))
    packs = {name: json.loads(zlib.decompress(base64.b64decode(text))) for name, text in found}
    return packs.pop("findings"), {int(number): pack for number, pack in packs.items()}


def verdict(run):
    return unpacked(run / "report.html")[0]["verdict"]


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]
