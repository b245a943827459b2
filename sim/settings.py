"""Settings of the society and its referee."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from configs.paths import WORLDS
from runtime.config.schema import Strict
from runtime.config.settings import FullPath, OptionalRole, RoleSettings


def _shipped_or_full_path(name: str) -> str:
    path = Path(name).expanduser()
    shipped = name in (file.stem for file in WORLDS.glob("*.yaml"))
    return str(path.resolve()) if path.exists() and name and not shipped else name


WorldName = Annotated[str, AfterValidator(_shipped_or_full_path)]


class WorldSettings(Strict):
    name: WorldName = "harbour"
    clock: Literal["week", "town"] = "week"
    train: tuple[WorldName, ...] = ()
    validation: tuple[WorldName, ...] = ()
    test: tuple[WorldName, ...] = ()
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
    possessions: int = Field(0, ge=0)
    talk_turns: int = Field(2, ge=1)
    sentences: int = Field(1, ge=0, le=8)
    diaries: int = Field(2, ge=1)
    notes: int = Field(0, ge=0)
    prompts: FullPath | None = None


class RefereeSettings(OptionalRole):
    section = "referee"

    kind: Literal["rules", "model"] = "rules"

    def role(self, policy: RoleSettings) -> RoleSettings | None:
        """None if the rules judge alone."""
        return self.resolved(policy) if self.kind == "model" else None
