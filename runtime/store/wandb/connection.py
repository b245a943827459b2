"""Opens a folder's W&B run, as `wandb.*`, W&B's own settings and the folder's past have it."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from runtime.config.settings import WandbSettings
from runtime.errors import first_line
from runtime.progress import say
from runtime.store.folder import RunFolder
from runtime.store.wandb.identity import Identity

# Of W&B's own settings. Left to itself, it gathers the command line, the user's name, the git
# remote and diff, the code, the installed packages and the console, and waits for ever at the end.
_DEFAULTS = {
    "x_disable_meta": True,
    "disable_git": True,
    "save_code": False,
    "label_disable": True,
    "x_save_requirements": False,
    "console": "off",
    "finish_timeout": 300,  # seconds
}
_Mode = Literal["online", "shared", "offline"]
_OF_ONE_RUN = ("WANDB_RUN_ID", "WANDB_NAME", "WANDB_SWEEP_ID", "WANDB_SWEEP_PARAM_PATH")


def is_disabled(settings: WandbSettings) -> bool:
    """Whether W&B is turned off, as far as can be told without importing it, which is slow."""
    if settings.mode != "auto":
        return settings.mode == "disabled"
    # The library no longer reads WANDB_DISABLED, but scripts still set it.
    is_off = os.environ.get("WANDB_DISABLED", "").lower() in ("1", "true", "yes", "on")
    return is_off or os.environ.get("WANDB_MODE") == "disabled"


@contextmanager
def several_runs() -> Iterator[None]:
    """Hides the variables that name one W&B run, from a command that opens several."""
    hidden = {name: os.environ.pop(name) for name in _OF_ONE_RUN if name in os.environ}
    if hidden:
        say(f"This command has several W&B runs, so it ignores {', '.join(hidden)}.")
    try:
        yield
    finally:
        os.environ.update(hidden)


@dataclass(frozen=True)
class Connection:
    run: Any  # wandb's
    identity: Identity

    def unsynced(self) -> list[Path]:
        """Returns the logs of the run's offline jobs that `wandb sync` would still upload."""
        folders = Path(self.run.settings.wandb_dir).glob("offline-run-*")
        logs = (folder / f"run-{self.identity.id}.wandb" for folder in folders)
        return [log for log in logs if log.exists() and not Path(f"{log}.synced").exists()]


def connect(
    folder: RunFolder,
    settings: WandbSettings,
    identity: Identity,
    config: dict[str, Any],
    parent: Identity | None,
) -> Connection | None:
    """Opens the run, offline if need be, or returns None if W&B is turned off. Never prompts."""
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    import wandb

    own = wandb.setup(wandb.Settings(silent=True)).settings  # from its files and variables
    mode = own.mode if settings.mode == "auto" else settings.mode
    if mode == "disabled":
        return None
    identity = _as_asked(_with_given_id(identity, own, parent), settings, own)

    def start(identity: Identity, mode: _Mode) -> Connection:
        identity.write(folder)
        return Connection(_init(folder, identity, own, config, mode), identity)

    try:
        if mode in ("online", "shared") and wandb.login(prompt=False, verify=False):
            try:
                connection = start(identity, mode)
            except wandb.Error as error:
                if "deleted" not in str(error) or own.sweep_id:
                    raise
                say(f"Run {identity.id} was deleted in W&B, so a new one gets the whole history.")
                identity = identity.renewed()
                connection = start(identity, mode)
            say(f"W&B: {connection.run.url}")
            return connection
    except Exception as error:
        say(f"W&B can't be reached: {first_line(error)}")
        wandb.teardown()  # or its service would refuse the id, as in use
    connection = start(identity, "offline")
    say(f"W&B is offline. To upload: wandb login && {_sync_command(connection, folder, settings)}")
    return connection


def _with_given_id(identity: Identity, own: Any, parent: Identity | None) -> Identity:
    """Takes a sweep's run id, or WANDB_RUN_ID if the folder has no run yet."""
    if own.sweep_id and own.run_id:
        return replace(identity, id=own.run_id, is_swept=True)
    if own.run_id in (None, identity.id):
        return identity
    is_taken = own.run_id in (identity.copied_from, parent and parent.id)
    if identity.is_begun or is_taken:
        say(f"WANDB_RUN_ID is ignored: this folder's W&B run is {identity.id}.")
        return identity
    return replace(identity, id=own.run_id)


def _as_asked(identity: Identity, settings: WandbSettings, own: Any) -> Identity:
    """Lays W&B's own settings over what the folder remembers, and `wandb.*` over both."""
    if own.sweep_id:  # W&B keeps a sweep's runs in the sweep's project
        project, entity = own.project, own.entity
    elif identity.is_swept:
        project, entity = identity.project, identity.entity
    else:
        project = settings.project or own.project or identity.project
        entity = settings.entity or own.entity or identity.entity
    return replace(
        identity,
        project=project or "lifereward",
        entity=entity,
        group=settings.group or own.run_group or identity.group,
        job_type=settings.job_type or own.run_job_type or identity.job_type,
        name=own.run_name or identity.name,
        is_begun=True,
    )


def _init(
    folder: RunFolder, identity: Identity, own: Any, config: dict[str, Any], mode: _Mode
) -> Any:
    import wandb

    given = own.model_fields_set
    defaults = {key: value for key, value in _DEFAULTS.items() if key not in given}
    return wandb.init(
        mode=mode,
        id=identity.id,
        resume=None if own.fork_from or own.resume_from else "allow",
        project=identity.project,
        entity=identity.entity,
        group=identity.group,
        job_type=identity.job_type,
        name=identity.name or folder.root.resolve().name,
        dir=own.root_dir if "root_dir" in given else folder.root,
        config=config,  # here, and not by an update, it is merged with a sweep's locked keys
        settings=wandb.Settings(
            **defaults,
            silent=True,
            host=os.environ.get("WANDB_HOST", ""),
            program=os.environ.get("WANDB_PROGRAM", "lifereward"),
            finish_timeout_raises=True,
        ),
    )


def _sync_command(connection: Connection, folder: RunFolder, settings: WandbSettings) -> str:
    """Names only this run's logs, since a copied folder also holds those of its original."""
    logs, root = Path(connection.run.settings.wandb_dir).resolve(), folder.root.resolve()
    pattern = f"offline-run-*-{shlex.quote(connection.identity.id)}*"
    if not settings.weights:
        return f"wandb sync {shlex.quote(str(logs))}/{pattern}"
    # The logs name the adapters from the run folder, so that it can be synced from anywhere.
    logs = logs.relative_to(root) if logs.is_relative_to(root) else logs
    return f"(cd {shlex.quote(str(root))} && wandb sync {shlex.quote(str(logs))}/{pattern})"
