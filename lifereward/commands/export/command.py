"""Finding what to export, and putting it in place whole."""

from pathlib import Path
from typing import Any, Literal

from lifereward.commands.score import unused
from runtime.errors import BadInput
from runtime.store.files import atomic
from runtime.store.folder import RunFolder
from training.run.checkpoints import checkpoints
from training.run.manifest import Manifest, model_digests


def export_model(name: str, dtype: str, out: Path) -> dict[str, Any]:
    chosen = checkpoints(name, unsaid="best")
    if len(chosen) > 1 or not chosen[0].number:
        raise BadInput(f"{name}: name one trained checkpoint, as in RUN:1 or RUN:best.")
    (checkpoint,), out = chosen, unused(out)
    manifest = Manifest.read(checkpoint.folder)
    policy = manifest.settings.policy
    was, now = manifest.digests.get("policy.model"), model_digests(policy)["policy.model"]
    if was not in (None, now):
        raise BadInput(
            f"policy.model: the adapter was trained on revision {was} of {policy.model}, which is "
            f"now {now}. Name a folder with the old one in {checkpoint.folder.manifest}."
        )
    from lifereward.commands.export.card import model_card
    from lifereward.commands.export.merging import write_merged

    card = model_card(checkpoint, manifest, dtype)
    with atomic(out) as scratch:
        write_merged(policy, checkpoint.folder.adapter(checkpoint.number), dtype, scratch)
        (scratch / "README.md").write_text(card, "utf-8")
    return {"model": str(out), "iteration": checkpoint.number, "dtype": dtype}


def export_chats(name: str, form: Literal["messages", "completions"], out: Path) -> dict[str, Any]:
    """Of one iteration if the name has one, and else of all."""
    root, _, number = name.rpartition(":")
    if not (root and number.isdecimal()) or Path(name).is_dir():
        root, number = name, ""
    folder = RunFolder(Path(root).expanduser())
    policy = Manifest.read(folder).settings.policy
    wanted = [int(number)] if number else range(1, folder.trained + 2)
    iterations = [iteration for iteration in wanted if folder.samples(iteration).exists()]
    if not iterations:
        raise BadInput(f"{name} has no accepted samples. `lifereward score` makes them.")
    if not policy.has_tokenizer:
        raise BadInput(f"{name} was lived by the {policy.engine} engine, which gives no samples.")
    from lifereward.commands.export.chats import write_chats

    with atomic(out := unused(out)) as scratch:
        scratch.mkdir()
        rows = write_chats(
            folder, iterations, policy, form == "completions", scratch / "train.jsonl"
        )
    return {"data": str(out), "rows": rows}
