"""What is installed is the wheel, and not the checkout."""

import json
import os
import subprocess
import sys
import tomllib
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.commands import ROOT, wordless_loop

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


@pytest.mark.long
def test_the_wheel_has_every_file_and_runs_the_main_job(qwen, tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")
        packed = set(archive.namelist())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["importlinter"]["root_packages"]
    files = (path for package in packages for path in (ROOT / package).rglob("*"))
    wanted = {p for p in files if p.is_file() and "__pycache__" not in p.parts}
    assert {str(path.relative_to(ROOT)) for path in wanted} <= packed

    (info,) = site.glob("*.dist-info")
    main = [sys.executable, "-c", f"PACKAGES = {packages}{_MAIN}", site, info.name]
    settings = [*wordless_loop(qwen), "iterations=1", "bench.names=[general]", "bench.limit=1"]
    job = subprocess.run(
        [*main, "iterate", *settings, "--json"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert job.returncode == 0, job.stderr
    assert json.loads(job.stdout)["benchmarks"]
