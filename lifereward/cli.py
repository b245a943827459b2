"""The command line. Each command is in a module of `lifereward.commands`."""

import atexit
import gc
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from lifereward import __version__
from lifereward.commands import world
from lifereward.commands.audit import audit
from lifereward.commands.compare import compare
from lifereward.commands.evaluate import evaluate
from lifereward.commands.export.command import export
from lifereward.commands.fetch import fetch
from lifereward.commands.iterate import iterate
from lifereward.commands.report import report
from lifereward.commands.score import score
from lifereward.commands.simulate import simulate
from lifereward.commands.study.command import study
from lifereward.commands.town import town
from lifereward.commands.train import train
from lifereward.report.leaving import leave_reports
from runtime.store.wandb.connection import several_runs
from training.settings import Settings


class _TakesSettings(TyperCommand):
    """Reads `--KEY=VALUE`, as a W&B sweep passes it, as the setting `KEY=VALUE`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = {name for parameter in self.params for name in parameter.opts}

        def is_setting(argument: str) -> bool:
            flag, equals, _ = argument.partition("=")
            if not (equals and flag.startswith("--")) or flag in options:
                return False
            return "." in flag or flag.removeprefix("--") in Settings.model_fields

        return super().parse_args(ctx, [arg[2:] if is_setting(arg) else arg for arg in args])


class _OpensSeveralRuns(_TakesSettings):
    def invoke(self, ctx: Any) -> Any:
        with several_runs():
            return super().invoke(ctx)


app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command(cls=_TakesSettings)(iterate)
app.command(cls=_TakesSettings)(simulate)
app.command(cls=_TakesSettings)(fetch)
app.command(cls=_TakesSettings)(score)
app.command(cls=_TakesSettings)(train)
app.command("eval", cls=_TakesSettings)(evaluate)
app.command()(compare)
app.command(cls=_OpensSeveralRuns)(study)
app.command()(report)
app.command()(export)
app.command(cls=_TakesSettings)(audit)
app.command(cls=_TakesSettings)(town)
app.add_typer(world.app, name="world")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"lifereward {__version__}")
        raise typer.Exit


@app.callback(result_callback=lambda _result, **_options: leave_reports())
def _lifereward(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, help="Print the version, and stop."),
    ] = False,
) -> None:
    """Train a language model on the best stretches of its simulated lives."""


def main(arguments: Sequence[str] | None = None) -> None:
    atexit.register(gc.freeze)  # or Python takes seconds to exit, collecting the model libraries
    app(arguments, prog_name="lifereward")
