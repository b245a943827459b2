"""The kernels for AMD processors, on whichever x86 processor runs the tests."""

import platform

import pytest
import torch

from runtime.engines.local.packed import PackedModel
from runtime.models import kernels
from tests import tiny


@pytest.mark.skipif(platform.machine() != "x86_64", reason="oneDNN's kernels are for x86")
def test_they_give_the_logits_that_transformers_gives(qwen, monkeypatch):
    ids = list(range(100, 160))
    with torch.no_grad():
        expected = tiny.load(qwen)(torch.tensor([ids])).logits[0]
    attended, attend = [], kernels.attend
    monkeypatch.setattr(kernels, "_on_amd", lambda: True)
    monkeypatch.setattr(kernels, "_has_avx512", lambda: True)
    monkeypatch.setattr(kernels, "attend", lambda *given: attended.append(1) or attend(*given))

    packed = PackedModel(tiny.load(qwen))

    torch.testing.assert_close(packed.logits(ids), expected, atol=1e-4, rtol=0)
    assert attended and type(packed.model.lm_head) is not torch.nn.Linear
