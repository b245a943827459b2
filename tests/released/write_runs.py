"""Writes the archive of small runs with which `test_released.py` opens what a release stored.

Run it with the release's own Python, from a checkout of that release:

    .venv/bin/python PATH/TO/write_runs.py PATH/TO/860004c.tar.xz
"""

import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

# Stored runs hold absolute paths. The tests put their own folder in this one's place.
ROOT = Path("/tmp/lifereward-release")
TINY = [
    *("policy.model=model", "policy.engine=transformers", "policy.dtype=float32"),
    *("world.agents=2", "world.weeks=1", "world.days=2", "fork.branches=3", "accept.margin=0"),
    *("eval.validation_worlds=2", "eval.test_worlds=2", "wandb.mode=disabled", "train.rank=4"),
]
BENCHMARKS = ["bench.names=[wellbeing]", "bench.limit=2", "bench.wellbeing.weeks=1"]
STEPS = ["bench.names=[]", "train.batch_size=1", "train.save_steps=2"]
RANDOM = ["policy.engine=random", "referee.kind=rules", "wandb.mode=disabled"]
COMMANDS = {
    "finished": ["iterate", *TINY, *BENCHMARKS],
    "stopped in a rollout": ["iterate", *TINY, *STEPS, "seed=1"],
    "stopped in training": ["iterate", *TINY, *STEPS, "seed=2"],
    "own prompts": ["simulate", *RANDOM, "world.agents=2", "world.prompts=prompts"],
    "town": ["simulate", "--config", "party", *RANDOM, "world.agents=2", "world.weeks=1"],
}
# Of these, only the digest of the lives is kept.
LIVES = {
    "quickstart": ["simulate", *RANDOM, "seed=5"],
    "forks": ["simulate", "--fork", *RANDOM, "world.weeks=3", "fork.lookahead=1", "fork.focal=2"],
    "full society": ["simulate", "--config", "decade", *RANDOM, "world.agents=8", "world.weeks=11"],
    "model referee": [
        *("simulate", "--config", "decade", *RANDOM, "referee.kind=model"),
        *("world.agents=6", "world.weeks=3"),
    ],
    "town": ["simulate", "--config", "party", *RANDOM, "world.agents=5", "world.weeks=2"],
}
# Each raises KeyboardInterrupt at the call of this number, as Ctrl-C would.
STOPS = {
    "stopped in a rollout": ("sim.rollout", "write_week", 11),
    "stopped in training": ("training.lora", "_save", 2),
}
_STOPPING = """
import importlib, itertools, sys
from lifereward.cli import main
module, name, at = importlib.import_module(sys.argv[1]), sys.argv[2], int(sys.argv[3])
real, calls = getattr(module, name), itertools.count(1)
def stopping(*arguments):
    if next(calls) == at:
        raise KeyboardInterrupt
    return real(*arguments)
setattr(module, name, stopping)
main(sys.argv[4:])
"""


def lifereward(*arguments, stop=None):
    start = ["-c", _STOPPING, *map(str, stop)] if stop else ["-m", "lifereward"]
    job = subprocess.run([sys.executable, *start, *arguments, "--json"], stdout=subprocess.PIPE)
    assert job.returncode == (130 if stop else 0)
    return None if stop else json.loads(job.stdout)


def main(archive):
    sys.path[0] = str(Path.cwd())
    from tests import tiny

    ROOT.mkdir()
    tiny.qwen(ROOT / "model")
    os.chdir(ROOT)
    Path("prompts").mkdir()
    Path("prompts/diary.jinja").write_text("Write a line in your diary.\n")
    index = {"root": str(ROOT), "runs": {}, "lives": {}}
    for name, command in COMMANDS.items():
        before = set(Path("runs").glob("*"))
        printed = lifereward(*command, stop=STOPS.get(name))
        (folder,) = set(Path("runs").glob("*")) - before
        if name in STOPS:  # what the release makes of it, undisturbed
            printed = lifereward(*command, "--out", f"scratch/{name}")
        index["runs"][name] = {"command": command, "folder": str(folder), "printed": printed}
    for name, command in LIVES.items():
        printed = lifereward(*command, "--out", f"scratch/lives of {name}")
        index["lives"][name] = {"command": command, "digest": printed["digest"]}
    Path("index.json").write_text(json.dumps(index, indent=2))

    def without_reports(member):
        member.uid = member.gid = member.mtime = 0
        member.uname = member.gname = ""
        return None if member.name.endswith("report.html") else member

    with tarfile.open(archive, "w:xz") as tar:
        for name in ("index.json", "model", "prompts", "runs"):
            tar.add(name, filter=without_reports)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
