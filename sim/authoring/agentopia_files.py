"""Reading the files of an Agentopia world folder, as they are."""

import re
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
    """Keys that we don't know are kept, so that they can be reported."""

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
    categories: dict[str, _Category] = Field(default_factory=dict)


class Worldview(_Theirs):
    world_setting: Words
    prices: Prices = Prices()


T = TypeVar("T", bound=_Theirs)


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _read(schema: type[T], path: Path, faults: list[str]) -> T | None:
    try:
        return schema.model_validate(_without_nulls(parse_json(read_text(path), str(path))))
    except BadInput as error:
        faults.append(str(error))
    except ValidationError as failure:
        faults += [
            f"{path}: {f.key or 'the file'}: {f.problem}" for f in faults_in(schema, failure)
        ]
    return None


def read_folder(folder: Path) -> tuple[Worldview, dict[Path, tuple[int, Profile]]]:
    """With each persona's first profile and its year, by its file."""
    homes = [
        home
        for home in sorted(folder.glob("persona/*"))
        if home.is_dir() and not home.name.startswith((".", "persona_template"))
    ]
    if not homes:
        raise BadInput(
            f"{folder}: has no persona/NAME folders. Give the Agentopia world folder that holds "
            "worldview.json and persona/, or a CSV file."
        )
    faults: list[str] = []
    worldview = _read(Worldview, folder / "worldview.json", faults)
    found: dict[Path, tuple[int, Profile]] = {}
    for home in homes:
        files = (re.fullmatch(r"year=(\d+)\.json", file.name) for file in home.glob("profile/*"))
        if not (years := {int(file[1]): home / "profile" / file[0] for file in files if file}):
            faults.append(f"{home}: has no profile/year=YEAR.json. Add it, or remove the folder.")
        elif profile := _read(Profile, years[min(years)], faults):  # a run adds later years
            found[years[min(years)]] = min(years), profile
    if faults or not worldview:
        raise refusal(faults)
    return worldview, found
