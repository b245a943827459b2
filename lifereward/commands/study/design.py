"""A study's file, and the settings of each of its runs."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, field_validator

from configs.paths import CONFIGS, STUDIES
from runtime.config.schema import Strict, flatten, known_version, validate, with_value
from runtime.errors import BadInput
from runtime.store.files import locate, read_yaml
from training.settings import Settings, load_settings, overridden, read_config

STUDY_VERSION = 1
BASE = "base"
_MOST_RUNS = 10_000


class _File(Strict):
    """What a study's YAML file holds."""

    version: Annotated[int, known_version(STUDY_VERSION, "studies")] = STUDY_VERSION
    config: str = "quickstart"
    seeds: tuple[int, ...] = Field((0, 1, 2), min_length=1, max_length=1000)
    arms: dict[str, dict[str, Any] | None] = Field(min_length=1, max_length=1000)

    @field_validator("seeds")
    @classmethod
    def _distinct(cls, seeds: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("a seed that came twice would narrow the intervals. Name each once.")
        return seeds

    @field_validator("arms")
    @classmethod
    def _named_well(cls, arms: dict[str, Any]) -> dict[str, Any]:
        taken = {BASE}  # case-folded, since some file systems ignore case
        for name in arms:
            if not re.fullmatch(r"\w[\w.+-]{0,39}", name):
                raise ValueError(
                    f"{name!r:.50} can't name a folder. Use up to 40 letters, digits and hyphens."
                )
            if name.casefold() in taken:
                raise ValueError(f"the name '{name}' is taken. Choose another.")
            taken.add(name.casefold())
        return arms


class Run(NamedTuple):
    """One arm of a study, with one seed."""

    arm: str
    settings: Settings

    @property
    def name(self) -> str:
        return f"{self.arm}-seed-{self.settings.seed}"


@dataclass(frozen=True)
class Design:
    """A study's arms, and the runs that it is made of."""

    name: str
    arms: list[str]  # the first is compared with each of the others
    runs: list[Run]  # all arms with one seed, and then with the next

    @classmethod
    def read(cls, study: str, overrides: Sequence[str], first_defaults: bool = False) -> Self:
        """Reads a study. An arm's settings go over the config's, and `overrides` over both."""
        path = locate(study, STUDIES, "STUDY")
        file = validate(_File, read_yaml(path), lambda key: str(path))
        if len(file.seeds) * len(file.arms) > _MOST_RUNS:
            raise BadInput(f"{path}: seeds times arms can be at most {_MOST_RUNS:,} runs.")
        name = re.sub(r"[^\w.-]+", "-", path.stem)
        if any(given.startswith("seed=") for given in overrides):
            raise BadInput(f"command line: seed: is set by `seeds` in {path}.")
        config = locate(file.config, CONFIGS, f"{path}: config")
        load_settings(str(config))  # so that its own faults aren't blamed on an arm
        shared = read_config(config, first_defaults)
        group = os.environ.get("WANDB_RUN_GROUP") or name
        runs = []
        for seed in file.seeds:
            for arm, changes in file.arms.items():
                source = f"{path}: arms.{arm}"
                of_the_arm = flatten(changes or {})
                if "seed" in of_the_arm:
                    raise BadInput(f"{source}: seed: is set by `seeds`.")
                values = {"seed": seed, "wandb.group": group, "wandb.job_type": arm}
                values.update(of_the_arm)
                data = shared
                for key, value in values.items():
                    data = with_value(data, key, value)
                runs.append(Run(arm, overridden(data, source, overrides, trains=True)))
        return cls(name, list(file.arms), runs)
