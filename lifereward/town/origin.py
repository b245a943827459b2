"""Where a town comes from: a config, a recorded town or a weekly run, with which model."""

import asyncio
import importlib
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Self

from lifereward.town.runs import RecordedTown, new_town, town_clock
from lifereward.town.settlers import Settlers
from runtime.config.settings import RoleSettings
from runtime.engines.checks import engine_kind
from runtime.engines.pool import running
from runtime.errors import BadInput
from runtime.llm.roles import Role
from runtime.store.folder import RunFolder
from sim.town.live import Town
from sim.tree import is_complete
from sim.worlds.casts import Cast
from training.run.checkpoints import checkpoint_adapter, checkpoints
from training.run.manifest import Manifest
from training.run.worlds import Worlds
from training.settings import Settings, load_settings, overridden, with_sections

_USUAL = "party"  # the config
_FROM_A_CONFIG = ("policy", "referee", "town", "mind")
_SETTLED_BY_A_RUN = ("seed", "world.name", "world.agents", "world.train", "world.clock")


@dataclass(frozen=True)
class Origin:
    """Finding it checks all that can be checked without a model, and imports no model library."""

    settings: Settings
    cast: Cast
    recorded: RecordedTown | None
    _dawn: Callable[[Role, Role | None], Town]
    has_facts: bool = True  # they are given out on day 1, which settlers never live in town

    @classmethod
    def find(
        cls,
        config: str | Path | None = None,
        overrides: Sequence[str] = (),
        run: str | Path | None = None,
        iteration: int | None = None,
        checkpoint: str | Path | None = None,
    ) -> Self:
        _check_types(overrides, iteration, config=config, run=run, checkpoint=checkpoint)
        if run is not None:
            folder = RunFolder(Path(run).expanduser())
            named = str(config) if config else None
            return cls._of_run(folder, iteration, named, overrides, checkpoint)
        if iteration is not None:
            raise BadInput("--iteration: is one of a run's. Name the RUN too.")
        name = str(config or _USUAL)
        settings = _completed(load_settings(name, overrides), name, checkpoint, overrides)
        (tree,) = Worlds.load(settings, "simulation").for_iteration(1)
        return cls(settings, tree.cast, None, lambda *roles: new_town(settings, *roles))

    @classmethod
    def _of_run(
        cls,
        folder: RunFolder,
        iteration: int | None,
        config: str | None,
        overrides: Sequence[str],
        checkpoint: str | Path | None,
    ) -> Self:
        manifest, source = Manifest.read(folder), str(folder.manifest)
        keys = [given.partition("=")[0] for given in overrides]
        for key in keys:
            if key in _SETTLED_BY_A_RUN:
                raise BadInput(f"{key}: {folder.root} has settled that. Leave it out.")
        iteration = _finished(folder, iteration)
        stored = manifest.settings
        in_town = stored.world.clock == "town"
        settings = with_sections(_with_adapter(stored, None), source, _FROM_A_CONFIG, config, ())
        if not in_town:  # where it may well have recalled nothing
            recall = max(settings.mind.recall, load_settings(_USUAL).mind.recall)
            mind = settings.mind.model_copy(update={"recall": recall})
            settings = settings.model_copy(update={"mind": mind})
        settings = _completed(settings, source, checkpoint, overrides)
        policy = settings.policy
        chosen = checkpoint or policy.adapter or "policy.adapter" in keys
        if not chosen and policy.has_tokenizer and policy.model == stored.policy.model:
            lived_it = checkpoint_adapter(stored, folder, iteration - 1)
            settings = _with_adapter(settings, lived_it)
        past: RecordedTown | Settlers = (
            RecordedTown.read(folder.root, iteration)
            if in_town
            else Settlers.read(manifest, folder, iteration, settings)
        )
        recorded = past if isinstance(past, RecordedTown) else None
        return cls(
            settings,
            past.cast,
            recorded,
            lambda *roles: past.open(town_clock(settings, *roles)),
            has_facts=in_town,
        )

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[Town]:
        """What is slow happens on other threads, so that the caller's loop stays free."""
        policy = self.settings.policy
        await asyncio.to_thread(_import_engine, policy)
        async with running(policy, self.settings.referee.role(policy)) as roles:
            yield await asyncio.to_thread(self._dawn, *roles)


def _check_types(overrides: object, iteration: object, **names: object) -> None:
    if not isinstance(overrides, list | tuple) or not all(isinstance(o, str) for o in overrides):
        raise BadInput(f"overrides: must be a list, as in ['seed=3'], not {overrides!r}.")
    if isinstance(iteration, bool) or not isinstance(iteration, Integral | None):
        raise BadInput(f"iteration: must be an int, as in 1, not {iteration!r}.")
    for key, name in names.items():
        if not isinstance(name, str | PathLike | None):
            raise BadInput(f"{key}: must be a str or a Path, not {name!r}.")


def _with_adapter(settings: Settings, adapter: Path | None) -> Settings:
    policy = settings.policy.model_copy(update={"adapter": adapter})
    return settings.model_copy(update={"policy": policy})


def _import_engine(policy: RoleSettings) -> None:
    if engine_kind(policy) == "transformers":
        importlib.import_module("runtime.engines.local.engine")


def _finished(folder: RunFolder, iteration: int | None) -> int:
    finished = [n for n in range(1, folder.trained + 2) if is_complete(folder.rollout(n))]
    if not finished:
        raise BadInput(
            f"{folder.root} has no finished rollout. Repeat the command that started the run."
        )
    if iteration is not None and iteration not in finished:
        have = ", ".join(map(str, finished))
        raise BadInput(f"--iteration: {folder.root} has a rollout of {have}, not of {iteration}.")
    return iteration or finished[-1]


def _completed(
    settings: Settings, source: str, checkpoint: str | Path | None, overrides: Sequence[str]
) -> Settings:
    """The checkpoint's policy replaces the config's, and overrides have the last word."""
    data = settings.model_dump(mode="json")
    if checkpoint:
        chosen, *others = checkpoints(str(checkpoint), default="best")
        if others:
            raise BadInput(f"--checkpoint: takes one, as in {chosen.folder.root}:best.")
        theirs = Manifest.read(chosen.folder).settings
        adapter = checkpoint_adapter(theirs, chosen.folder, chosen.number)
        policy = theirs.policy.model_dump(mode="json")
        policy["adapter"] = adapter and str(adapter)
        # A town may need more room than the checkpoint's own worlds did.
        room = {key: max(policy[key], data["policy"][key]) for key in ("context", "kv_tokens")}
        data["policy"] = policy | room
    data["world"] |= {"clock": "town", "sentences": max(1, settings.world.sentences)}
    settings = overridden(data, source, overrides)
    if settings.world.clock != "town":
        raise BadInput("world.clock: a town is lived on the town clock. Leave it out.")
    return settings
