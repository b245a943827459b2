"""What an adapter's files say of it. Nothing here needs torch."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from runtime.errors import BadInput
from runtime.models.files import read_header, refuse_pointers
from runtime.store.files import read_text

ADAPTER_WEIGHTS = "adapter_model.safetensors"
ADAPTER_CONFIG = "adapter_config.json"
# The root mean square of LoRA's B, which starts at zero. The quickstart leaves it near 0.003.
_DIVERGED = 1.0


def adapter_rank(adapter: Path) -> int:
    """Returns an adapter's highest rank. Refuses all but a LoRA adapter in safetensors."""
    config_file = adapter / ADAPTER_CONFIG
    if not adapter.exists():
        raise BadInput(
            f"There is no adapter folder {adapter}. Download one from the Hub with "
            "`hf download NAME --local-dir DIR`, and give DIR."
        )
    if (adapter / "adapter_model.bin").exists() and not (adapter / ADAPTER_WEIGHTS).exists():
        raise BadInput(
            f"{adapter} has its weights in adapter_model.bin, a pickle, which could run code. If "
            "you trust it, load it with peft and save it again, which writes safetensors."
        )
    for file in (config_file, adapter / ADAPTER_WEIGHTS):
        if not file.is_file():
            raise BadInput(f"{adapter} is not a PEFT adapter folder: it has no {file.name}.")
    refuse_pointers([config_file])
    read_header(adapter / ADAPTER_WEIGHTS)  # refuses a damaged file
    try:
        config = adapter_config(adapter)
        rank = config["r"]
        by_layer = config.get("rank_pattern") or {}
        return int(max([rank, *by_layer.values()]))
    except (ValueError, KeyError, TypeError) as error:
        raise BadInput(f"{config_file} is not the config of a LoRA adapter.") from error


def adapter_base(adapter: Path) -> str | None:
    """Returns the base model that an adapter's config names, if it names one."""
    adapter_rank(adapter)  # refuses a folder that is no adapter
    config = adapter_config(adapter)
    base = config.get("base_model_name_or_path")
    return str(base) if base else None


def may_change_base(adapter: Path) -> bool:
    """Returns whether peft may write into the base's own tensors when it loads this adapter.

    It does for saved biases and embeddings, and for a start such as PiSSA's.
    """
    config = adapter_config(adapter)
    plain_start = config.get("init_lora_weights", True) in (True, False, "gaussian")
    only_lora = all(".lora_" in name for name in read_header(adapter / ADAPTER_WEIGHTS))
    return not (plain_start and only_lora)


def start_that_splits_the_base(adapter: Path) -> str | None:
    """Returns the adapter's start, such as PiSSA, if it takes a part out of the base."""
    start = str(adapter_config(adapter).get("init_lora_weights")).lower()
    return start if start.startswith(("pissa", "olora", "corda", "loftq", "lora_ga")) else None


def adapter_name(adapter: Path) -> str:
    """Returns a name made from an adapter's content, so that no engine serves it a stale cache."""
    adapter_rank(adapter)  # refuses a folder that is no adapter
    return f"lifereward-{_with_weights(adapter, (adapter / ADAPTER_CONFIG).read_bytes())}"


def adapter_digest(adapter: Path) -> str:
    """Returns a digest of what an adapter computes. Its config may say anew where its base lies."""
    adapter_rank(adapter)
    config = adapter_config(adapter)
    config.pop("base_model_name_or_path", None)
    return _with_weights(adapter, json.dumps(config, sort_keys=True).encode())


def adapter_config(adapter: Path) -> Any:
    return json.loads(read_text(adapter / ADAPTER_CONFIG))


def _with_weights(adapter: Path, config: bytes) -> str:
    digest = hashlib.sha256(config)
    with (adapter / ADAPTER_WEIGHTS).open("rb") as weights:
        digest.update(hashlib.file_digest(weights, "sha256").digest())
    return digest.hexdigest()[:16]


def has_diverged(adapter: Path) -> bool:
    """Returns whether an adapter that we trained has weights that no sound training leaves."""
    with safe_open(adapter / ADAPTER_WEIGHTS, "numpy") as weights:
        names = [name for name in weights.keys() if "lora_B" in name]  # noqa: SIM118
        squares = [np.square(weights.get_tensor(name), dtype=float).mean() for name in names]
    return not sum(squares) <= _DIVERGED**2 * len(squares)  # so NaN counts
