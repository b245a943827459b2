import pytest
import torch

from runtime.distributed import process_group
from runtime.engines.checks import check_gpus, check_roles
from runtime.engines.vllm.command import child_environment
from runtime.engines.vllm.placement import place
from runtime.errors import BadInput
from training.settings import load_settings

HALF = "vllm.args=[--gpu_memory_utilization=0.45]"


@pytest.fixture
def gpus(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return lambda count: monkeypatch.setattr(torch.cuda, "device_count", lambda: count)


def settings(overrides):
    given = ["policy.engine=vllm", "referee.kind=model", *overrides.split()]
    return load_settings("quickstart", given)


def roles(overrides):
    loaded = settings(overrides)
    return [loaded.policy, loaded.referee.resolved(loaded.policy)]


@pytest.mark.parametrize(
    ("visible", "ranks", "overrides", "policy", "referee"),
    [
        (0, 2, "", [()], None),
        (0, 1, "policy.vllm.replicas=2", [(), ()], None),
        (8, 1, "", [(0,)], None),
        (2, 4, "", [(0,), (1,)], None),
        (8, 1, "policy.vllm.tensor_parallel=2", [(0, 1)], None),
        (8, 1, "policy.vllm.replicas=2", [(0,), (1,)], None),
        (8, 4, "policy.vllm.args=[--tensor-parallel-size,2]", [(0, 1), (2, 3)], None),
        (8, 1, "policy.vllm.args=[-pp=2] policy.vllm.tensor_parallel=2", [(0, 1, 2, 3)], None),
        (8, 1, "policy.vllm.gpus=[5,3] referee.engine=vllm", [(5,), (3,)], None),
        (8, 3, "referee.vllm.gpus=[1]", [(0,), (2,)], [(1,)]),
        (8, 1, "referee.vllm.gpus=[0]", [(1,)], [(0,)]),
        (8, 1, "policy.vllm.replicas=2 referee.vllm.gpus=[0]", [(1,), (2,)], [(0,)]),
        (8, 5, "policy.vllm.tensor_parallel=2 referee.vllm.gpus=[0,1]", [(2, 3)], [(0, 1)]),
        (8, 1, "policy.vllm.gpus=[0,2] referee.model=b", [(0,), (2,)], [(1,)]),
        (8, 1, "policy.vllm.gpus=[0] referee.engine=vllm referee.dtype=float32", [(0,)], [(1,)]),
        (1, 1, f"policy.{HALF} referee.model=b referee.{HALF}", [(0,)], [(0,)]),
    ],
)
def test_who_gets_which_gpus(gpus, visible, ranks, overrides, policy, referee):
    gpus(visible)
    both = roles(overrides)
    with process_group.as_current(process_group.ProcessGroup(size=ranks, local_size=ranks)):
        check_gpus(both)
        assert place(both[0], both) == policy
        assert (None if both[1].shares_engine_with(both[0]) else place(both[1], both)) == referee


@pytest.mark.parametrize(
    ("visible", "overrides", "message"),
    [
        (0, "policy.vllm.gpus=[0]", "policy.vllm.gpus: there is no GPU 0"),
        (2, "referee.vllm.gpus=[2]", "referee.vllm.gpus: .* from 0 to 1"),
        (2, "policy.vllm.gpus=[1,1]", "policy.vllm.gpus: names a GPU twice"),
        (2, "policy.vllm.gpus=[-1]", "policy.vllm.gpus.0: .* greater than or equal to 0"),
        (4, "policy.vllm.gpus=[0,1,2] policy.vllm.tensor_parallel=2", "don't divide"),
        (4, "policy.vllm.gpus=[0,1] policy.vllm.replicas=3", "policy.vllm.replicas: .* hold 2"),
        (2, "policy.vllm.tensor_parallel=4", "policy.vllm.tensor_parallel: needs 4 GPUs"),
        (2, "policy.vllm.replicas=3", "policy.vllm.replicas: needs 3 GPUs"),
        (4, "policy.vllm.args=[-tp,4] policy.vllm.tensor_parallel=2", "contradicts"),
        (4, "policy.vllm.args=[-tp]", "policy.vllm.args: .* positive number"),
        (2, "referee.model=b", "referee.vllm.gpus: .* 184% of GPU 0"),
        (1, f"referee.vllm.gpus=[0] referee.{HALF}", "137% of GPU 0"),
        (2, "referee.vllm.replicas=2", "referee.vllm.replicas: .* referee.vllm.gpus"),
        (2, "policy.vllm.url=http://127.0.0.1:1 policy.vllm.gpus=[0]", "servers that we start"),
    ],
)
def test_what_has_no_room_is_refused(gpus, visible, overrides, message):
    gpus(visible)
    with pytest.raises(BadInput, match=message):
        check_gpus(roles(overrides))


@pytest.mark.parametrize(
    ("overrides", "policy"),
    [
        ("", [(2,), (3,), (4,)]),
        ("policy.vllm.tensor_parallel=2", [(2, 3)]),
        ("referee.vllm.gpus=[3]", [(2,), (4,)]),
        ("policy.vllm.gpus=[1,2]", None),
        ("policy.vllm.replicas=4", None),
    ],
)
def test_with_overlap_servers_keep_off_the_ranks_gpus(gpus, overrides, policy):
    gpus(5)
    both = roles(overrides)
    with process_group.as_current(process_group.ProcessGroup(size=2, local_size=2)):
        if policy:
            assert place(both[0], both, overlap=True) == policy
        else:
            with pytest.raises(BadInput, match=r"overlap: GPU \d is a rank's"):
                check_gpus(both, overlap=True)


def test_the_checks_before_any_work_cover_every_role(gpus, qwen, monkeypatch):
    gpus(2)
    monkeypatch.setenv("LIFEREWARD_VLLM", "/bin/sh")
    with pytest.raises(BadInput, match=r"referee\.vllm\.gpus"):
        check_roles(roles(f"policy.model={qwen} referee.vllm.gpus=[2]"))
    suite = settings(f"policy.model={qwen} bench.names=[coser] judge.vllm.gpus=[2]").suite()
    with pytest.raises(BadInput, match=r"judge\.vllm\.gpus"):
        suite.check(suite.roles)


def test_indices_count_among_the_visible_gpus(gpus, monkeypatch):
    gpus(3)
    assert child_environment({}, "key", (2, 0))["CUDA_VISIBLE_DEVICES"] == "2,0"
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "GPU-aa, GPU-bb,GPU-cc")
    assert child_environment({}, "key", (1, 2))["CUDA_VISIBLE_DEVICES"] == "GPU-bb,GPU-cc"
