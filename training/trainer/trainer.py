"""Fitting a LoRA adapter with TRL's `SFTTrainer`."""

import math
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any, TypedDict

import datasets
import torch
from peft import PeftModel, get_peft_model
from torch.distributed.tensor import DTensor
from transformers import PrinterCallback, TrainerCallback, set_seed
from trl import SFTConfig, SFTTrainer

from runtime.config.settings import RoleSettings
from runtime.distributed import process_group
from runtime.errors import BadInput, Stop
from runtime.llm.conversation import NO_LABEL
from runtime.models import hardware
from runtime.models.loading import adapter_name, load_model, load_tokenizer, saving
from runtime.progress import say
from runtime.seeds import derive
from runtime.store.files import text_digest
from training.settings import SPEED_ONLY, TrainSettings
from training.trainer import batches
from training.trainer.adapters import adapter_config
from training.trainer.choices import Options
from training.trainer.drift import Probe
from training.trainer.samples import Example, labelled
from training.trainer.state import TrainerState, adapter_weights, gathered, restore
from training.trainer.whitening import freeze_inputs, whitening

datasets.disable_progress_bars()

_UNLIKELY = math.log(100)  # nats; a rejected token is pushed no lower, lest the loss run away
_WHITEN_BY = 32  # samples, or as many as the rank
_DIVERGED = (
    "Training diverged, so no adapter is saved. Lower train.learning_rate. If this is the first "
    "iteration, --out RUN keeps the rollout; a later one needs a new run."
)


class _EachStep(TrainerCallback):  # type: ignore[misc]
    def __init__(self, on_step: Callable[[float], None]) -> None:
        self._on_step = on_step
        self.losses: list[float] = []

    def on_log(self, *_: object, logs: dict[str, float], **__: object) -> None:
        if "loss" in logs:
            if not math.isfinite(logs["loss"]):
                raise Stop(_DIVERGED)
            self.add(logs["loss"])

    def on_train_begin(self, args: Any, *_: object, model: Any, **__: object) -> None:
        weights = list(model.parameters())
        ways = {
            str(model.get_input_embeddings().weight.dtype).removeprefix("torch."): True,
            "a 4-bit base": any(hasattr(weight, "quant_state") for weight in weights),
            "sharded": any(isinstance(weight, DTensor) for weight in weights),
        }
        how = ", ".join(way for way, holds in ways.items() if holds)
        say(f"Training on {args.world_size} x {weights[0].device.type} ({how})")

    def add(self, loss: float) -> None:
        self.losses.append(loss)
        self._on_step(loss)


class _Saving(TrainerCallback):  # type: ignore[misc]
    """Goes on from the savepoint, and keeps it up to date. It has to come after `steps`."""

    def __init__(self, savepoint: TrainerState, steps: _EachStep, due: Container[int]) -> None:
        self._savepoint, self._steps, self._due = savepoint, steps, due
        self._tensors, losses = savepoint.read()
        for loss in losses:
            steps.add(loss)

    def on_train_begin(self, *_: object, model: Any, optimizer: Any, **__: object) -> None:
        if self._tensors:
            restore(self._tensors, model, optimizer)
            self._tensors = {}

    def on_log(self, *_: object, model: Any, optimizer: Any, **__: object) -> None:
        if len(self._steps.losses) in self._due:
            self._savepoint.write(model, optimizer, self._steps.losses)


class _Step(TypedDict):
    passes: list[list[Example]]  # this rank's
    labelled: float  # tokens, on all ranks
    seed: int  # for dropout, if the model or a given adapter has any


