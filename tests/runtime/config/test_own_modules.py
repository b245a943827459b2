"""A plug-in is known by its syntax, and by the user's own modules that it imports."""

import importlib
import os
import shutil
import sys

import pytest

from lifereward.shadowing import PACKAGES
from runtime.config import own_modules
from runtime.config.plugins import UserCode
from runtime.config.syntax import syntax_digest
from runtime.errors import BadInput

PACKAGE = {
    "mine/__init__.py": "VALUE = 1",
    "mine/rewards.py": """
import importlib, json, yaml, mine, outside
from reward.life import score
from . import near

def total():
    from .deep.late import VALUE
    by_name = importlib.import_module("by_name")
    return mine.VALUE + outside.VALUE + near.VALUE + VALUE + by_name.VALUE
""",
    "mine/near.py": "from further import VALUE",
    "mine/deep/late.py": "VALUE = 1",
    "mine/unused.py": "VALUE = 1",
    "outside.py": "VALUE = 1",
    "further.py": "VALUE = 1",
    "by_name.py": "VALUE = 1",
}
USED = ["mine/__init__.py", "mine/deep/late.py", "outside.py", "further.py", "by_name.py"]
WITH_HELPER = "import helper\ndef total(): return helper.VALUE"
VARIED = """
@decorated
class A(B, metaclass=C):
    async def f(self, a, /, *b, c=0, d=None, **e) -> "é":
        match a:
            case {"k": [None, *rest]} | False:
                return f"{a!r:>{c}} and " "more " f"{b}", {**e, 1: b"x"}, u"", 1j, ...
"""


@pytest.fixture(autouse=True)
def imports_are_undone(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(own_modules._FINDER, "modules", {})
    before = set(sys.modules)
    yield
    for name in set(sys.modules) - before:
        if str(tmp_path) in repr(sys.modules[name].__spec__):
            del sys.modules[name]


def write(folder, files):
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source)
        os.utime(folder / name, (1e9, 1e9))  # so that Python trusts its bytecode after an edit
    importlib.invalidate_caches()


def load(source):
    return UserCode(f"{source}:total", "reward.name", "function")


@pytest.mark.parametrize("edited", USED)
def test_an_edit_to_any_module_changes_the_digest_and_what_runs(tmp_path, edited):
    write(tmp_path, PACKAGE)
    sys.path.insert(0, str(tmp_path))
    assert importlib.import_module("mine.rewards").total() == 5
    write(tmp_path, {edited: "VALUE = 2"})
    first = load("mine.rewards")
    assert first.found() == 6
    write(tmp_path, {edited: "VALUE = 3"})
    second = load("mine.rewards")
    write(tmp_path, {edited: "VALUE = 4"})
    assert second.found() == 7
    assert first.digest == second.digest and first.modules_digest != second.modules_digest


def test_the_place_comments_and_unused_modules_dont_count(tmp_path):
    write(tmp_path / "here", PACKAGE)
    sys.path.insert(0, str(tmp_path / "here"))
    first = load("mine.rewards")
    installed = shutil.move(tmp_path / "here", tmp_path / "there")
    sys.path[0] = str(installed)
    edits = {
        "mine/unused.py": "VALUE = 2",
        "outside.py": '"""A docstring."""\nVALUE = (1)  # a comment',
        "mine/rewards.py": PACKAGE["mine/rewards.py"].replace('"', "'"),
    }
    write(installed, edits)
    second = load("mine.rewards")
    assert first.digest != second.digest
    assert (first.syntax_digest, first.modules_digest) == (
        second.syntax_digest,
        second.modules_digest,
    )


def test_an_installed_plugin_counts_its_own_package_but_no_other(tmp_path):
    write(tmp_path, PACKAGE | {"mine-1.0.dist-info/RECORD": ""})
    sys.path.insert(0, str(tmp_path))
    found = own_modules.find_own_modules(["mine.rewards"], "mine")
    assert set(found) == {"mine", "mine.rewards", "mine.near", "mine.deep", "mine.deep.late"}


