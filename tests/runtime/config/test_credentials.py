"""No key is stored or shown, wherever a user puts it."""

import pytest

from runtime.errors import BadInput, Stop
from training.settings import load_settings

KEY = "q7Zr2/Lm9x"  # of no known shape
SHAPED = "hf_" + "a1B2" * 8


@pytest.mark.parametrize(
    "setting",
    [
        f"policy.vllm.args=[--api-key, {KEY}]",
        f"policy.vllm.args=[--enforce-eager, --api_key={KEY}]",
        f"judge.vllm.args=[--hf-tok, {KEY}]",
        f"policy.vllm.args=--hf-token {KEY}",
        f"policy.vllm.args=[--otlp-traces-endpoint, 'http://me:{KEY}@127.0.0.1']",
        f"policy.vllm.url=http://me:{KEY}@127.0.0.1",
        f"policy.vllm.url=http://127.0.0.1/v1?api_key={KEY}",
        f"policy.vllm.url=http://127.0.0.1/{SHAPED}/v1",
        f"policy.vllm=http://me:{KEY}@127.0.0.1",
        f"policy.openai=http://127.0.0.1/{'v' * 30}/{SHAPED}",
        f"policy.model=https://{SHAPED}@127.0.0.1/model",
        f"policy.template_args.token={SHAPED}",
        f"http://127.0.0.1:8000 --api-key {KEY}",
        SHAPED,
    ],
)
def test_a_key_among_the_settings_is_refused_and_not_repeated(setting):
    with pytest.raises(BadInput) as refused:
        load_settings("quickstart", [setting])
    assert KEY[:5] not in str(refused.value) and SHAPED[:7] not in str(refused.value)


@pytest.mark.parametrize(
    "setting",
    [
        "policy.vllm.args=[--hf-overrides, '{}', --api-server-count, 2, --tokenizer, anything]",
        "policy.vllm.url=http://127.0.0.1:8000/run/@team/v1",
        "policy.model=sk-telecom/task-0123456789abcdef0123456789",
    ],
)
def test_what_only_resembles_one_is_taken(setting, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "anything")
    assert load_settings("quickstart", [setting]) != load_settings("quickstart")


def test_a_key_of_the_environment_is_known_whatever_its_shape(monkeypatch):
    monkeypatch.setenv("MY_TOKEN", f"{KEY * 2}\n")
    assert str(Stop(f"It said: {KEY * 2}!")) == "It said: [key]!"
    with pytest.raises(BadInput, match=r"wandb\.entity: holds an API key"):
        load_settings("quickstart", [f"wandb.entity={KEY * 2}"])
