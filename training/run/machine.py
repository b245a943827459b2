"""Checks, before any weights are loaded, that this launch can train and serve the policy."""

from runtime.distributed import process_group
from runtime.engines.checks import is_managed
from runtime.engines.vllm.machine import why_no_gpu
from runtime.engines.vllm.placement import meets_training, place, reserved_memory
from runtime.errors import BadInput
from runtime.models import hardware
from runtime.models.cards import GIB, card_of
from runtime.models.loading import load_config
from runtime.models.sizes import ModelSize
from runtime.progress import say
from training.settings import Settings
from training.trainer.memory import TrainingMemory

_CONTEXT = 1 * GIB  # what a process holds on a GPU beside its tensors, as does a sleeping server
_DENSE_QWEN3 = {"0.6B": 0.6e9, "1.7B": 1.7e9, "4B": 4e9, "8B": 8.2e9, "14B": 14.8e9, "32B": 32.8e9}


def check_training_machine(settings: Settings) -> None:
    ranks, batch_size = process_group.current().size, settings.train.batch_size
    if ranks > batch_size:
        say(
            f"Warning: with train.batch_size={batch_size}, {ranks - batch_size} of the {ranks} "
            "ranks have nothing to train on. Raise it, or launch fewer ranks with overlap=true."
        )
    if cause := why_no_gpu():
        say(f"Warning: training runs on the CPU, since {cause}")
    if hardware.device().type == "cuda" and settings.train.trial is not False:
        _check_memory(settings)


def _check_memory(settings: Settings) -> None:
    policy, size = settings.policy, ModelSize.of(settings.policy)
    places = place(policy, [policy], settings.overlap) if is_managed(policy) else []
    training = TrainingMemory.of(policy, settings.train)
    fixed = training.logits + _CONTEXT * (1 + meets_training(places))
    _require(
        settings,
        "train",
        hardware.device().index,
        needed=training.weights + training.activations + fixed,
        fixed=fixed,
        otherwise="Or set train.qlora=true, or launch fsdp.yaml on several GPUs.",
    )
    # A server's own flags, as for quantisation or offloading, may make it far smaller.
    for gpus in places[:1] if not policy.vllm.args else []:
        needed = size.serving_bytes(policy.context, len(gpus)) + reserved_memory(gpus)
        otherwise = "Or raise policy.vllm.tensor_parallel."
        _require(settings, "serve", gpus[0], needed, fixed=0, otherwise=otherwise)


def _require(
    settings: Settings, verb: str, gpu: int, needed: float, fixed: float, otherwise: str
) -> None:
    """`fixed` is the part of what is `needed` that a smaller model would need too."""
    card, policy = card_of(gpu), settings.policy
    is_quantised = getattr(load_config(policy.model), "quantization_config", None)
    if card is None or needed <= card.free or is_quantised:  # then only the trial can tell
        return
    largest = ModelSize.of(policy).parameters * (card.free - fixed) / (needed - fixed)
    fitting = [name for name, parameters in _DENSE_QWEN3.items() if parameters <= largest]
    advice = "Lower policy.context, or end what else runs there."
    if fitting:
        advice = (
            f"A model of up to {largest / 1e9:.1f} billion parameters would fit, such as "
            f"policy.model=Qwen/Qwen3-{fitting[-1]}."
        )
    raise BadInput(
        f"policy.model: to {verb} {policy.model} takes about {needed / GIB:.0f} GiB, and the "
        f"{card.name} has {card.free / GIB:.0f} free. {advice} {otherwise} With "
        "train.trial=false, it is tried all the same."
    )