@pytest.mark.parametrize("line", ["from . import *", "import_module(f'mine.{name}')"])
def test_an_import_that_may_be_of_any_module_counts_the_whole_package(tmp_path, line):
    write(tmp_path, PACKAGE | {"mine/rewards.py": line})
    sys.path.insert(0, str(tmp_path))
    assert "mine.unused" in own_modules.find_own_modules(["mine.rewards"])


def test_each_file_imports_what_lies_beside_it(tmp_path):
    for value in (1, 2):
        write(tmp_path / str(value), {"plugin.py": WITH_HELPER, "helper.py": f"VALUE = {value}"})
    one, two = (load(tmp_path / f"{value}/plugin.py") for value in (1, 2))
    assert (one.found(), two.found()) == (1, 2) and one.modules_digest != two.modules_digest


def test_a_file_beside_a_plugin_shadows_nothing(tmp_path):
    names = ("sim", "colorsys", "yaml", "sys")
    write(tmp_path, {f"{name}.py": "raise SystemExit" for name in names})
    write(tmp_path, {"reward.py": f"import reward.life, {', '.join(names)}\ndef total(): ..."})
    assert load(tmp_path / "reward.py").modules_digest == ""
    assert set(own_modules.OUR_PACKAGES) == {"lifereward", *PACKAGES}


def test_a_folder_that_the_plugin_adds_to_the_path_counts(tmp_path):
    adding = f"import sys; sys.path.append({str(tmp_path / 'lib')!r})\n"
    write(tmp_path, {"plugin.py": adding + WITH_HELPER, "lib/helper.py": "VALUE = 1"})
    first = load(tmp_path / "plugin.py")
    assert first.modules_digest == load(tmp_path / "plugin.py").modules_digest != ""


def test_an_unedited_module_keeps_its_state_and_can_be_reloaded(tmp_path, monkeypatch):
    monkeypatch.setattr(own_modules, "_edited_in_this_process", lambda modules: False)
    write(tmp_path, {"plugin.py": WITH_HELPER, "helper.py": "VALUE = 1"})
    sys.path.insert(0, str(tmp_path))
    helper = importlib.import_module("helper")
    helper.VALUE = 9
    assert [load("plugin").found() for _ in range(2)] == [9, 9]
    write(tmp_path, {"helper.py": "VALUE = 22"})
    assert importlib.reload(helper).VALUE == 22


def test_a_fault_in_a_module_is_one_message(tmp_path):
    write(tmp_path, {"plugin.py": WITH_HELPER, "helper.py": "VALUE = ("})
    with pytest.raises(BadInput, match="on import, it raised SyntaxError at line 1"):
        load(tmp_path / "plugin.py")


def test_a_deleted_module_is_missed(tmp_path):
    write(tmp_path, {"plugin.py": WITH_HELPER, "helper.py": "VALUE = 1"})
    load(tmp_path / "plugin.py")
    (tmp_path / "helper.py").unlink()
    with pytest.raises(BadInput, match="No module named 'helper'"):
        load(tmp_path / "plugin.py")


def test_the_syntax_digest_is_the_same_in_every_python():
    assert syntax_digest(VARIED.encode()) == "e20c36f77d949f53"


def test_the_syntax_digest_tells_programs_apart():
    values = [
        "0",
        "0.0",
        "False",
        "None",
        "''",
        "b''",
        "[]",
        "()",
        "'a'",
        "a",
        "f'{a}'",
        "f'{a!r}'",
    ]
    values += ["a[b:]", "a[:b]", "[[a], b]", "[[a, b]]", "a - b", "b - a", "{**a}", "{None: a}"]
    sources = [f"x = {value}" for value in values] + ["if a:\n b\n c", "if a:\n b\nc"]
    assert len({syntax_digest(source.encode()) for source in sources}) == len(sources)
