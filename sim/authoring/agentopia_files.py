"""Reads the files of an Agentopia world folder, as they are."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from runtime.config.parsing import parse_json
from runtime.config.schema import faults_in
from runtime.errors import BadInput
from runtime.store.files import read_text
from sim.authoring.drafts import refusal
from sim.worlds.names import Name, Words


class _Theirs(BaseModel):
    """A part of one of Agentopia's files. Unknown keys are kept, so they can be reported."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)


class _Traits(_Theirs):
    qualitative: str = ""
    quantitative: dict[str, float] = Field(default_factory=dict)


class _Position(_Theirs):
    role: str = ""
    organization: str = ""
    description: str = ""
    weekly_income: float = 0
    weekly_delta_skills: dict[str, float] = Field(default_factory=dict)


class _Thing(_Theirs):
    name: Words
    price_range: list[float] = Field(default_factory=list)


class _Assets(_Theirs):
    deposit: float = 0
    possessions: list[_Thing] = Field(default_factory=list)


class Profile(_Theirs):
    """A persona in one year, from `persona/NAME/profile/year=YEAR.json`."""

    name: Name
    birth_year: int
    brief_introduction: Words
    core_motivation: str = ""
    values: str = ""
    conflicts: str = ""
    preferences: str = ""
    details: str = ""
    appearance_and_impression: str = ""
    extra_income: float = 0
    personality_traits: _Traits = _Traits()
    talents: _Traits = _Traits()
    position: _Position = _Position()
    init_skills: dict[str, float] = Field(default_factory=dict)
    init_assets: _Assets = _Assets()


class _Category(_Theirs):
    typical_price_range: list[float] = Field(default_factory=list)
    items: dict[str, _Thing] = Field(default_factory=dict)


class Prices(_Theirs):
    """The things on sale, by category."""

    categories: dict[str, _Category] = Field(default_factory=dict)


class Worldview(_Theirs):
    """The contents of `worldview.json`."""

    world_setting: Words
    prices: Prices = Prices()


@dataclass(frozen=True)
class PersonaFolder:
    """A persona's folder, and the earliest profile in it."""

    path: Path
    profile_file: Path
    year: int
    profile: Profile

    @property
    def age(self) -> int:
        return self.year - self.profile.birth_year


T = TypeVar("T", bound=_Theirs)


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_without_nulls(item) for item in value]
    return value


def _read(schema: type[T], path: Path, faults: list[str]) -> T | None:
    """Returns a JSON file's contents, or None after adding what is wrong with it to `faults`."""
    try:
        data = parse_json(read_text(path), str(path))
        return schema.model_validate(_without_nulls(data))
    except BadInput as error:
        faults.append(str(error))
    except ValidationError as failure:
        for fault in faults_in(schema, failure):
            faults.append(f"{path}: {fault.key or 'the file'}: {fault.problem}")
    return None


def _profiles_by_year(home: Path) -> dict[int, Path]:
    files = {}
    for file in home.glob("profile/*"):
        match = re.fullmatch(r"year=(\d+)\.json", file.name)
        if match:
            files[int(match[1])] = file
    return files


def read_folder(folder: Path) -> tuple[Worldview, list[PersonaFolder]]:
    """Returns a world's worldview and its personas, or raises BadInput with every fault."""
    homes = [
        home
        for home in sorted(folder.glob("persona/*"))
        if home.is_dir() and not home.name.startswith((".", "persona_template"))
    ]
    if not homes:
        raise BadInput(
            f"{folder}: has no persona/NAME folders. Give the Agentopia world folder that holds "
            "worldview.json and persona/."
        )
    faults: list[str] = []
    worldview = _read(Worldview, folder / "worldview.json", faults)
    personas = []
    for home in homes:
        files = _profiles_by_year(home)
        if not files:
            faults.append(f"{home}: has no profile/year=YEAR.json. Add it, or remove the folder.")
            continue
        year = min(files)  # a run of Agentopia adds later years
        profile = _read(Profile, files[year], faults)
        if profile:
            personas.append(PersonaFolder(home, files[year], year, profile))
    if faults or not worldview:
        raise refusal(faults)
    return worldview, personas
