"""The LoRA adapters on the local engine's model, of which at most one is active."""

from pathlib import Path
from typing import Any

import torch

from runtime.models.adapters import may_change_base
from runtime.models.loading import attach_adapter

Values = dict[torch.Tensor, torch.Tensor]  # for some of the base's tensors, on the CPU


class Adapters:
    """Loads and switches adapters in place. The base's weights are exact again after each."""

    def __init__(self, model: Any, model_name: str) -> None:
        self.active: str | None = None
        self._model = model
        self._model_name = model_name
        self._base_tensors = [*model.parameters(), *model.buffers()]
        self._peft_model: Any = None  # made for the first adapter, since peft is slow to import
        self._merging = False
        self._merged: list[Any] = []  # layers
        self._replacements: dict[str, Values] = {}  # what each adapter has in place of the base's
        self._originals: Values = {}  # of all that the active adapter has changed

    def load(self, name: str, folder: Path) -> None:
        """Loads an adapter. What peft writes into the base for it, such as biases, is set aside."""
        self.activate(None)
        before = _copies(self._base_tensors if may_change_base(folder) else [])
        try:
            self._peft_model = attach_adapter(
                self._peft_model or self._model, folder, self._model_name, adapter_name=name
            )
            changed = [tensor for tensor, was in before.items() if not was.equal(tensor.cpu())]
            self._replacements[name] = _copies(changed)
        finally:
            _write(before)
        # Its biases are among the replacements, and peft would refuse a second adapter with any.
        self._peft_model.peft_config[name].bias = "none"
        self._peft_model.base_model.disable_adapter_layers()

    def unload(self, name: str) -> None:
        """Removes an adapter. Another one has to be loaded, since peft can't do without any."""
        self.activate(None)
        other = next(loaded for loaded in self._peft_model.peft_config if loaded != name)
        self._peft_model.set_adapter(other, inference_mode=True)
        self._peft_model.delete_adapter(name)
        del self._replacements[name]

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
        self._restore_base()
        if name is None:
            layers.disable_adapter_layers()
        else:
            layers.enable_adapter_layers()
            self._peft_model.set_adapter(name, inference_mode=True)
            self._originals = _copies(list(self._replacements[name]))
            _write(self._replacements[name])
            if self._merging:
                self._merge(name)
        self.active = name

    def _merge(self, name: str) -> None:
        """Merges all but the embeddings, which the output layer may share."""
        from peft.tuners.lora import LoraLayer

        embeddings = set(self._model.get_input_embeddings().parameters())
        for layer in self._model.modules():
            if isinstance(layer, LoraLayer):
                weights = list(layer.get_base_layer().parameters())
                if embeddings.isdisjoint(weights):
                    self._originals = _copies(weights) | self._originals
                    self._merged.append(layer)
                    layer.merge(adapter_names=[name])

    def _restore_base(self) -> None:
        """peft subtracts the update again, which leaves errors or NaN, so copies are put back."""
        for layer in self._merged:
            if layer.merged:
                layer.unmerge()
        _write(self._originals)
        self._merged, self._originals = [], {}


def _copies(tensors: list[torch.Tensor]) -> Values:
    return {tensor: tensor.data.to("cpu", copy=True) for tensor in tensors}


def _write(values: Values) -> None:
    for tensor, value in values.items():
        tensor.data.copy_(value)
