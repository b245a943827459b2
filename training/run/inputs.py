"""The digests by which a run knows its models and plug-ins, wherever they lie.

A key such as `policy.model/template` is a detail of `policy.model`. The first release recorded no
details, so one counts only where both sides have it.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from reward.accept import load_rule_plugin
from reward.plugin import Plugin
from runtime.config.plugins import UserCode, is_plugin
from runtime.config.settings import RoleSettings
from runtime.models.adapters import adapter_name
from runtime.models.encoders import SentenceEncoder, encoder_digest
from runtime.models.snapshot import snapshot_digests
from runtime.store.files import read_text, text_digest
from sim.memory.recollection import Faculties
from sim.referees.catalogue import load_referee_plugin
from training.settings import Settings
from training.trainer.objectives import load_objective_plugin

_LOADERS: dict[str, Callable[[str], UserCode]] = {
    "reward.name": Plugin,
    "accept.rule": load_rule_plugin,
    "train.objective": load_objective_plugin,
    "referee.kind": load_referee_plugin,
}
PLUGIN_KEYS = tuple(_LOADERS)
CREDIT_PLUGIN_KEYS = ("reward.name", "accept.rule")

# A plug-in's syntax with its modules'. It takes the place of the digest of its text.
CODE = "/code"
_DETAILS = (CODE, "/config", "/tokenizer", "/template", "/tensors")


def plugin_digests(settings: Settings, keys: Iterable[str] = PLUGIN_KEYS) -> dict[str, str]:
    """Loads the plug-ins that these settings name, and returns their digests."""
    digests: dict[str, str] = {}
    for key in keys:
        name = str(settings.value_of(key))
        if is_plugin(name):
            plugin = _LOADERS[key](name)
            digests |= {key: plugin.digest, key + CODE: plugin.identity}
    return digests


def role_digests(role: RoleSettings, weights_key: str | None = None) -> dict[str, str]:
    """Returns the digests of a role's model, and of the chat template and adapter that it names."""
    model = f"{role.section}.model"
    digests = {f"{model}/{part}": digest for part, digest in snapshot_digests(role).items()}
    if role.has_tokenizer:
        from runtime.models.loading import weights_digest  # imports torch

        digests[weights_key or model] = weights_digest(role.model, role.section)
    if role.chat_template:
        digests[f"{role.section}.chat_template"] = text_digest(read_text(role.chat_template))
    if role.adapter:
        digests[f"{role.section}.adapter"] = adapter_name(role.adapter)
    return digests


def encoder_digests(settings: Settings) -> dict[str, str]:
    """Loads the model by which memories are retrieved, if one is, and returns its digest."""
    mind = settings.mind
    encoder = Faculties.of(mind, settings.policy).encoder
    if isinstance(encoder, SentenceEncoder) and (mind.recall or mind.reflection):
        return {"mind.encoder/tensors": encoder_digest(encoder.name)}
    return {}


def is_detail(key: str) -> bool:
    return key.endswith(_DETAILS)


def whole_of(key: str) -> str:
    """Returns the key that a detail belongs to, and any other key as it is."""
    return key.rpartition("/")[0] if is_detail(key) else key


def changed_inputs(was: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """Returns the keys that differ. A detail is left out if its whole differs as well."""
    shared = was.keys() & now.keys()
    changed = [
        key
        for key in sorted(was.keys() | now.keys())
        if was.get(key) != now.get(key)
        and key + CODE not in shared
        and (key in shared or not is_detail(key))
    ]
    return [key for key in changed if not (is_detail(key) and whole_of(key) in changed)]
