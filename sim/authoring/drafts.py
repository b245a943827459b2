"""A world on its way to a file, and what its makers have in common."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from runtime.errors import BadInput
from runtime.llm.sentences import has_ended
from runtime.store.files import atomic
from sim.worlds.names import LONGEST_NAME, NOBODY
from sim.worlds.world import WORLD_FILE, World

_FAULTS_SHOWN = 50


@dataclass(frozen=True)
class Draft:
    world: World
    origin: str  # heads the file
    notices: tuple[str, ...] = ()


def unused_file(folder: Path) -> Path:
    path = folder.expanduser() / WORLD_FILE
    if path.exists() or path.is_symlink():
        raise BadInput(f"--out: {path} exists, and is never overwritten. Name another folder.")
    if blocking := [above for above in path.parents if above.is_file()]:
        raise BadInput(f"--out: {blocking[0]} is a file. Name a folder.")
    return path


class _Dumper(yaml.SafeDumper):
    def represent_float(self, data: float) -> Any:
        return self.represent_int(int(data)) if data.is_integer() else super().represent_float(data)

    def represent_str(self, data: str) -> Any:
        # Outside double quotes, these would come back as other line breaks.
        style = '"' if re.search("[\x85\u2028\u2029]", data) else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(float, _Dumper.represent_float)
_Dumper.add_representer(str, _Dumper.represent_str)


def save(draft: Draft, folder: Path) -> Path:
    data = draft.world.model_dump(mode="json", exclude_defaults=True)
    text = yaml.dump(
        data, None, _Dumper, allow_unicode=True, sort_keys=False, default_flow_style=None, width=100
    )
    path = unused_file(folder)
    with atomic(path) as scratch:
        scratch.write_text(f"# {one_line(draft.origin)}\n{text}", "utf-8")
    return path


def refusal(faults: list[str]) -> BadInput:
    more = [f"and {len(faults) - _FAULTS_SHOWN} more."] if len(faults) > _FAULTS_SHOWN else []
    return BadInput("\n".join([*faults[:_FAULTS_SHOWN], *more]))


def one_line(text: str) -> str:
    return " ".join(
        re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]", " ", text).split()
    )


def compressed(savings: float) -> int:
    """Real savings on our scale, in the same order: 2,000 becomes 200, and 85,000 becomes 1,304."""
    return round(math.copysign(math.sqrt(20 * abs(savings)), savings))


def as_name(text: str, longest: int = LONGEST_NAME) -> str:
    """Somebody else's title for a job, a skill or a thing, made fit to be one of our names."""
    name = one_line(re.sub("[<>]", " ", text))
    if len(name) > longest:
        name = name[: longest + 1].rsplit(" ", 1)[0][:longest].rstrip(" ,;/(")
    return f"'{name}'" if name.lower() == NOBODY else name


def with_article(thing: str) -> str:
    """Only English is given one."""
    if not re.match("[A-Za-z]", thing) or re.match(r"(?i)(an?|the|some) ", thing):
        return thing
    if re.fullmatch(r"(?!.* of ).*[^su]s", thing):
        return as_name(f"some {thing}")
    return as_name(f"{'an' if thing[0] in 'aeiouAEIOU' else 'a'} {thing}")


def sentences(*parts: str) -> str:
    """One paragraph, in which each part ends with a stop."""
    lines = filter(None, map(one_line, parts))
    return " ".join(line if has_ended(line) else f"{line}." for line in lines)


def addressed(about: str) -> str:
    """A description as it can follow 'You are NAME'.

    Rewriting its pronouns and verbs would garble some, and work in one language. So it is
    introduced instead.
    """
    if re.match(r"(?i)your?\b|[你您]", about):
        return about
    if re.match(r"(I|My)\b(?!\.)|我", about):
        return f"You describe yourself like this: {about}"
    return f"Others describe you like this: {about}"
