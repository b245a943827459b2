"""Fitting a LoRA adapter with TRL's `SFTTrainer`."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import datasets
import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import PrinterCallback, TrainerCallback, set_seed
from trl import SFTConfig, SFTTrainer

from runtime import hardware
from runtime.errors import Stop
from runtime.models import load_model, load_tokenizer
from runtime.settings import RoleSettings
from runtime.threads import NO_LABEL
from training.samples import Example
from training.settings import TrainSettings

datasets.disable_progress_bars()

_DIVERGED = (
    "Training diverged, so no adapter is saved. Lower train.learning_rate. If this is the first "
    "iteration, --out RUN keeps the rollout; a later one needs a new run."
)


def steps(examples: int, settings: TrainSettings) -> int:
    return math.ceil(examples / settings.batch_size) * settings.epochs


def micro_batch(batch_size: int, longest: int, tokens: int) -> int:
    """The largest even share of a batch that stays within `tokens` once it is padded."""
    return max(size for size in range(1, max(1, tokens // longest) + 1) if batch_size % size == 0)


class _EachStep(TrainerCallback):  # type: ignore[misc]
    def __init__(self, on_step: Callable[[float], None]) -> None:
        self._on_step = on_step
        self.losses: list[float] = []

    def on_log(self, *_: object, logs: dict[str, float], **__: object) -> None:
        if "loss" in logs:
            if not math.isfinite(logs["loss"]):
                raise Stop(_DIVERGED)
            self.losses.append(logs["loss"])
            self._on_step(logs["loss"])


class _Trainer(SFTTrainer):  # type: ignore[misc]
    def compute_loss(
        self, model: Any, inputs: dict[str, Any], num_items_in_batch: Any = None, **_: object
    ) -> torch.Tensor:
        """The usual loss, with logits only where there is a label: one token in twenty or so."""
        targets = inputs.pop("labels")[:, 1:]
        places = (targets != NO_LABEL).any(dim=0).nonzero()[:, 0]
        logits = model(**inputs, logits_to_keep=places, use_cache=False).logits
        if logits.shape[1] != len(places):  # a model that ignores `logits_to_keep`
            logits = logits[:, places]
        total = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1).float(), targets[:, places].flatten(), reduction="sum"
        )
        return total / int(num_items_in_batch or (targets != NO_LABEL).sum())


def fit(
    examples: Sequence[Example],
    role: RoleSettings,
    settings: TrainSettings,
    start: Path | None,
    seed: int,
    out: Path,
    on_step: Callable[[float], None],
) -> dict[str, float]:
    """Trains `start`, or a new adapter, and saves it in `out`. `on_step` gets each step's loss."""
    seed %= 2**32
    set_seed(seed)
    longest = max(len(example["input_ids"]) for example in examples)
    size = micro_batch(settings.batch_size, longest, settings.batch_tokens or role.context)
    each_step = _EachStep(on_step)
    with TemporaryDirectory() as unused:
        config = SFTConfig(
            output_dir=unused,
            seed=seed,
            num_train_epochs=settings.epochs,
            learning_rate=settings.learning_rate,
            lr_scheduler_type="constant",
            per_device_train_batch_size=size,
            gradient_accumulation_steps=settings.batch_size // size,
            gradient_checkpointing=settings.gradient_checkpointing,
            bf16=hardware.dtype_name(role.dtype) == "bfloat16",
            use_cpu=hardware.device().type == "cpu",
            dataloader_pin_memory=False,
            max_length=None,  # nothing is cut
            dataset_kwargs={"skip_prepare_dataset": True},
            logging_steps=1,
            logging_nan_inf_filter=False,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        config._n_gpu = min(1, config.n_gpu)  # SFTTrainer refuses one process on several GPUs
        trainer = _Trainer(
            model=_with_adapter(load_model(role), start, settings.rank),
            args=config,
            train_dataset=datasets.Dataset.from_list(list(examples)),
            processing_class=load_tokenizer(role.model),
            callbacks=[each_step],
        )
        trainer.remove_callback(PrinterCallback)
        trainer.train()
    with torch.no_grad():  # no loss has seen the last step's update
        opening = torch.tensor([examples[0]["input_ids"][:32]], device=trainer.model.device)
        if not trainer.model.eval()(opening).logits.isfinite().all():
            raise Stop(_DIVERGED)
    trainer.model.save_pretrained(out, save_embedding_layers=False)
    per_epoch = len(each_step.losses) // settings.epochs
    labels = (label for example in examples for label in example["labels"])
    return {
        "loss": fmean(each_step.losses[-per_epoch:]),
        "steps": len(each_step.losses),
        "samples": len(examples),
        "tokens": sum(len(example["input_ids"]) for example in examples) * settings.epochs,
        "tokens_labelled": sum(label != NO_LABEL for label in labels) * settings.epochs,
    }


def _with_adapter(model: Any, start: Path | None, rank: int) -> Any:
    if start:
        return PeftModel.from_pretrained(model, str(start), is_trainable=True)
    lora = LoraConfig(
        r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM"
    )
    if hasattr(model.config, "vision_config"):
        lora.exclude_modules = r".*(vision|visual|audio|multi_modal).*"  # they see no text
    return get_peft_model(model, lora)
