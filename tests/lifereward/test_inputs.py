"""What a user gives stays where it belongs, through a whole command."""

import json

from tests.doubles import write_world

SHORT = ("world.weeks=1", "world.days=1", "--out", "a/b/run", "--json")


def test_no_name_leads_out_of_the_run_folder(cli, tmp_path):
    names = ["../../../up", "..", "a/b", "C:\\x", "run.json"]
    world = write_world(tmp_path / "w.yaml", names)
    settings = (f"world.name={world}", "world.agents=5", "policy.engine=random")
    assert cli("simulate", *settings, "wandb.mode=disabled", *SHORT).json["agents"] == 5
    run = tmp_path / "a/b/run"
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path.name for path in files if run not in path.parents] == ["w.yaml"]
    assert not {"up", "b", "x"} & {path.stem for path in run.rglob("*")}
    stored = "".join(path.read_text("utf-8") for path in files if run in path.parents)
    assert all(json.dumps(name) in stored for name in names)
