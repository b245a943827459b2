"""Training on whole conversations, beside `SFTTrainer` with one sample for each decision."""

import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import datasets
from peft import LoraConfig
from transformers import PrinterCallback
from trl import SFTConfig, SFTTrainer

from runtime.config.settings import RoleSettings
from runtime.llm.conversation import NO_LABEL
from runtime.models import hardware
from runtime.models.frozen_states import FrozenStates
from runtime.models.loading import load_model, load_tokenizer
from scripts.speed.rows import Row, Setup, Target
from scripts.speed.workload import Workload, computing
from training.defaults import rule_defaults
from training.settings import TrainSettings
from training.trainer.samples import Example, count_labels
from training.trainer.trainer import Trainer


def measure(setup: Setup) -> Iterator[Row]:
    work = Workload.of(setup, conversations=4)
    role, settings = work.role(setup.model), TrainSettings(**rule_defaults("advantage")["train"])

    def ours(examples: list[Example]) -> None:
        trainer = Trainer(role, settings)
        trainer.fit(examples, seed=0)
        trainer.save(setup.scratch / "ours")

    warm_up, _ = _examples(work.warm_up, role.model)
    ours(warm_up)
    conversations, decisions = _examples(work, role.model)
    # The conversations are equally long, so one of them gives the baseline's rate.
    timed = decisions if setup.quick else decisions[: len(work.turns)]
    started = time.perf_counter()
    ours(conversations)
    between = time.perf_counter()
    _plain(timed, role, settings, setup.scratch / "plain")
    taken = time.perf_counter() - between
    seconds = between - started
    our_tokens = sum(len(sample["input_ids"]) for sample in conversations)
    tokens = sum(len(sample["input_ids"]) for sample in timed)
    labels = count_labels(timed)
    yield Row(
        f"Training on {work.conversations} of those conversations",
        "decisions/s",
        Target("at least", 5, of_ratio=True),
        len(decisions) / seconds,
        len(timed) / taken,
        "`SFTTrainer`, a sample for each decision",
        f"{computing(role)}; {our_tokens:,} tokens in {seconds:.1f} s, against "
        f"{tokens:,} in {taken:.1f} s for {len(timed)} of the {len(decisions)} decisions",
        {
            "tokens": our_tokens,
            "labels": count_labels(conversations),
            "baseline_tokens": tokens,
            "baseline_labels": labels,
        },
    )
    yield _later_epoch(conversations, role)


def _later_epoch(examples: list[Example], role: RoleSettings) -> Row:
    """Times the default adapter on samples that it has met, with and without their kept states."""
    settings = TrainSettings(objective="sft", whiten=False)
    rates = []
    for states in (FrozenStates(settings.layers or 1), None):
        trainer = Trainer(role, settings, states=states)
        trainer.fit(examples, seed=0)
        started = time.perf_counter()
        trainer.fit(examples, seed=0)
        rates.append(len(examples) / (time.perf_counter() - started))
    kept, computed = rates
    return Row(
        "Training the last layer on them again",
        "samples/s",
        Target("at least", 3, of_ratio=True),
        kept,
        computed,
        "computing the frozen layers each time",
        computing(role),
    )


def _examples(work: Workload, model: str) -> tuple[list[Example], list[Example]]:
    """Returns the same labels twice: as a sample for each conversation, and one for each reply."""
    conversations, decisions = [], []
    for prose in work.prose(model):
        ids: list[int] = []
        labels: list[int] = []
        for asked, reply in work.turns:
            ids += islice(prose, asked + reply)
            labels += [NO_LABEL] * asked + ids[-reply:]
            alone = [NO_LABEL] * (len(ids) - reply) + ids[-reply:]
            decisions.append(Example(input_ids=list(ids), labels=alone))
        conversations.append(Example(input_ids=ids, labels=labels))
    return conversations, decisions


def _plain(samples: list[Example], role: RoleSettings, settings: TrainSettings, out: Path) -> None:
    """Trains with TRL's own `SFTTrainer`.

    It has our adapter, batch size and number format, and our setting for gradient checkpointing
    in place of TRL's default.
    """
    config = SFTConfig(
        output_dir=str(out),
        num_train_epochs=settings.epochs,
        per_device_train_batch_size=settings.batch_size,
        train_sampling_strategy="group_by_length",  # so that it wastes little on padding
        gradient_checkpointing=settings.gradient_checkpointing,
        bf16=hardware.dtype_name(role.dtype) == "bfloat16",
        use_cpu=hardware.device().type == "cpu",
        max_length=None,
        dataset_kwargs={"skip_prepare_dataset": True},
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    config._n_gpu = min(1, config.n_gpu)
    trainer = SFTTrainer(
        model=load_model(role),
        args=config,
        train_dataset=datasets.Dataset.from_list(samples),
        processing_class=load_tokenizer(role.model),
        peft_config=LoraConfig(r=settings.rank, target_modules="all-linear", task_type="CAUSAL_LM"),
    )
    trainer.remove_callback(PrinterCallback)
    trainer.train()
    trainer.model.save_pretrained(out, save_embedding_layers=False)
