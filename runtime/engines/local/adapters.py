"""The LoRA adapters on the local engine's model, of which at most one is active."""

from pathlib import Path
from typing import Any

import torch

from runtime.errors import BadInput, first_line


class Adapters:
    """Loads and switches adapters in place. The base's weights are exact again after each."""

    def __init__(self, model: Any, model_name: str) -> None:
        self.active: str | None = None
        self._model = model
        self._model_name = model_name
        self._peft_model: Any = None  # made for the first adapter, since peft is slow to import
        self._merging = False
        self._before_merging: list[tuple[torch.Tensor, torch.Tensor]] = []  # weights, and copies

    def load(self, name: str, folder: Path) -> None:
        from peft import PeftModel

        self.activate(None)
        try:  # by way of the CPU, or every rank would read it onto GPU 0
            if self._peft_model is None:
                self._peft_model = PeftModel.from_pretrained(
                    self._model, str(folder), name, torch_device="cpu"
                )
            else:
                self._peft_model.load_adapter(str(folder), name, torch_device="cpu")
        except (RuntimeError, ValueError) as error:
            raise BadInput(
                f"The adapter {folder} doesn't fit {self._model_name}: {first_line(error)}"
            ) from error
        self._peft_model.base_model.disable_adapter_layers()

    def unload(self, name: str) -> None:
        """Removes an adapter. Another one has to be loaded, since peft can't do without any."""
        self.activate(None)
        other = next(loaded for loaded in self._peft_model.peft_config if loaded != name)
        self._peft_model.set_adapter(other, inference_mode=True)
        self._peft_model.delete_adapter(name)

    def set_merging(self, merging: bool) -> None:
        """Sets whether the active adapter is merged into the weights."""
        if merging != self._merging:
            self.activate(None)
            self._merging = merging

    def activate(self, name: str | None) -> None:
        """Switches to this adapter, or with None to the base."""
        if name == self.active:
            return
        layers = self._peft_model.base_model
        self._unmerge()
        if name is None:
            layers.disable_adapter_layers()
        else:
            layers.enable_adapter_layers()
            self._peft_model.set_adapter(name, inference_mode=True)
            if self._merging:
                self._merge(name)
        self.active = name

    def _merge(self, name: str) -> None:
        from peft.tuners.lora import LoraLayer

        for layer in self._model.modules():
            if isinstance(layer, LoraLayer):
                for weight in layer.get_base_layer().parameters():
                    self._before_merging.append((weight, weight.data.to("cpu", copy=True)))
        self._peft_model.base_model.merge_adapter([name])

    def _unmerge(self) -> None:
        """peft subtracts the update again, which leaves rounding errors, so copies are put back."""
        if self._before_merging:
            self._peft_model.base_model.unmerge_adapter()
            for weight, copy in self._before_merging:
                weight.data.copy_(copy)
            self._before_merging = []
