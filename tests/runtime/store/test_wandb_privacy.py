import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.store.wandb.privacy import LEFT_OUT, public_settings, without_places


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("/home/ann/my models/qwen", "qwen"),
        ("/home/ann/reward.py:kind", "reward.py:kind"),
        ("12 cases, judge: /home/ann/my models/qwen, limit=3", "12 cases, judge: qwen, limit=3"),
        ("url=http://gpu7.lab:8000/v1 is down", f"url={LEFT_OUT} is down"),
        ("Qwen/Qwen3-8B", "Qwen/Qwen3-8B"),
        ("bench/negotiation/payoff and/or 1 / 2", "bench/negotiation/payoff and/or 1 / 2"),
    ],
)
def test_places_go_and_names_stay(text, sent):
    assert without_places({"rows": [{"cell": text, "n": 1}]}) == {"rows": [{"cell": sent, "n": 1}]}


@given(st.sampled_from(["", "a: ", "a=", "('", "in "]), st.text("ab .-é/", max_size=8))
def test_no_folder_of_a_full_path_is_left(before, folder):
    assert "secret" not in without_places(f"{before}/secret{folder}/{folder}secret/model")


@pytest.mark.parametrize("texts", [False, True])
def test_settings_keep_what_compares_runs(texts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret/model").mkdir(parents=True)
    role = {
        "model": "secret/model",
        "template_args": {"system": "Ann is ill.", "effort": "low"},
        "vllm": {"args": ["--host", "gpu7"], "replicas": 2},
    }
    assert public_settings(role, texts) == {
        "model": "model",
        "template_args": {"system": "Ann is ill." if texts else LEFT_OUT, "effort": "low"},
        "vllm": {"args": [LEFT_OUT, LEFT_OUT], "replicas": 2},
    }