class _Trainer(SFTTrainer):  # type: ignore[misc]
    """Takes whole steps that are laid out already, in place of batches of one fixed size."""

    steps: list[_Step]
    options: Options | None = None
    whiten_by: Sequence[_Step] = ()  # before the first step

    def get_train_dataloader(self) -> list[_Step]:
        return self.steps

    def training_step(self, model: Any, step: _Step, *_: object) -> torch.Tensor:
        if self.whiten_by:
            with whitening(model, self.accelerator.reduce):
                for sample in self.whiten_by:
                    self._backward(model, sample)
            self.whiten_by = ()
        return self._backward(model, step)

    def _backward(self, model: Any, step: _Step) -> torch.Tensor:
        model.train()
        torch.manual_seed(step["seed"])
        total = torch.zeros((), device=self.args.device)
        for number, examples in enumerate(step["passes"], 1):
            last = number == len(step["passes"])
            with nullcontext() if last else self.accelerator.no_sync(model):
                # Ranks average their gradients, and this makes that their sum.
                loss = self._loss(model, examples) * self.args.world_size / step["labelled"]
                self.accelerator.backward(loss)
            total += loss.detach()
        return total

    def _loss(self, model: Any, examples: list[Example]) -> torch.Tensor:
        """Summed, with logits only where there is a label: one token in twenty or so."""
        if not examples:  # a rank with nothing to do must still keep step with the others
            return 0 * self._loss(model, [Example(input_ids=[0, 0], labels=[NO_LABEL, 0])])
        # The padding comes last, where no real token attends to it, and so it needs no mask.
        ids = _padded([example["input_ids"] for example in examples], 0).to(self.args.device)
        targets = _padded([[*e["labels"][1:], NO_LABEL] for e in examples], NO_LABEL).to(ids.device)
        wanted = targets != NO_LABEL
        head = self.model.get_output_embeddings()
        with head.register_forward_pre_hook(lambda _, inputs: inputs[0][wanted][None]):
            (logits,) = model(input_ids=ids, use_cache=False).logits
        if self.options:
            logits = self.options.restrict(logits, examples)
        nats = torch.nn.functional.cross_entropy(logits.float(), targets[wanted], reduction="none")
        by_example = torch.tensor([e.get("weight", 1.0) for e in examples], device=ids.device)
        weights = by_example[:, None].expand_as(wanted)[wanted]
        return (weights * nats.where(weights > 0, nats.clamp(max=_UNLIKELY))).sum()


def _padded(rows: list[list[int]], filler: int) -> torch.Tensor:
    longest = max(map(len, rows))
    return torch.tensor([row + [filler] * (longest - len(row)) for row in rows])


def _steps(
    examples: Sequence[Example], settings: TrainSettings, tokens: int, seed: int
) -> Iterator[_Step]:
    ranks, lengths = process_group.current(), [len(example["input_ids"]) for example in examples]
    steps = [*batches.steps(len(examples), settings.batch_size, settings.epochs, seed)]
    # A replayed answer has the labels of many weeks, which a mean within each step would hide.
    usual = settings.replay.share and labelled(examples) * settings.epochs / len(steps)
    for number, step in enumerate(steps):
        own = batches.passes(step, lengths, tokens, ranks.size)[ranks.rank]
        yield _Step(
            passes=[[examples[sample] for sample in samples] for samples in own],
            labelled=usual or labelled(examples[sample] for sample in step),
            seed=derive(seed, number, ranks.rank),
        )


