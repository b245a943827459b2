"""The settings that can name a plug-in, and the digests by which a run knows their code."""

from collections.abc import Callable, Iterable

from reward.accept import load_rule_plugin
from reward.plugin import Plugin
from runtime.config.plugins import UserCode, is_plugin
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


def plugin_digests(settings: Settings, keys: Iterable[str] = PLUGIN_KEYS) -> dict[str, str]:
    """Loads the plug-ins that these settings name, and returns their digests by the settings' keys.

    In a run, the digest takes the place of the path, so the file can move.
    """
    names = {key: str(settings.value_of(key)) for key in keys}
    return {key: _LOADERS[key](name).digest for key, name in names.items() if is_plugin(name)}
