"""The shipped objectives, against TRL's on a fixed batch and against their known optimum."""

import asyncio
import math

import pytest
import torch
from datasets import Dataset
from trl import DPOConfig, DPOTrainer, GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from reward.credit import Alternative, TurnCredit
from runtime.config.settings import RoleSettings, Sampling
from runtime.engines.pool import running
from runtime.llm.conversation import NO_LABEL, Conversation
from runtime.llm.requests import Choice, Fields, Request, Text
from tests import tiny
from tests.fitting import plain
from training.trainer.samples import count_labels, examples_of
from training.trainer.trainer import Trainer

PROMPTS = [[5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]]
REPLIES = [[20, 21, 22], [23, 24, 25], [26, 27, 28]]
QUIET = {"use_cpu": True, "bf16": False, "report_to": [], "gradient_checkpointing": False}


@pytest.fixture(scope="module")
def adapter(qwen, tmp_path_factory):
    return tiny.adapter(qwen, tmp_path_factory.mktemp("adapter"), seed=1, scale=0.2)


def example(prompt, reply, **more):
    return {"input_ids": prompt + reply, "labels": [NO_LABEL] * len(prompt) + reply, **more}


def trainable(qwen, adapter):
    model = tiny.load(qwen, adapter)
    for name, weight in model.named_parameters():
        weight.requires_grad_("lora_" in name)
    return model


def gradients(model):
    found = {n: w.grad for n, w in model.named_parameters() if w.grad is not None}
    return torch.cat([found[name].flatten() for name in sorted(found)])


def ours(qwen, adapter, examples, divisor, temperature=1.0, **settings):
    sampling = Sampling(temperature=temperature, top_k=0)
    policy = RoleSettings(model=qwen, dtype="float32", adapter=adapter, sampling=sampling)
    trainer = Trainer(policy, plain(**settings))
    loss = trainer._loss(trainer.objective.select(examples)) / divisor
    loss.backward()
    return loss.item(), gradients(trainer._model)


def assert_same(own, loss, model):
    loss.backward()
    assert own[0] == pytest.approx(loss.item(), abs=1e-5)
    assert own[1].norm() > 1e-3
    torch.testing.assert_close(own[1], gradients(model), atol=1e-5, rtol=1e-3)


def test_sft_is_trls(qwen, adapter, tmp_path):
    examples = [example(*pair) for pair in zip(PROMPTS, REPLIES, strict=True)]
    own = ours(qwen, adapter, examples, count_labels(examples), objective="sft")
    model = trainable(qwen, adapter)
    config = SFTConfig(tmp_path, dataset_kwargs={"skip_prepare_dataset": True}, **QUIET)
    theirs = SFTTrainer(model, config, train_dataset=Dataset.from_list(examples))
    batch = {key: torch.tensor([each[key] for each in examples]) for key in examples[0]}
    batch["attention_mask"] = torch.ones_like(batch["input_ids"])
    assert_same(own, theirs.compute_loss(model, batch), model)


def test_grpo_is_trls(qwen, adapter, tmp_path):
    temperature, advantages = 0.8, [1.0, -0.5, 2.0]
    ids = torch.tensor(PROMPTS), torch.tensor(REPLIES)

    def logprobs(model):
        with torch.no_grad():
            logits = model(torch.cat(ids, 1)).logits[:, 3:-1] / temperature
        return logits.log_softmax(-1).gather(-1, ids[1][..., None])[..., 0]

    model = trainable(qwen, adapter)
    # Some ratios are within the clip, and some beyond it on either side.
    sampled = logprobs(model) + torch.tensor([[0.1, -0.5, 0.5]])
    rows = zip(PROMPTS, REPLIES, advantages, sampled.tolist(), strict=True)
    examples = [example(p, r, weight=weight, logprobs=old) for p, r, weight, old in rows]
    own = ours(qwen, adapter, examples, 9, temperature, objective="grpo", kl=0.3, clip=0.2)

    settings = {"beta": 0.3, "epsilon": 0.2, "loss_type": "bnpo", "temperature": temperature}
    theirs = GRPOTrainer(
        model,
        reward_funcs=lambda completions, **_: [0.0] * len(completions),
        args=GRPOConfig(tmp_path, use_bias_correction_kl=False, **settings, **QUIET),
        train_dataset=Dataset.from_dict({"prompt": ["x"] * 8}),
    )
    theirs.current_gradient_accumulation_steps = 1
    batch = {
        "prompt_ids": ids[0],
        "prompt_mask": torch.ones_like(ids[0]),
        "completion_ids": ids[1],
        "completion_mask": torch.ones_like(ids[1]),
        "advantages": torch.tensor(advantages),
        "old_per_token_logps": sampled,
        "ref_per_token_logps": logprobs(tiny.load(qwen)),
    }
    assert_same(own, theirs.compute_loss(model, batch), model)


