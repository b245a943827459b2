"""Settings of the society and its referee."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from configs.paths import WORLDS
from runtime.config.plugins import is_plugin, shipped_or_plugin
from runtime.config.resuming import MAY_MOVE, Added
from runtime.config.schema import Strict
from runtime.config.settings import FullPath, OptionalRole, RoleSettings
from sim.memory.settings import MindSettings
from sim.town.settings import TownSettings


def _shipped_or_full_path(name: str) -> str:
    path = Path(name).expanduser()
    shipped = name in (file.stem for file in WORLDS.glob("*.yaml"))
    return str(path.resolve()) if name and not shipped and path.exists() else name


WorldName = Annotated[str, AfterValidator(_shipped_or_full_path)]
Partner = Literal["base", "previous", "model", "script", "self"]
WITHOUT_SCENES = {"scenes": 0, "scene_kinds": (), "partner": "base"}  # all their keys of `world`


class WorldSettings(Strict):
    name: Annotated[WorldName, MAY_MOVE] = "harbour"
    clock: Literal["week", "town"] = "week"
    train: Annotated[tuple[WorldName, ...], MAY_MOVE] = ()
    validation: Annotated[tuple[WorldName, ...], MAY_MOVE] = ()
    test: Annotated[tuple[WorldName, ...], MAY_MOVE] = ()
    split_seed: int = 0
    agents: int = Field(4, ge=2)
    weeks: int = Field(2, ge=1)
    year: int = Field(10, ge=1)
    days: int = Field(5, ge=1, le=7)
    circle: int = Field(6, ge=1)
    messages: int = Field(0, ge=0)
    weeks_ahead: int = Field(0, ge=0, le=4)
    group: int = Field(2, ge=2, le=8)
    public_events: int = Field(0, ge=0, le=10)
    encounters: float = Field(0, ge=0, le=1)
    dealings: bool = False
    scenes: Annotated[int, Added(0)] = Field(0, ge=0, le=7)
    scene_kinds: Annotated[tuple[str, ...], Added([])] = ()
    partner: Annotated[Partner, Added("base")] = "base"
    possessions: int = Field(0, ge=0)
    talk_turns: int = Field(2, ge=1)
    sentences: int = Field(1, ge=0, le=8)
    diaries: int = Field(2, ge=1)
    notes: int = Field(0, ge=0)
    prompts: Annotated[FullPath | None, MAY_MOVE] = None

    @property
    def partner_has_model(self) -> bool:
        """Whether a frozen model, and not a script or the policy, plays one role of each scene."""
        return self.scenes > 0 and self.partner not in ("script", "self")

    @model_validator(mode="after")
    def _scenes_can_be_played(self) -> Self:
        if self.scenes and self.clock == "town":
            raise ValueError("scenes are played only on the weekly clock. Set world.scenes=0.")
        if self.scenes and not self.sentences:
            raise ValueError("scenes are played in words. Set world.sentences=1.")
        if self.scene_kinds and not self.scenes:
            raise ValueError("scene_kinds needs scenes to pick from. Set world.scenes=1.")
        return self


class RefereeSettings(OptionalRole):
    section = "referee"

    kind: Annotated[str, shipped_or_plugin(("rules", "model"), "Class")] = "rules"
    grading: Annotated[Literal["probabilities", "sampled"], Added("sampled")] = "probabilities"

    @property
    def has_model(self) -> bool:
        """Whether a model judges. A plug-in gets one if `referee.model` is set."""
        return self.kind == "model" or (is_plugin(self.kind) and self.model is not None)

    def role(self, policy: RoleSettings) -> RoleSettings | None:
        """Returns the settings of the referee's model, or None if it has none."""
        return self.resolved(policy) if self.has_model else None


class PartnerSettings(OptionalRole):
    section = "partner"


@dataclass(frozen=True)
class EnvironmentSettings:
    """The sections of a run's settings that an `Environment` is built from."""

    world: WorldSettings
    mind: MindSettings | None = None  # without it, nobody has a memory stream
    town: TownSettings = field(default_factory=TownSettings)
    referee: RefereeSettings = field(default_factory=RefereeSettings)
    policy: RoleSettings = field(default_factory=RoleSettings)
