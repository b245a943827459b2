"""A user's own modules may have the names of our packages."""

import subprocess
import sys

import pytest

from lifereward.shadowing import PACKAGES

SCRIPT = """
import asyncio
import reward  # one of the user's comes first, and the others later
import lifereward
from lifereward.benchmarks import Benchmark
from lifereward.plugins import Referee
from lifereward.town import open_town
import configs, eval, runtime, sim, training

assert all(module.MINE for module in (configs, eval, reward, runtime, sim, training))
by_chance = ["policy.engine=random", "wandb.mode=disabled", "world.agents=2"]
run = lifereward.simulate("quickstart", [*by_chance, "reward.name=reward:reward"])["run"]
print(lifereward.score(run)["score"])

async def step():
    async with open_town("party", by_chance) as town:
        print(len((await town.step())["residents"]))

asyncio.run(step())
"""
MODULE = """
MINE = True

def reward(rows):
    return {row["resident"]: 42 for row in rows}
"""


def python(folder, *arguments):
    return subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)


def test_both_the_users_modules_and_ours_are_found(tmp_path):
    for name in PACKAGES:
        (tmp_path / f"{name}.py").write_text(MODULE)
    (tmp_path / "script.py").write_text(SCRIPT)
    job = python(tmp_path, "script.py")
    assert job.stdout.split() == ["42.0", "2"], job.stderr


def test_a_users_script_of_such_a_name_is_never_run_by_us(tmp_path):
    for name in PACKAGES:
        (tmp_path / f"{name}.py").write_text(f"raise SystemExit('{name}.py was run')")
    benchmarks = ["--bench", "negotiation,wellbeing", "--limit", "2", "wandb.mode=disabled"]
    job = python(tmp_path, "-m", "lifereward", "eval", *benchmarks, "policy.engine=random")
    assert job.returncode == 0 and "negotiation: 2 cases" in job.stdout, job.stderr


@pytest.mark.parametrize(("module", "works"), [("mine", True), ("life", False)])
def test_a_users_package_works_unless_it_has_a_module_of_ours(tmp_path, module, works):
    (tmp_path / "reward").mkdir()
    (tmp_path / "reward/__init__.py").touch()
    (tmp_path / f"reward/{module}.py").write_text(MODULE)
    job = python(tmp_path, "-c", f"import lifereward; from reward.{module} import MINE")
    assert (job.returncode == 0) == works
    assert works or "has a module 'life'" in job.stderr
