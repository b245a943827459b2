"""Which W&B run a folder logs to, and who decides."""

import os
import shutil
from dataclasses import replace

import pytest

from runtime.config.settings import WandbSettings
from runtime.store.folder import RunFolder
from runtime.store.tracking import Tracker
from runtime.store.wandb.connection import several_runs
from runtime.store.wandb.identity import Identity
from tests.wandb_files import logged_rows, records


@pytest.fixture
def job(tmp_path, monkeypatch):
    """Opens and closes a job on the folder of that name, and returns its W&B run, if any."""
    monkeypatch.chdir(tmp_path)

    def run(name, variables=None, parent=None, **settings):
        folder = RunFolder(tmp_path / name)
        folder.root.mkdir(exist_ok=True)
        if not folder.manifest.exists():
            folder.manifest.write_text(name)
        before = len(records(folder.root, "run"))
        with monkeypatch.context() as patch:
            for key, value in (variables or {}).items():
                patch.setenv(f"WANDB_{key}", value)
            tracker = Tracker(folder)
            origin = parent and (RunFolder(tmp_path / parent), parent)
            tracker.connect(WandbSettings(**settings), folder.manifest.read_text(), {}, origin)
            tracker.record("train", 1, {"loss": 1})
            tracker.close(failed=False)
        return next(iter(records(folder.root, "run")[before:]), None)

    return run


def place(run):
    return run.entity, run.project, run.run_id, run.run_group, run.job_type, run.display_name


def test_wandbs_variables_are_honoured_and_a_resume_without_them_stays_in_the_run(job):
    names = ("ENTITY", "PROJECT", "RUN_ID", "RUN_GROUP", "JOB_TYPE", "NAME")
    first = job("a", {name: name.lower() for name in names} | {"TAGS": "x,y", "NOTES": "why"})
    assert place(first) == tuple(name.lower() for name in names) == place(job("a"))
    assert (list(first.tags), first.notes) == (["x", "y"], "why")


def test_our_keys_come_before_the_variables_and_those_before_the_settings_file(job, tmp_path):
    (tmp_path / "wandb").mkdir()
    (tmp_path / "wandb/settings").write_text("[default]\nentity = filed\nproject = filed\n")
    run = job("a", {"PROJECT": "variable", "RUN_GROUP": "variable"}, group="key")
    assert (run.entity, run.project, run.run_group) == ("filed", "variable", "key")
    assert job("a", {"PROJECT": "variable"}, project="key").project == "key"
    assert len(logged_rows(tmp_path / "a")) == 2  # another project's run lacks the history


def test_each_way_of_turning_it_off(job, tmp_path, monkeypatch):
    assert not job("a", {"DISABLED": "True"}) and not job("a", {"MODE": "disabled"})
    monkeypatch.delenv("WANDB_MODE")
    monkeypatch.setenv("WANDB_BASE_URL", "http://127.0.0.1:9")
    (tmp_path / "wandb").mkdir()
    (tmp_path / "wandb/settings").write_text("[default]\nmode = disabled\n")
    assert not job("a")
    assert job("a", {"DISABLED": "true"}, mode="offline")


def test_wandb_dir_takes_the_logs(job, tmp_path, capsys):
    assert not job("a", {"DIR": str(tmp_path / "logs")})
    assert logged_rows(tmp_path / "logs") and f"{tmp_path}/logs/wandb/" in capsys.readouterr().err


def test_a_lingering_run_id_takes_over_no_run_and_mixes_none(job, tmp_path, capsys):
    given = {"RUN_ID": "given"}
    assert job("a").run_id == job("a", given).run_id == "a"
    assert "WANDB_RUN_ID is ignored" in capsys.readouterr().err
    assert job("b", given).run_id == "given"
    shutil.copytree(tmp_path / "b", tmp_path / "copy")
    assert "given" not in (job("copy", given).run_id, job("control", given, parent="b").run_id)


def test_a_sweep_gets_the_whole_run_and_keeps_it(job, tmp_path):
    job("a")
    swept = job("a", {"SWEEP_ID": "s", "RUN_ID": "trial", "PROJECT": "sweeps"}, project="own")
    assert (swept.run_id, swept.project, swept.sweep_id) == ("trial", "sweeps", "s")
    assert place(job("a", project="own")) == place(swept)
    assert len(logged_rows(tmp_path / "a")) == 2


def test_controls_are_in_their_parents_project_and_group(job):
    parent, other = job("a", {"PROJECT": "study"}), job("b")
    job("control", parent="a", mode="disabled")
    for run in (job("control"), job("of-the-control", parent="control")):
        assert (run.project, run.run_group) == ("study", parent.run_group)
    assert parent.run_group not in ("", other.run_group)
    assert job("apart", parent="a", group="own").run_group == "own"


@pytest.mark.parametrize("mode", ["offline", "disabled"])
def test_a_copy_stands_alone_and_a_moved_folder_keeps_its_run(job, tmp_path, mode):
    job("a", mode=mode)
    shutil.copytree(tmp_path / "a", tmp_path / "copy", ignore=shutil.ignore_patterns("*run-*"))
    (tmp_path / "a").rename(tmp_path / "moved")
    copy, moved = job("copy"), job("moved")
    assert moved.run_id == "a" != copy.run_id and moved.run_group != copy.run_group
    assert len(logged_rows(tmp_path / "copy")) == len(logged_rows(tmp_path / "moved")) == 1


def test_between_file_systems_a_folder_has_moved_once_its_original_is_gone(tmp_path):
    original, other = RunFolder(tmp_path / "a"), RunFolder(tmp_path / "b")
    original.root.mkdir()
    identity = Identity.of(original, "abc")
    replace(identity, place=replace(identity.place, device=-1)).write(original)
    shutil.copytree(original.root, other.root)
    assert Identity.of(other, "abc").id != "abc"
    shutil.rmtree(original.root)
    assert Identity.of(other, "abc").id == "abc"


def test_a_study_hides_the_variables_that_name_one_run(cli, monkeypatch):
    monkeypatch.setenv("WANDB_RUN_ID", "given")
    assert "ignores WANDB_RUN_ID" in cli("study", "missing.yaml").err
    with several_runs():
        assert "WANDB_RUN_ID" not in os.environ
    assert os.environ["WANDB_RUN_ID"] == "given"
