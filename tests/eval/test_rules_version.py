import shutil
from dataclasses import replace

import pytest

from eval.rules import version
from eval.rules.version import PARTS, part_digest, rules_version
from sim.settings import EnvironmentSettings, WorldSettings
from sim.state import upkeep
from tests.commands import ROOT

PLAIN = EnvironmentSettings(WorldSettings())
DEALINGS = replace(PLAIN, world=WorldSettings(dealings=True))


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A copy of the code whose numbers are digested."""
    for package in ("sim", "reward"):
        shutil.copytree(ROOT / package, tmp_path / package)
    monkeypatch.setattr(version, "_ROOT", tmp_path)
    monkeypatch.setattr(version, "part_digest", part_digest.__wrapped__)

    def edit(file, old, new):
        text = (tmp_path / file).read_text()
        assert old in text
        (tmp_path / file).write_text(text.replace(old, new))

    return edit


@pytest.mark.parametrize("part", PARTS)
def test_the_shipped_rules_have_a_number(part):
    assert part_digest(part) in version._VERSIONS, "list the new digest in eval/rules/version.py"


def test_other_logic_with_the_same_numbers_is_another_version(source, monkeypatch):
    monkeypatch.setattr(upkeep, "wage", lambda job, resident: job.wage)
    assert rules_version(PLAIN).startswith("edited-")


@pytest.mark.parametrize("weeks", [11, -10])
def test_a_number_counts_even_in_a_rule_that_no_trial_meets(source, weeks):
    source("sim/state/upkeep.py", "_NEWS_WEEKS = 10", f"_NEWS_WEEKS = {weeks}")
    assert rules_version(PLAIN).startswith("edited-")


def test_neither_a_refactoring_nor_an_unused_part_counts(source, tmp_path):
    source("sim/state/upkeep.py", "_INTEREST = 0.02", "from sim.state.prices import _INTEREST")
    (tmp_path / "sim/state/prices.py").write_text("_INTEREST = 0.02")
    source("sim/state/upkeep.py", "retainer", "weekly_pay")
    source("sim/state/dealings.py", "\ndef ", "\nLIMIT = 77\ndef ")
    assert rules_version(PLAIN) == "1" != rules_version(DEALINGS)
