"""Finds where a town starts (a config, a recorded town or a weekly run), and its model."""

import asyncio
import importlib
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self

from lifereward.town.runs import RecordedTown, new_town, town_clock
from lifereward.town.settlers import Settlers
from runtime.config.settings import RoleSettings
from runtime.engines.checks import engine_kind
from runtime.engines.pool import running
from runtime.errors import BadInput
from runtime.llm.roles import Role
from runtime.store.folder import RunFolder
from sim.settings import WITHOUT_SCENES
from sim.town.live import Town
from sim.tree import is_complete
from sim.worlds.casts import Cast
from training.run.checkpoints import checkpoint_adapter, checkpoints
from training.run.identity import audit
from training.run.manifest import Manifest
from training.run.worlds import Worlds
from training.settings import Settings, load_settings, overridden, with_sections

_DEFAULT_CONFIG = "party"
_FROM_A_CONFIG = ("policy", "referee", "town", "mind")
_SETTLED_BY_A_RUN = ("seed", "world.name", "world.agents", "world.train", "world.clock")


@dataclass(frozen=True)
class Origin:
    """The settings and the starting state from which a town is opened."""

    settings: Settings
    cast: Cast
    recorded: RecordedTown | None
    _dawn: Callable[[Role, Role | None], Town]  # makes the town, given the policy and the referee
    # The scenario's facts are given out on day 1, and a weekly run's residents arrive later.
    has_facts: bool = True

    @classmethod
    def find(
        cls,
        config: str | Path | None = None,
        overrides: Sequence[str] = (),
        run: str | Path | None = None,
        iteration: int | None = None,
        checkpoint: str | Path | None = None,
    ) -> Self:
        """Returns the origin that these arguments name.

        It checks all that can be checked without a model, and imports no model library.
        """
        _check_types(overrides, iteration, config=config, run=run, checkpoint=checkpoint)
        if run is not None:
            folder = RunFolder(Path(run).expanduser())
            named = str(config) if config else None
            return cls._of_run(folder, iteration, named, overrides, checkpoint)
        if iteration is not None:
            raise BadInput("--iteration: is one of a run's. Name the RUN too.")
        name = str(config or _DEFAULT_CONFIG)
        settings = _completed(load_settings(name, overrides), name, checkpoint, overrides)
        (tree,) = Worlds.load(settings, "simulation").for_iteration(1)
        return cls(settings, tree.cast, recorded=None, _dawn=partial(new_town, settings))

    @classmethod
    def _of_run(
        cls,
        folder: RunFolder,
        iteration: int | None,
        config: str | None,
        overrides: Sequence[str],
        checkpoint: str | Path | None,
    ) -> Self:
        """Returns the origin of a town that goes on from the end of one of a run's rollouts."""
        manifest = Manifest.read(folder)
        overridden_keys = [given.partition("=")[0] for given in overrides]
        for key in overridden_keys:
            if key in _SETTLED_BY_A_RUN:
                raise BadInput(f"{key}: {folder.root} has settled that. Leave it out.")
        iteration = _finished_iteration(folder, iteration)

        stored, source = manifest.settings, str(folder.manifest)
        in_town = stored.world.clock == "town"
        without_adapter = _with_adapter(stored, None)
        settings = with_sections(without_adapter, source, _FROM_A_CONFIG, config, overrides=())
        if not in_town:
            settings = _with_enough_recall(settings)
        settings = _completed(settings, source, checkpoint, overrides)

        policy = settings.policy
        adapter_chosen = checkpoint or policy.adapter or "policy.adapter" in overridden_keys
        if not adapter_chosen and policy.has_tokenizer and policy.model == stored.policy.model:
            sampler = stored.sampler_of(iteration)
            rollouts_adapter = checkpoint_adapter(stored, folder, sampler)
            if rollouts_adapter:
                audit(manifest, folder).refuse_beyond(sampler)
                manifest.check_model(stored.policy, folder)
            settings = _with_adapter(settings, rollouts_adapter)

        recorded = RecordedTown.read(folder.root, iteration) if in_town else None
        past = recorded or Settlers.read(manifest, folder, iteration, settings)

        def dawn(policy: Role, referee: Role | None) -> Town:
            return past.open(town_clock(settings, policy, referee))

        return cls(settings, past.cast, recorded, dawn, has_facts=in_town)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[Town]:
        """Starts the engines, and yields the town.

        Slow work is done on other threads, so that the caller's event loop stays free.
        """
        policy = self.settings.policy
        await asyncio.to_thread(_import_engine, policy)
        async with running(policy, self.settings.referee.role(policy)) as roles:
            yield await asyncio.to_thread(self._dawn, *roles)


