"""The trainer: it holds the model, its LoRA adapter and the optimiser, and takes the steps."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.state import AcceleratorState
from accelerate.utils import GradientAccumulationPlugin, set_seed
from torch.distributed.tensor import DTensor

from runtime.config.settings import RoleSettings
from runtime.distributed import process_group
from runtime.errors import BadInput, Stop
from runtime.llm.conversation import NO_LABEL
from runtime.models import hardware
from runtime.models.adapters import adapter_name
from runtime.models.frozen_states import FrozenStates
from runtime.models.loading import load_model, load_tokenizer, saving
from runtime.progress import say
from training.settings import TrainSettings
from training.trainer import diagnostics, drift, state
from training.trainer.adapters import with_adapter
from training.trainer.batches import Step, plan_steps
from training.trainer.choices import Grammars
from training.trainer.forward import Forward, vocabulary_size, without_adapter
from training.trainer.memory import most_labels
from training.trainer.objectives import load_objective
from training.trainer.samples import Example
from training.trainer.shortcuts import Shortcuts
from training.trainer.state import TrainerState
from training.trainer.whitening import whitening

_MAX_GRAD_NORM = 1.0
_WHITEN_BY = 32  # examples, or as many as the rank
_MEASURE_ON = 16  # samples
_USABLE = 0.8  # of the free memory, since the allocator leaves gaps
_PLACEHOLDER = Example(input_ids=[0, 0], labels=[NO_LABEL, 0])
_DIVERGED = (
    "Training diverged, so no adapter is saved. Lower train.learning_rate. If this is the first "
    "iteration, --out RUN keeps the rollout; a later one needs a new run, and so does a warm "
    "start, with a lower warm.learning_rate."
)


class Trainer:
    """Trains one adapter, over any number of calls to `fit`. All ranks call each method."""

    def __init__(
        self,
        policy: RoleSettings,
        settings: TrainSettings,
        seed: int = 0,
        optimizer_state: Path | None = None,
        states: FrozenStates | None = None,
    ) -> None:
        """Loads the model with `policy.adapter`, or else with a new adapter drawn from `seed`.

        `optimizer_state` is the file that `save` wrote beside that adapter, if there is one.
        `states` has what is already known of the layers below `train.layers`.
        """
        self._policy, self._settings = policy, settings
        self.objective = load_objective(settings)
        self._needs_whitening = settings.whiten and policy.adapter is None
        self._accelerator = _accelerator(policy)
        set_seed(seed % 2**32)
        with _explaining_lack_of_memory():
            base = load_model(policy, four_bit=settings.qlora, place=False)
            if settings.gradient_checkpointing:
                base.gradient_checkpointing_enable({"use_reentrant": False})
            self._model = with_adapter(base, policy.adapter, settings)
            # What DDP makes of it is another object, through which gradients have to be taken.
            self._wrapped, self._optimizer = self._accelerator.prepare(
                self._model, _adamw(self._model, settings)
            )
            if policy.adapter and optimizer_state:
                saved = TrainerState(optimizer_state, adapter_name(policy.adapter)).read()
                state.restore_moments(saved.tensors, self._model, self._optimizer)
            self._forward = Forward(
                self._model,
                self._wrapped,
                Shortcuts(self._model, states, settings.gradient_checkpointing),
                Grammars(load_tokenizer(policy.model), vocabulary_size(self._model)),
                among_options=settings.loss == "options",
                sampling=policy.sampling,
            )
            # FSDP notes at its first pass what is trained, so the adapter has to be on for it.
            with torch.no_grad():
                self._forward([_PLACEHOLDER])
            self.batch_tokens = settings.batch_tokens or self._samples_that_fit() * policy.context
        say(f"Training on {self._describe()}")

    def fit(
        self,
        examples: Sequence[Example],
        seed: int,
        on_step: Callable[[float], None] = lambda loss: None,
        progress: TrainerState | None = None,
    ) -> list[float]:
        """Trains on the examples for `train.epochs`, and returns each step's loss.

        It goes on from what `progress` holds, and keeps that up to date. `on_step` hears of the
        earlier steps too.
        """
        settings = self._settings
        steps = plan_steps(examples, settings, self.batch_tokens, seed % 2**32)
        with _explaining_lack_of_memory():
            losses = self._resume(progress) if progress else []
            for loss in losses:
                on_step(loss)
            if self._needs_whitening and not losses:
                self._whiten(steps)
            self._needs_whitening = False
            for step in steps[len(losses) :]:
                self._set_learning_rate(len(losses) / len(steps))
                losses.append(self._take_step(step))
                on_step(losses[-1])
                if progress and len(losses) % settings.save_steps == 0 and step is not steps[-1]:
                    weights = state.adapter_weights(self._model)
                    progress.write(weights | state.moments(self._model, self._optimizer), losses)
        self._check_last_update(examples[0])
        return losses

    def save(self, adapter: Path | None, optimizer_state: Path | None = None) -> None:
        """Writes the adapter and the optimiser's state. Only the leader names the `adapter`."""
        weights = state.gathered(state.adapter_weights(self._model))
        if adapter:
            with saving(adapter):
                self._model.save_pretrained(
                    adapter, state_dict=weights, save_embedding_layers=False
                )
        if optimizer_state:
            owner = adapter_name(adapter) if adapter else ""
            TrainerState(optimizer_state, owner).write(state.moments(self._model, self._optimizer))

    def kl_to_base(self) -> float:
        """Returns how far the adapter has moved the model on ordinary chat, in nats a token."""
        return drift.kl_to_base(self._model, drift.probes(self._policy), self._accelerator.device)

    @torch.no_grad()
    def logprobs(self, ids: Sequence[int], adapted: bool) -> list[float]:
        """Returns the log-probability of each token after the first."""
        self._measuring()
        given = torch.tensor([ids], device=self._accelerator.device)
        with nullcontext() if adapted else without_adapter(self._model):
            logits = self._model(given, use_cache=False).logits[0, :-1]
        found = logits.float().log_softmax(-1).gather(1, given[0, 1:, None])[:, 0]
        return list(self._accelerator.reduce(found, "mean").tolist())  # the same on all ranks

    @torch.no_grad()
    def scale_adapter(self, factor: float) -> None:
        for name, weight in state.adapter_weights(self._model).items():
            if "lora_B" in name:
                weight.mul_(factor)

    @torch.no_grad()
    def distances(self, samples: Sequence[Example]) -> dict[str, float]:
        """Returns the policy's entropy on some samples, and how far it is from sampler and base."""
        self._measuring()
        some = samples[:: math.ceil(len(samples) / _MEASURE_ON)]
        with _explaining_lack_of_memory():
            batches = (self._forward([sample], with_base=True) for sample in some)
            return diagnostics.distances(batches, self._settings.clip)

    @torch.no_grad()
    def option_probabilities(self, sample: Example) -> list[list[float]]:
        """Returns, for each of the sample's turns, how likely the policy is to take each option."""
        self._measuring()
        return diagnostics.option_probabilities(self._forward([sample]))

    def close(self) -> None:
        """Frees the model and the optimiser."""
        self._accelerator.free_memory()
        del self._model, self._wrapped, self._optimizer, self._forward
        hardware.release()

    def _samples_that_fit(self) -> int:
        """Returns how many of the largest samples a micro-batch can hold, by trying one."""
        free = hardware.free_memory()
        if free is None:  # a CPU gains nothing from more
            return 1
        hardware.peak_memory()
        before = hardware.peak_memory()
        self._wrapped.train()
        scores = self._forward([largest_example(self._policy)]).scores
        self._accelerator.backward(scores.log_softmax(-1).mean())
        del scores
        self._optimizer.zero_grad()
        one = hardware.peak_memory() - before
        moments = 2 * sum(w.nbytes for w in self._model.parameters() if w.requires_grad)
        own = torch.tensor([(_USABLE * free - moments) // one], device=self._accelerator.device)
        return max(1, int(self._accelerator.gather(own).min()))  # all ranks plan alike

    def _measuring(self) -> None:
        # In eval mode, bitsandbytes repacks a 4-bit base on a CPU, which spoils its gradients.
        self._model.train(self._settings.qlora)

    def _take_step(self, step: Step) -> float:
        loss = float(self._accelerator.reduce(self._backward(step), "mean"))
        if not math.isfinite(loss):
            raise Stop(_DIVERGED)
        self._accelerator.clip_grad_norm_(self._wrapped.parameters(), _MAX_GRAD_NORM)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return loss

    def _set_learning_rate(self, share_done: float) -> None:
        decay = 1 - share_done if self._settings.schedule == "linear" else 1
        for group in self._optimizer.param_groups:
            group["lr"] = self._settings.learning_rate * decay

    def _backward(self, step: Step) -> torch.Tensor:
        """Accumulates the gradient of this rank's micro-batches, and returns their loss."""
        accelerator = self._accelerator
        self._wrapped.train()
        torch.manual_seed(step.seed)
        total = torch.zeros((), device=accelerator.device)
        for number, examples in enumerate(step.micro_batches, 1):
            is_last = number == len(step.micro_batches)
            with nullcontext() if is_last else accelerator.no_sync(self._wrapped):
                # Ranks average their gradients, and this factor makes that their sum.
                loss = self._loss(examples) * accelerator.num_processes / step.labels
                accelerator.backward(loss)
            total += loss.detach()
        return total

    def _loss(self, examples: Sequence[Example]) -> torch.Tensor:
        batch = self._forward(examples or [_PLACEHOLDER], self.objective.needs_base)
        # A rank with nothing to do must still keep step with the others.
        return self.objective.loss(batch) if examples else 0 * batch.scores.sum()

    def _whiten(self, steps: Sequence[Step]) -> None:
        """Whitens a new adapter's inputs by the gradients of its first steps."""
        examples = max(_WHITEN_BY, self._settings.rank)
        with whitening(self._wrapped, self._accelerator.reduce):
            for step in steps[: math.ceil(examples / self._settings.batch_size)]:
                self._backward(step)

    def _resume(self, progress: TrainerState) -> list[float]:
        """Restores the weights and the optimiser. Returns the losses of the steps so far."""
        saved = progress.read()
        if saved.tensors:
            state.restore_weights(saved.tensors, self._model)
            state.restore_moments(saved.tensors, self._model, self._optimizer)
        return saved.losses

    @torch.no_grad()
    def _check_last_update(self, example: Example) -> None:
        """No loss has seen the last update, so a forward pass has to show if it diverged."""
        opening = torch.tensor([example["input_ids"][:32]], device=self._accelerator.device)
        if not self._model(opening, use_cache=False).logits.isfinite().all():
            raise Stop(_DIVERGED)

    def _describe(self) -> str:
        weights = list(self._model.parameters())
        how = [str(self._model.get_input_embeddings().weight.dtype).removeprefix("torch.")]
        if any(hasattr(weight, "quant_state") for weight in weights):
            how.append("a 4-bit base")
        if any(isinstance(weight, DTensor) for weight in weights):
            how.append("sharded")
        return f"{self._accelerator.num_processes} x {weights[0].device.type} ({', '.join(how)})"


def largest_example(policy: RoleSettings) -> Example:
    """Returns a made-up example that takes as much memory as any real one."""
    ids = [32 + place % 64 for place in range(policy.context)]
    unlabelled = policy.context - most_labels(policy)
    return Example(input_ids=ids, labels=[NO_LABEL] * unlabelled + ids[unlabelled:])


def _accelerator(policy: RoleSettings) -> Any:
    AcceleratorState._reset_state()  # it is a singleton, and a study's arms may differ in dtype
    accelerator = Accelerator(
        cpu=hardware.device().type == "cpu",
        mixed_precision="bf16" if hardware.dtype_name(policy.dtype) == "bfloat16" else "no",
        # Whatever isn't given here is taken from an accelerate config, which may be another job's.
        gradient_accumulation_plugin=GradientAccumulationPlugin(num_steps=1),
        dynamo_backend="no",
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=False)],
    )
    ranks = process_group.current().size
    if accelerator.num_processes != ranks:  # each would train alone, on its share of the samples
        raise BadInput(
            f"--num_processes: accelerate can't join {ranks} ranks on {accelerator.device.type} "
            "for training. Launch one."
        )
    return accelerator


def _adamw(model: Any, settings: TrainSettings) -> torch.optim.Optimizer:
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    return torch.optim.AdamW(
        trained,
        settings.learning_rate,
        betas=(settings.momentum, 0.999),
        weight_decay=settings.weight_decay,
        fused=True,
    )


@contextmanager
def _explaining_lack_of_memory() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise BadInput(
            "Training ran out of GPU memory. Lower train.batch_tokens, or set "
            "train.gradient_checkpointing=true; if that isn't enough, set train.qlora=true, launch "
            "with configs/accelerate/fsdp.yaml on several GPUs, or name a smaller policy.model."
        ) from error