def fit(
    examples: Sequence[Example],
    role: RoleSettings,
    settings: TrainSettings,
    start: Path | None,
    seed: int,
    out: Path | None,
    on_step: Callable[[float], None] = lambda loss: None,
    saves: Path | None = None,
    probes: Sequence[Probe] = (),
) -> dict[str, float]:
    """Trains `start`, or a new adapter, on all ranks. One of them gives `out`, to save it in.

    It goes on from the file `saves`, and `on_step` then hears of the earlier steps too.
    """
    seed %= 2**32
    set_seed(seed)
    steps = [*_steps(examples, settings, settings.batch_tokens or role.context, seed)]
    callbacks = [each_step := _EachStep(on_step)]
    if saves:
        lesson = settings.model_dump(exclude=SPEED_ONLY), start and adapter_name(start), seed
        savepoint = TrainerState(saves, text_digest(repr((examples, lesson))))
        due = range(settings.save_steps, len(steps), settings.save_steps)
        callbacks.append(_Saving(savepoint, each_step, due))
    with TemporaryDirectory() as unused, _within_memory():
        config = SFTConfig(
            output_dir=unused,
            seed=seed,
            num_train_epochs=1,  # ours are in the steps
            learning_rate=settings.learning_rate,
            lr_scheduler_type="constant",
            gradient_checkpointing=settings.gradient_checkpointing,
            bf16=hardware.dtype_name(role.dtype) == "bfloat16",
            use_cpu=hardware.device().type == "cpu",
            ddp_find_unused_parameters=False,
            dataset_kwargs={"skip_prepare_dataset": True},
            logging_steps=1,
            logging_nan_inf_filter=False,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        config._n_gpu = min(1, config.n_gpu)  # SFTTrainer refuses one process on several GPUs
        base = load_model(role, four_bit=settings.qlora, place=False)
        model = _with_adapter(base, start, settings)
        exact = {name: weight.data for name, weight in adapter_weights(model).items()}
        trainer = _Trainer(
            model=model,
            args=config,
            train_dataset=datasets.Dataset.from_list([examples[0]]),  # it only looks at the columns
            processing_class=load_tokenizer(role.model),
            callbacks=callbacks,
        )
        # On a 4-bit base, TRL has cast them to bfloat16, in which most updates round away.
        for name, weight in adapter_weights(model).items():
            weight.data = exact.pop(name).to(weight.device)
        trainer.steps = steps[len(each_step.losses) :]
        if settings.loss == "options":
            trainer.options = Options(trainer.processing_class)
        if settings.whiten and not start and not each_step.losses:
            enough = max(_WHITEN_BY, settings.rank)
            trainer.whiten_by = steps[: math.ceil(enough / settings.batch_size)]
        trainer.remove_callback(PrinterCallback)
        trainer.train()
    _save(trainer, examples[0], out)
    per_epoch = len(each_step.losses) // settings.epochs
    return {
        "loss": fmean(each_step.losses[-per_epoch:]),
        "steps": len(each_step.losses),
        "samples": len(examples),
        "tokens": sum(len(example["input_ids"]) for example in examples) * settings.epochs,
        "tokens_labelled": labelled(examples) * settings.epochs,
    } | ({"drift": _drift(trainer, probes)} if probes else {})


@torch.no_grad()
def _drift(trainer: _Trainer, probes: Sequence[Probe]) -> float:
    """The KL divergence of the adapted model from the bare one, in nats for a token of a reply."""
    model, total = trainer.model.eval(), 0.0

    def log_probabilities(prompt: list[int], reply: list[int]) -> torch.Tensor:
        ids = torch.tensor([prompt + reply[:-1]], device=trainer.args.device)
        logits: torch.Tensor = model(ids, use_cache=False).logits[0, -len(reply) :]
        return logits.float().log_softmax(-1)

    for probe in probes:
        adapted = log_probabilities(*probe)
        with model.disable_adapter():
            bare = log_probabilities(*probe)
        total += float((bare.exp() * (bare - adapted)).sum())
    return total / sum(len(reply) for _, reply in probes)


@contextmanager
def _within_memory() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise BadInput(
            "Training ran out of GPU memory. Lower train.batch_tokens, or set "
            "train.gradient_checkpointing=true; if that isn't enough, set train.qlora=true, or "
            "launch with configs/accelerate/fsdp.yaml on several GPUs."
        ) from error


@torch.no_grad()
def _save(trainer: _Trainer, example: Example, out: Path | None) -> None:
    model = trainer.model
    weights = gathered(adapter_weights(model))
    opening = torch.tensor([example["input_ids"][:32]], device=trainer.args.device)
    # No loss has seen the last update.
    if not model(opening, use_cache=False).logits.isfinite().all():
        raise Stop(_DIVERGED)
    if out:
        with saving(out):
            model.save_pretrained(out, state_dict=weights, save_embedding_layers=False)


def _with_adapter(model: Any, start: Path | None, settings: TrainSettings) -> Any:
    if start:
        model = PeftModel.from_pretrained(model, str(start), is_trainable=True, torch_device="cpu")
    else:
        model = get_peft_model(model, adapter_config(model.config, settings))
    if settings.whiten:
        freeze_inputs(model)
    return model
