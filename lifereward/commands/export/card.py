"""The model card of an exported checkpoint."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from eval.benchmarks.results import read_results
from eval.comparison import writing
from eval.comparison.pairing import Side, compare
from runtime.store.tracking import Tracker
from training.run.checkpoints import Checkpoint
from training.run.manifest import FILES, ORIGIN, Manifest
from training.run.plugins import PLUGIN_KEYS


def model_card(checkpoint: Checkpoint, manifest: Manifest, dtype: str) -> str:
    """It names no path and no server, since it is made to be published."""
    settings, number = manifest.settings, checkpoint.number
    model = settings.policy.model
    on_hub = not Path(model).is_absolute()
    head = {"library_name": "transformers", "pipeline_tag": "text-generation"}
    tags: dict[str, Any] = {"tags": ["lifereward", "role-play"]}
    if on_hub:
        tags |= {"base_model": model, "base_model_relation": "finetune"}
    decisive: dict[str, Any] = {
        k: _without_paths(k, v) for k, v in manifest.decisive_settings.items()
    }
    parts = [
        f"---\n{yaml.safe_dump(head | tags)}---",
        f"# {_code(Path(model).name)} after {number} lifereward iteration{'s' * (number > 1)}",
        "It played every resident of simulated societies, and a LoRA adapter was trained on "
        f"stretches of those lives. The adapter is merged into these weights, in {dtype}.",
        "## Base",
        f"{_code(model if on_hub else Path(model).name)}, "
        f"{'revision' if on_hub else 'with the digest'} "
        f"{_code(manifest.digests.get('policy.model', 'unknown'))}"
        f"{', with an earlier adapter' * bool(settings.policy.adapter)}. Its licence applies.",
        "## Data",
        "The model's own replies as fictional residents, accepted by the rule "
        f"{_code(decisive['accept.rule'])} under the reward {_code(decisive['reward.name'])}. "
        "No person wrote or checked them."
        + " The worst futures were trained against."
        * bool(settings.accept.forks and settings.accept.contrast)
        + " The base's answers to general instructions were mixed in."
        * bool(settings.train.replay.share)
        + " The run began with another run's rollouts, whose settings differed."
        * (ORIGIN in manifest.digests),
        "\n".join(_data(checkpoint, settings.train.init == "continue")),
        "## Results",
        _results(checkpoint),
        "## Settings",
        "    " + yaml.safe_dump(decisive, width=10**6).strip().replace("\n", "\n    "),
    ]
    return "\n\n".join(parts) + "\n"


def _code(text: str) -> str:
    return f"`{json.dumps(text, ensure_ascii=False)[1:-1].replace('`', '')}`"


def _without_paths(key: str, value: object) -> object:
    """Of a file or folder, only its own name. A model on the Hub keeps its owner."""
    if isinstance(value, list):
        return [_without_paths(key, item) for item in value]
    if not isinstance(value, str) or (key.endswith(".model") and not Path(value).is_absolute()):
        return value
    return Path(value).name if key.endswith((".model", *PLUGIN_KEYS, *FILES)) else value


def _data(checkpoint: Checkpoint, continued: bool) -> Iterator[str]:
    tracker = Tracker(checkpoint.folder)
    yield "| Iteration | Agent-weeks lived | Accepted | Tokens with a label |\n|--:|--:|--:|--:|"
    for iteration in range(1 if continued else checkpoint.number, checkpoint.number + 1):
        counts = (tracker.metrics("accept", iteration) or {}) | (
            tracker.metrics("train", iteration) or {}
        )
        keys = ("candidates", "accepted", "tokens_labelled")
        cells = (f"{counts[key]:,.0f}" if key in counts else "" for key in keys)
        yield f"| {iteration} | {' | '.join(cells)} |"


def _results(checkpoint: Checkpoint) -> str:
    folder = checkpoint.folder
    own = read_results(folder.benchmarks(checkpoint.number))
    if not own:
        return "This checkpoint hasn't been evaluated."
    names = {result.benchmark for result in own}
    base = [result for result in read_results(folder.benchmarks(0)) if result.benchmark in names]
    sides = [Side("the base", [base])] * bool(base) + [Side("this model", [own])]
    return (
        f"{writing.markdown(compare(sides))}\nThe intervals cover other worlds and cases, and not "
        "other training seeds. Life reward is a score within the simulator."
    )
