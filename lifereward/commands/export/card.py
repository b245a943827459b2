"""The model card of an exported checkpoint."""

import json
from collections.abc import Mapping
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
    """Returns the card in Markdown. It is made to be published, so it names no path or server."""
    model = manifest.settings.policy.model
    iterations = "iterations" if checkpoint.number > 1 else "iteration"
    settings = {
        key: _without_paths(key, value) for key, value in manifest.decisive_settings.items()
    }
    parts = [
        _front_matter(model),
        f"# {_code(Path(model).name)} after {checkpoint.number} lifereward {iterations}",
        "It played every resident of simulated societies, and a LoRA adapter was trained on "
        f"stretches of those lives. The adapter is merged into these weights, in {dtype}.",
        "## Base",
        _base(manifest),
        "## Data",
        _data_source(manifest, settings),
        _data_table(checkpoint, continued=manifest.settings.train.init == "continue"),
        "## Results",
        _results(checkpoint),
        "## Settings",
        _yaml_block(settings),
    ]
    return "\n\n".join(parts) + "\n"


def _on_hub(model: str) -> bool:
    return not Path(model).is_absolute()


def _front_matter(model: str) -> str:
    """Returns the metadata that the Hugging Face Hub reads from the top of a card."""
    metadata = {
        "library_name": "transformers",
        "pipeline_tag": "text-generation",
        "tags": ["lifereward", "role-play"],
    }
    if _on_hub(model):
        metadata["base_model"] = model
        metadata["base_model_relation"] = "finetune"
    return f"---\n{yaml.safe_dump(metadata)}---"


def _base(manifest: Manifest) -> str:
    """Returns the paragraph that says which weights the training began with."""
    policy = manifest.settings.policy
    digest = _code(manifest.digests.get("policy.model", "unknown"))
    if _on_hub(policy.model):
        base = f"{_code(policy.model)}, revision {digest}"
    else:
        base = f"{_code(Path(policy.model).name)}, with the digest {digest}"
    if policy.adapter:
        base += ", with an earlier adapter"
    return f"{base}. Its licence applies."


def _data_source(manifest: Manifest, published: Mapping[str, Any]) -> str:
    """Returns the paragraph that says what was trained on. `published` has no paths in it."""
    settings = manifest.settings
    rule, reward = _code(published["accept.rule"]), _code(published["reward.name"])
    sentences = [
        f"The model's own replies as fictional residents, accepted by the rule {rule} under the "
        f"reward {reward}.",
        "No person wrote or checked them.",
    ]
    if settings.accept.forks and settings.accept.contrast:
        sentences.append("The worst futures were trained against.")
    if settings.train.replay.share:
        sentences.append("The base's answers to general instructions were mixed in.")
    if ORIGIN in manifest.digests:
        sentences.append("The run began with another run's rollouts, whose settings differed.")
    return " ".join(sentences)


def _yaml_block(settings: Mapping[str, Any]) -> str:
    """Returns the settings as an indented code block, with no line wrapped."""
    text = yaml.safe_dump(settings, width=10**6).strip()
    return "\n".join(f"    {line}" for line in text.split("\n"))


def _code(text: str) -> str:
    """Returns the text as inline code, which no line break or backtick in it can end."""
    escaped = json.dumps(text, ensure_ascii=False)[1:-1].replace("`", "")
    return f"`{escaped}`"


def _without_paths(key: str, value: object) -> object:
    """Returns a setting's value with any path cut to its last part. A Hub model keeps its owner."""
    if isinstance(value, list):
        return [_without_paths(key, item) for item in value]
    if not isinstance(value, str):
        return value
    if key.endswith(".model"):
        return value if _on_hub(value) else Path(value).name
    if key.endswith((*PLUGIN_KEYS, *FILES)):
        return Path(value).name
    return value


def _data_table(checkpoint: Checkpoint, continued: bool) -> str:
    """Returns a table of the data behind the checkpoint.

    If each iteration `continued` the adapter before it, all of them count, and else only the last.
    """
    tracker = Tracker(checkpoint.folder)
    lines = [
        "| Iteration | Agent-weeks lived | Accepted | Tokens with a label |",
        "|--:|--:|--:|--:|",
    ]
    first = 1 if continued else checkpoint.number
    for iteration in range(first, checkpoint.number + 1):
        counts: dict[str, float] = {}
        for stage in ("accept", "train"):
            counts.update(tracker.metrics(stage, iteration) or {})
        keys = ("candidates", "accepted", "tokens_labelled")
        cells = [f"{counts[key]:,.0f}" if key in counts else "" for key in keys]
        lines.append(f"| {iteration} | {' | '.join(cells)} |")
    return "\n".join(lines)


def _results(checkpoint: Checkpoint) -> str:
    """Returns the checkpoint's benchmark results, beside the base's if there are any."""
    folder = checkpoint.folder
    own = read_results(folder.benchmarks(checkpoint.number))
    if not own:
        return "This checkpoint hasn't been evaluated."
    names = {result.benchmark for result in own}
    base = [result for result in read_results(folder.benchmarks(0)) if result.benchmark in names]
    sides = [Side("the base", [base])] if base else []
    sides.append(Side("this model", [own]))
    return (
        f"{writing.markdown(compare(sides))}\nThe intervals cover other worlds and cases, and not "
        "other training seeds. Life reward is a score within the simulator."
    )
