"""`lifereward export`: finds what to export, and writes it atomically."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from lifereward.commands.export.card import model_card
from lifereward.commands.options import Json, unused_folder
from lifereward.commands.process import command
from lifereward.terminal.tables import show
from runtime.errors import BadInput
from runtime.models.exported import ExportedBase
from runtime.store.files import atomic
from training.card import CARD_FILE
from training.run.checkpoints import checkpoints, split_run_name
from training.run.manifest import Manifest


def export(
    run: Annotated[
        str,
        typer.Argument(
            metavar="RUN[:N]", help="[default: the best checkpoint, or every iteration's samples]"
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")],
    form: Annotated[
        Literal["model", "messages", "completions"],
        typer.Option("--as", help="Or the accepted samples: a row for each week, or each reply."),
    ] = "model",
    dtype: Annotated[
        Literal["float32", "bfloat16"],
        typer.Option(help="Of the model. bfloat16 rounds part of what was learned away."),
    ] = "float32",
    as_json: Json = False,
) -> None:
    """Write a merged model with its card, or the accepted samples as chat messages."""
    with command():
        written = export_model(run, dtype, out) if form == "model" else export_chats(run, form, out)
    show(written, as_json)


def export_model(name: str, dtype: str, out: Path) -> dict[str, Any]:
    """Writes a checkpoint to `out` as one merged model, with its card."""
    chosen = checkpoints(name, default="best")
    if len(chosen) > 1 or not chosen[0].number:
        raise BadInput(f"{name}: name one trained checkpoint, as in RUN:1 or RUN:best.")
    checkpoint = chosen[0]
    out = unused_folder(out)
    manifest = Manifest.read(checkpoint.folder)
    policy = manifest.settings.policy
    manifest.check_model(policy, checkpoint.folder)
    from lifereward.commands.export.merging import write_merged  # imports torch

    card = model_card(checkpoint, manifest, dtype)
    with atomic(out) as scratch:
        write_merged(policy, checkpoint.folder.adapter(checkpoint.number), dtype, scratch)
        (scratch / CARD_FILE).write_text(card, "utf-8")
        ExportedBase.of(policy).write(scratch, out)
    return {"model": str(out), "iteration": checkpoint.number, "dtype": dtype}


def export_chats(name: str, form: Literal["messages", "completions"], out: Path) -> dict[str, Any]:
    """Writes the accepted samples to `out`: one iteration's for RUN:N, and all of them for RUN."""
    folder, number = split_run_name(name)
    policy = Manifest.read(folder).settings.policy
    if number is not None and not number.isdecimal():
        raise BadInput(f"{name}: samples belong to an iteration. Write RUN, or RUN:N for one.")
    wanted = [int(number)] if number else range(1, folder.trained + 2)
    iterations = [iteration for iteration in wanted if folder.samples(iteration).exists()]
    if not iterations:
        folder.refuse_warm_start(wanted[0])
        raise BadInput(f"{name} has no accepted samples. `lifereward score` makes them.")
    if not policy.has_tokenizer:
        raise BadInput(f"{name} was lived by the {policy.engine} engine, which gives no samples.")
    from lifereward.commands.export.chats import has_accepted, write_chats  # imports torch

    if not any(has_accepted(folder, iteration) for iteration in iterations):
        raise BadInput(
            f"{name} accepted nothing, so there are no samples to export. `lifereward score` can "
            "accept again, with another reward, accept.rule or accept.margin."
        )
    out = unused_folder(out)
    with atomic(out) as scratch:
        scratch.mkdir()
        rows = write_chats(
            folder, iterations, policy, by_reply=form == "completions", out=scratch / "train.jsonl"
        )
    return {"data": str(out), "rows": rows}
