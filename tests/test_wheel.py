"""What is installed is the wheel, and not the checkout. `test_ranks.py` trains from it too."""

import json
import os
import subprocess
import sys
import tomllib

from tests.commands import ROOT

_MAIN = """
import sys
from importlib.metadata import Distribution

site, name, *arguments = sys.argv[1:]
(script,) = Distribution.at(f"{site}/{name}").entry_points.select(name="lifereward")
try:
    script.load()(arguments)
finally:
    ours = [m for n, m in sys.modules.items() if n.split(".")[0] in PACKAGES]
    assert all(module.__file__.startswith(site) for module in ours)
"""


def test_the_wheel_has_every_file_and_its_command_runs(wheel, tmp_path):
    packed = {str(path.relative_to(wheel)) for path in wheel.rglob("*")}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["importlinter"]["root_packages"]
    files = (path for package in packages for path in (ROOT / package).rglob("*"))
    wanted = {p for p in files if p.is_file() and "__pycache__" not in p.parts}
    assert {str(path.relative_to(ROOT)) for path in wanted} <= packed

    (info,) = wheel.glob("*.dist-info")
    main = [sys.executable, "-c", f"PACKAGES = {packages}{_MAIN}", wheel, info.name]
    settings = ["policy.engine=random", "wandb.mode=disabled"]
    job = subprocess.run(
        [*main, "eval", "--bench=general,wellbeing", "--limit=2", *settings, "--json"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(wheel)},
        capture_output=True,
        text=True,
    )
    assert job.returncode == 0, job.stderr
    assert json.loads(job.stdout)["rows"]