def _check_types(overrides: object, iteration: object, **names: object) -> None:
    """Refuses arguments of the wrong type, which a caller in Python can give."""
    if not isinstance(overrides, list | tuple) or not all(
        isinstance(override, str) for override in overrides
    ):
        raise BadInput(f"overrides: must be a list, as in ['seed=3'], not {overrides!r}.")
    if isinstance(iteration, bool) or not isinstance(iteration, Integral | None):
        raise BadInput(f"iteration: must be an int, as in 1, not {iteration!r}.")
    for key, name in names.items():
        if not isinstance(name, str | PathLike | None):
            raise BadInput(f"{key}: must be a str or a Path, not {name!r}.")


def _with_adapter(settings: Settings, adapter: Path | None) -> Settings:
    policy = settings.policy.model_copy(update={"adapter": adapter})
    return settings.model_copy(update={"policy": policy})


def _with_enough_recall(settings: Settings) -> Settings:
    """Raises `mind.recall` to the default town's, since a weekly run may have recalled nothing."""
    recall = max(settings.mind.recall, load_settings(_DEFAULT_CONFIG).mind.recall)
    mind = settings.mind.model_copy(update={"recall": recall})
    return settings.model_copy(update={"mind": mind})


def _import_engine(policy: RoleSettings) -> None:
    if engine_kind(policy) == "transformers":
        importlib.import_module("runtime.engines.local.engine")


def _finished_iteration(folder: RunFolder, iteration: int | None) -> int:
    """Returns `iteration`, or the latest one if that is None. Its rollout must be complete."""
    begun = range(1, folder.trained + 2)
    finished = [number for number in begun if is_complete(folder.rollout(number))]
    if not finished:
        folder.refuse_warm_start(1)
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
    """Returns the settings on the town clock.

    The checkpoint's policy replaces the config's, and the overrides are applied last.
    """
    data = settings.model_dump(mode="json")
    if checkpoint:
        policy = _checkpoint_policy(str(checkpoint))
        # A town may need more room than the checkpoint's own worlds did.
        for key in ("context", "kv_tokens"):
            policy[key] = max(policy[key], data["policy"][key])
        data["policy"] = policy
    data["world"] |= {"clock": "town", **WITHOUT_SCENES}
    data |= {"partner": {}, "warm": {}, "teacher": {}}  # they are for scenes
    data["world"]["sentences"] = max(1, settings.world.sentences)
    settings = overridden(data, source, overrides)
    if settings.world.clock != "town":
        raise BadInput("world.clock: a town is lived on the town clock. Leave it out.")
    return settings


def _checkpoint_policy(name: str) -> dict[str, Any]:
    """Returns the `policy` settings of a checkpoint's run, with that checkpoint's adapter."""
    chosen, *others = checkpoints(name, default="best")
    if others:
        raise BadInput(f"--checkpoint: takes one, as in {chosen.folder.root}:best.")
    manifest = Manifest.read(chosen.folder)
    settings = manifest.settings
    manifest.check_model(settings.policy, chosen.folder)
    adapter = checkpoint_adapter(settings, chosen.folder, chosen.number)
    policy = settings.policy.model_dump(mode="json")
    policy["adapter"] = str(adapter) if adapter else None
    return policy
