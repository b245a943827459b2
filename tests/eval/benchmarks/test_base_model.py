"""Who takes the seats beside an exported model."""

import json
import shutil
from pathlib import Path

import pytest
import torch

from eval.benchmarks.base_model import with_exported_base
from runtime.config.settings import RoleSettings
from runtime.engines.checks import check_gpus
from runtime.errors import BadInput
from runtime.models import exported, hardware
from runtime.models.exported import ExportedBase
from tests import tiny
from training.settings import overridden

ALL_SEATS = (
    "bench.names=[general,negotiation,wellbeing,coser]",
    *("bench.negotiation.opponent=model", "referee.kind=model", "bench.limit=1"),
)


@pytest.fixture
def base(qwen, tmp_path):
    return shutil.copytree(qwen, tmp_path / "models/base")


def export_of(base, **settings):
    """Stands in for an export, of which only the files matter here."""
    export = shutil.copytree(base, base.with_name("export"))
    ExportedBase.of(RoleSettings(model=str(base), **settings)).write(export, export)
    return export


def suite(model, *overrides):
    settings = overridden({}, "", [f"policy.model={model}", *overrides])
    base = with_exported_base(settings.policy, settings.bench.base)
    bench = settings.bench.model_copy(update={"base": base})
    return settings.model_copy(update={"bench": bench}).suite()


def beside_the_policy(found):
    return {seat: model for seat, model in found.seats.items() if seat != "policy"}


def test_every_seat_is_as_in_the_run_also_after_a_move_and_with_its_template(base, tmp_path):
    template = tmp_path / "own.jinja"
    template.write_text(f"Hello. {tiny.QWEN_TEMPLATE}")
    given = (*ALL_SEATS, "policy.template_args.tone=dry")
    in_the_run = beside_the_policy(suite(base, *given, f"policy.chat_template={template}"))
    assert in_the_run.keys() == {"base", "opponent", "judge", "referee"}
    shutil.copy(template, export_of(base, chat_template=template) / "chat_template.jinja")
    moved = base.parent.rename(tmp_path / "moved")
    assert beside_the_policy(suite(moved / "export", *given)) == in_the_run


def test_a_lost_base_is_refused_only_where_it_is_needed_and_can_be_named(base, gemma, tmp_path):
    export = export_of(base)
    moved = base.rename(tmp_path / "base")
    suite(export, "bench.names=[negotiation]", "bench.negotiation.opponent=mirror")
    needs_an_opponent = ("bench.names=[negotiation]", "bench.negotiation.opponent=model")
    suite(export, *needs_an_opponent, f"opponent.model={gemma}")
    for needs_it in (["bench.names=[general]"], needs_an_opponent):
        with pytest.raises(BadInput, match=r"no folder .* Set bench\.base\.model"):
            suite(export, *needs_it)
    named = suite(export, "bench.names=[general]", f"bench.base.model={moved}")
    assert named.roles["base"].model == str(moved)


def test_a_changed_base_is_refused(base):
    export, config = export_of(base), base / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"rms_norm_eps": 0.1}))
    with pytest.raises(BadInput, match="differs from the base in its config"):
        suite(export, "bench.names=[general]")


def test_the_base_of_an_adapter_on_an_export_is_the_export(base, tmp_path):
    export = export_of(base)
    found = suite(export, "bench.names=[general]", f"policy.adapter={tmp_path}")
    assert found.roles["base"].model == str(export)


def test_the_servers_of_an_export_and_its_base_share_one_gpu(base, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(hardware, "device", lambda: torch.device("cuda"))
    roles = suite(export_of(base), *ALL_SEATS, "policy.engine=vllm").roles
    check_gpus(list(roles.values()))
    assert roles["judge"].shares_engine_with(roles["base"])


@pytest.mark.parametrize(
    ("base", "export", "way"),
    [
        ("/home/ann/models/base", "/home/ann/out/mine", "../../models/base"),
        ("/home/ann/models/base", "/home/shared/mine", "../base"),
        ("/data/secret/base", "/scratch/mine", "../base"),
    ],
)
def test_an_export_gives_away_no_home_folder_and_no_whole_path(base, export, way, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: Path("/home/ann"))
    assert exported._way_to(Path(base), Path(export)) == way
