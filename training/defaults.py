"""Defaults that depend on the credit rule. The schema's own are those of `counterfactual`."""

from collections.abc import Mapping
from typing import Any

from runtime.config.schema import flatten, with_value

# Settings that `counterfactual` has no use for, so that to give one is to ask for `fork`.
_IMPLY_FORK = (
    "fork.branches",
    "fork.focal",
    "fork.lookahead",
    "accept.margin",
    "accept.contrast",
    "accept.labels",
)

# Plain rejection sampling, as in Agentopia.
_ADVANTAGE: dict[str, Any] = {
    "accept": {"contrast": 0},
    "train": {
        "objective": "sft",
        "beta": 0.1,
        "history": 0,
        "rank": 16,
        "layers": None,
        "modules": "all",
        "loss": "vocabulary",
        "whiten": False,
        "learning_rate": 5e-4,
        "schedule": "constant",
        "weight_decay": 0,
        "momentum": 0.9,
        "epochs": 1,
        "batch_size": 2,
    },
}
_FORK = {
    "accept": {"contrast": 1},
    "train": _ADVANTAGE["train"]
    | {"rank": 32, "layers": 4, "loss": "options", "whiten": True, "learning_rate": 6e-4},
}
# A user's adapter counts as the base, so it mustn't decay, and it isn't whitened.
_FROM_AN_ADAPTER = {"train": {"learning_rate": 5e-4, "weight_decay": 0}}
# Imitating words takes more layers than choosing does, and what it has taught mustn't decay.
_AFTER_A_WARM_START = {
    "train": {
        "history": 0,
        "rank": 16,
        "layers": None,
        "modules": "all",
        "whiten": False,
        "learning_rate": 1e-4,
        "weight_decay": 0,
        "momentum": 0.9,
        "epochs": 1,
        "batch_size": 2,
    }
}
# What every rule had in the first release. A run that began with them keeps them.
FIRST_DEFAULTS = _ADVANTAGE | {
    "accept": {"rule": "fork", "contrast": 0, "control_of": "fork"},
    "referee": {"grading": "sampled"},
}


def with_rule_defaults(data: dict[str, Any]) -> dict[str, Any]:
    """Fills in the rule, and what `data` leaves out of the settings that suit it."""
    method = method_of(data)
    data = filled(data, {"accept": {"rule": method}})
    if isinstance(data["accept"], dict) and data["accept"]["rule"] != "random":
        data = with_value(data, "accept.control_of", _control_of(method))  # for a later `--from`
    data = filled(data, {"accept": {"control_of": _control_of(method)}})
    if flatten(data).get("policy.adapter") and method == "counterfactual":
        data = filled(data, _FROM_AN_ADAPTER)
    if flatten(data).get("warm.source") and method == "counterfactual":
        data = filled(data, _AFTER_A_WARM_START)
    return dict(filled(data, rule_defaults(method)))


def method_of(data: dict[str, Any]) -> object:
    """Returns the rule that `data` names or implies or, for a control, whose control it is."""
    given = flatten(data)
    named = given.get("accept.rule")
    if named == "random":
        named = given.get("accept.control_of")
    if named:
        return named
    is_town = given.get("world.clock") == "town"  # its days are far too slow to replay
    return "fork" if is_town or any(key in given for key in _IMPLY_FORK) else "counterfactual"


def _control_of(method: object) -> str:
    """The rules that accept whole trajectories have one control."""
    return "counterfactual" if method == "counterfactual" else "fork"


def with_scenes_if_possible(data: dict[str, Any]) -> dict[str, Any]:
    """Resolves `world.scenes: auto`: one round, unless there are no words or no weekly clock."""
    given = flatten(data)
    if given.get("world.scenes") != "auto":
        return data
    has_words = str(given.get("world.sentences", 1)) != "0"
    return with_value(data, "world.scenes", int(has_words and given.get("world.clock") != "town"))


def with_words_if_needed(data: dict[str, Any], trains: bool) -> dict[str, Any]:
    """Resolves `world.sentences: auto`: one sentence, unless training would have no use for it."""
    given = flatten(data)
    if given.get("world.sentences") != "auto":
        return data
    without_words = {"referee.kind": "rules", "world.clock": "week", "accept.labels": "judged"}
    are_unread = all(given.get(key, value) == value for key, value in without_words.items())
    are_asked_for = any(key.startswith(("mind.", "world.notes", "world.diaries")) for key in given)
    has_scenes = str(given.get("world.scenes", 0)) != "0"
    has_words = not trains or not are_unread or are_asked_for or has_scenes
    return with_value(data, "world.sentences", int(has_words))


def with_its_control(data: dict[str, Any]) -> dict[str, Any]:
    """Notes that a config is one of whole trajectories, in case `accept.rule=random` follows."""
    if flatten(data).get("accept.rule") in (None, "counterfactual", "random"):
        return data
    return dict(filled(data, {"accept": {"control_of": "fork"}}))


def rule_defaults(method: object) -> Mapping[str, Any]:
    """Returns where a rule's defaults differ from the schema's. A plug-in has those of `fork`."""
    if method == "counterfactual":
        return {}
    return _ADVANTAGE if method == "advantage" else _FORK


def filled(data: Any, defaults: Mapping[str, Any]) -> Any:
    """Returns nested settings with `defaults` where they have no value. Faults are left in them."""
    if data is None:  # an empty section, as YAML reads one
        data = {}
    if not isinstance(data, dict):
        return data
    whole = dict(data)
    for key, default in defaults.items():
        if isinstance(default, dict):
            whole[key] = filled(data.get(key), default)
        else:
            whole.setdefault(key, default)
    return whole
