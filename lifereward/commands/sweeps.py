"""Takes a command line as a W&B sweep's agent writes it."""

import os
from typing import Any

from typer.core import TyperCommand

from runtime.config.resuming import FREE, MAY_RISE, keys_marked
from runtime.config.schema import is_under
from runtime.store.wandb.connection import several_runs
from training.settings import Settings

_FREE = (*keys_marked(Settings, FREE), *keys_marked(Settings, MAY_RISE))


class TakesSettings(TyperCommand):
    """A command that reads `--KEY=VALUE` as the setting `KEY=VALUE`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, [a[2:] if self._is_setting(a) else a for a in args])

    def _is_setting(self, argument: str) -> bool:
        flag, equals, _ = argument.partition("=")
        if not (equals and flag.startswith("--")) or any(flag in p.opts for p in self.params):
            return False
        return "." in flag or flag.removeprefix("--") in Settings.model_fields


class StartsRun(TakesSettings):
    """A command whose default folder is named after the settings that change results.

    Trials that differ only in another, such as `iterations`, would share it. So in such a sweep,
    each trial's folder is named after its W&B run.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        sweep, trial = os.environ.get("WANDB_SWEEP_ID"), os.environ.get("WANDB_RUN_ID")
        if sweep and trial and any(map(_sets_a_free_key, filter(self._is_setting, args))):
            args = [f"--out=runs/sweep-{sweep}-{trial}", *args]  # first, so that the user's wins
        return super().parse_args(ctx, args)


class OpensSeveralRuns(TakesSettings):
    def invoke(self, ctx: Any) -> Any:
        with several_runs():
            return super().invoke(ctx)


def _sets_a_free_key(argument: str) -> bool:
    """Whether it sets a key that may change within a folder, or a section that has one."""
    key = argument.removeprefix("--").partition("=")[0]
    return any(is_under(key, [free]) or is_under(free, [key]) for free in _FREE)