def test_dpo_is_trls(qwen, adapter, tmp_path):
    rejected = [[30, 31], [32, 33, 34, 35], [36]]
    examples, pairs = [], []
    for prompt, good, bad in zip(PROMPTS, REPLIES, rejected, strict=True):
        valued = [(bad, 0.1), ([40, 41], 0.2), (good, 0.3)]
        alternatives = [{"reply": "", "ids": ids, "value": value} for ids, value in valued]
        turn = {"start": 4, "stop": 6, "key": None, "weight": 0.0, "alternatives": alternatives}
        examples.append(example(prompt, [40, 41], weight=1.0, turns=[turn]))
        pairs.append({"prompt_ids": prompt, "chosen_ids": good, "rejected_ids": bad})
    own = ours(qwen, adapter, examples, len(pairs), objective="dpo", beta=0.5)

    model = trainable(qwen, adapter)
    texts = Dataset.from_dict({"prompt": ["x"], "chosen": ["y"], "rejected": ["z"]})
    config = DPOConfig(tmp_path, beta=0.5, **QUIET)
    theirs = DPOTrainer(model, tiny.load(qwen), config, train_dataset=texts)
    assert_same(own, theirs.compute_loss(model, theirs.data_collator(pairs)), model)


ACTIVITIES = Choice(("Work", "Study", "Shop", "Rest"))


def sampled(policy, requests, values=lambda turn: ()):
    """A sample for each request, as the engine answers it."""

    async def ask():
        async with running(policy) as (role, _):
            opening = Conversation("You live here.")
            return [(await role.ask(opening, each, n))[0] for n, each in enumerate(requests)]

    examples = []
    for conversation in asyncio.run(ask()):
        credit = {0: TurnCredit(1.0, values(conversation.turns[0]))}
        (found,) = examples_of(conversation, credit)
        examples.append(found | {"weight": 1.0})
    return examples


@pytest.mark.parametrize("loss", ["options", "vocabulary"])
def test_the_trainer_has_the_samplers_distribution_until_its_first_step(qwen, adapter, loss):
    sampling = Sampling(temperature=0.7, top_k=5, top_p=0.9)
    policy = RoleSettings(model=qwen, dtype="float32", adapter=adapter, sampling=sampling)
    formats = [ACTIVITIES, Fields({"a": ACTIVITIES, "b": ACTIVITIES}), Text(1, 20)]
    examples = sampled(policy, [Request("day", "Well?", each, "", True) for each in formats * 2])
    trainer = Trainer(policy, plain(objective="grpo", loss=loss, learning_rate=0.03))

    before = trainer.distances(examples)
    assert before["sampler_gap"] < 1e-4 and before["clip_share"] == 0 < before["kl"]
    trainer.fit(examples, seed=0)
    after = trainer.distances(examples)
    assert after["sampler_gap"] > 0.01 and after["clip_share"] > 0


@pytest.mark.parametrize("objective", ["regression", "expected"])
@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_values_teach_what_is_best_in_each_situation_whatever_was_sampled(qwen, objective, unit):
    best = {"You are tired.": "Rest", "It is Monday and you need money.": "Work"}

    def values(turn):
        others = [option for option in ACTIVITIES.options if option != turn.reply]
        return [Alternative(o, unit * (o == best[turn.asked])) for o in (turn.reply, *others)]

    policy = RoleSettings(model=qwen, dtype="float32")
    examples = sampled(policy, [Request("day", t, ACTIVITIES, "", True) for t in best] * 4, values)
    settings = {"objective": objective, "beta": 0.7, "kl": 0.3, "loss": "options", "batch_size": 8}
    trainer = Trainer(policy, plain(**settings, learning_rate=0.01, epochs=40, schedule="linear"))
    trainer.fit(trainer.objective.select(examples), seed=0)

    for asked, each in zip(best, examples, strict=False):
        (turn,), (probabilities,) = each["turns"], trainer.option_probabilities(each)
        by_reply = {a["reply"]: p for a, p in zip(turn["alternatives"], probabilities, strict=True)}
        assert sum(probabilities) == pytest.approx(1, abs=1e-3)
        if objective == "regression":  # the softmax of the advantages, in their units, over beta
            odds = math.exp(1 / math.sqrt(3 / 16) / 0.7)
            assert by_reply[best[asked]] == pytest.approx(odds / (odds + 3), abs=0.05)
        else:
            assert by_reply[best[asked]] > 0.9
