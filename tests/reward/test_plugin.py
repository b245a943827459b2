import pytest

from reward.rewards import load_reward
from reward.settings import RewardSettings
from runtime.errors import BadInput
from sim import tree
from tests.commands import ROOT, rows
from tests.doubles import cast, roll_out

CAST = cast()
EVERYONE = "def reward(rows):\n    return {{row['resident']: {} for row in rows}}\n"


@pytest.fixture(scope="module")
def rollout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rollout")
    roll_out(folder, [tree.Tree.unforked(CAST, 2)])
    return folder


def run(name, rollout):
    return load_reward(RewardSettings(name=name))(list(tree.read_rollout(rollout)))


def test_a_plugin_gets_the_stored_rows_without_conversations(rollout, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_rewards").mkdir()
    (tmp_path / "my_rewards" / "spy.py").write_text(
        EVERYONE.format("globals().update(got=rows) or 1")
    )
    assert run("my_rewards.spy:reward", rollout) == dict.fromkeys(CAST.names, 1)
    from my_rewards.spy import got

    stored = [row for path in sorted(rollout.glob("*/*.jsonl")) for row in rows(path)]
    inner = {"thread", "rulings", "by_partner", "memory", "readings"}
    assert got == [{key: row[key] for key in row.keys() - inner} for row in stored]


def test_the_example_tells_residents_apart(rollout):
    scores = run(f"{ROOT}/examples/good_neighbour.py:reward", rollout)
    assert scores.keys() == set(CAST.names) and len(set(scores.values())) > 1


def test_a_plugin_is_an_ordinary_module(rollout, tmp_path):
    (tmp_path / "my reward.py").write_text(
        "from __future__ import annotations\nimport dataclasses, numpy\n"
        "@dataclasses.dataclass\nclass Worth:\n    value: float\n"
        "if __name__ == '__main__':\n    raise SystemExit\n"
        + EVERYONE.format("numpy.float32(Worth(0.5).value)")
    )
    scores = run(f"{tmp_path}/my reward.py:reward", rollout)
    assert {(type(score), score) for score in scores.values()} == {(float, 0.5)}


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (None, "can't be read"),
        ("def rewards(rows): ...", "no function 'reward'. Its functions are: rewards."),
        ("def reward(rows)\n", "SyntaxError"),
        ("\nimport not_installed", "on import, it raised ModuleNotFoundError at line 2"),
        ("import sys; sys.exit(3)", "SystemExit"),
        ("def reward(): ...", "TypeError"),
        (EVERYONE.format("row['helth']"), "weeks 1 to 2 of world-1, it raised KeyError at line 2"),
        ("def reward(rows): return [1]", "it returned list"),
        ("def reward(rows): return {}", f"left out {CAST.names[0]}"),
        *(
            (EVERYONE.format(value), "finite number")
            for value in ("float('nan')", "-float('inf')", "10**400", "'0.5'", "None", "1j")
        ),
    ],
)
def test_a_fault_names_the_plugin_and_its_cause(rollout, tmp_path, code, cause):
    if code:
        (tmp_path / "mine.py").write_text(code)
    with pytest.raises(BadInput, match=r"^reward\.name: .*mine\.py") as refusal:
        run(f"{tmp_path}/mine.py:reward", rollout)
    assert cause in str(refusal.value) and "\n" not in str(refusal.value)


def test_a_missing_module_is_named(rollout):
    with pytest.raises(BadInput, match="no module 'not_installed'"):
        run("not_installed.rewards:reward", rollout)


def test_the_digest_follows_the_code_and_the_function_but_not_the_place(tmp_path):
    def digest(file, code, function="reward"):
        (tmp_path / file).write_text(EVERYONE.format(code) + "other = reward\n")
        return load_reward(RewardSettings(name=f"{tmp_path / file}:{function}")).digest

    assert digest("a.py", 1) == digest("b.py", 1)
    assert len({digest("a.py", 1), digest("a.py", 2), digest("a.py", 1, "other")}) == 3
