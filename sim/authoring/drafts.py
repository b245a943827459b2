"""Saves a new world to a file, and has the helpers that its writer and importers share."""

import math
import re
from collections.abc import Iterable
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
# Control characters, lone surrogates, byte-order marks and non-characters.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


@dataclass(frozen=True)
class Draft:
    """A world that isn't saved yet, and what to tell the user about it."""

    world: World
    origin: str  # a comment at the top of the file
    notices: tuple[str, ...] = ()


def unused_file(folder: Path) -> Path:
    """Returns the path of a folder's world file. Raises BadInput if it can't be a new file."""
    path = folder.expanduser() / WORLD_FILE
    if path.exists() or path.is_symlink():
        raise BadInput(f"--out: {path} exists, and is never overwritten. Name another folder.")
    for parent in path.parents:
        if parent.is_file():
            raise BadInput(f"--out: {parent} is a file. Name a folder.")
    return path


class _Dumper(yaml.SafeDumper):
    """Writes whole floats as integers, and any text so that it reads back unchanged."""

    def represent_float(self, data: float) -> Any:
        return self.represent_int(int(data)) if data.is_integer() else super().represent_float(data)

    def represent_str(self, data: str) -> Any:
        # Outside double quotes, these would come back as other line breaks.
        style = '"' if re.search("[\x85\u2028\u2029]", data) else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(float, _Dumper.represent_float)
_Dumper.add_representer(str, _Dumper.represent_str)


def save(draft: Draft, folder: Path) -> Path:
    """Writes the draft as the folder's world file, which must be new, and returns its path."""
    data = draft.world.model_dump(mode="json", exclude_defaults=True)
    text = yaml.dump(
        data, None, _Dumper, allow_unicode=True, sort_keys=False, default_flow_style=None, width=100
    )
    path = unused_file(folder)
    with atomic(path) as scratch:
        scratch.write_text(f"# {one_line(draft.origin)}\n{text}", "utf-8")
    return path


def refusal(faults: list[str]) -> BadInput:
    """Returns one error that lists the faults, up to a limit."""
    lines = faults[:_FAULTS_SHOWN]
    if len(faults) > _FAULTS_SHOWN:
        lines.append(f"and {len(faults) - _FAULTS_SHOWN} more.")
    return BadInput("\n".join(lines))


def places_of(jobs: Iterable[dict[str, Any]]) -> list[dict[str, str]]:
    """Returns a world's `places` section, with each of these jobs' workplaces once."""
    names = dict.fromkeys(job["place"] for job in jobs)
    return [{"name": name} for name in names if name]


def one_line(text: str) -> str:
    """Returns the text on one line, with single spaces and no unprintable characters."""
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def compressed(savings: float) -> int:
    """Returns real savings on our scale, in the same order.

    2,000 becomes 200, and 85,000 becomes 1,304.
    """
    return round(math.copysign(math.sqrt(20 * abs(savings)), savings))


def as_name(text: str, longest: int = LONGEST_NAME) -> str:
    """Returns an imported title of a job, a skill or a thing as a valid name, cut at a word."""
    name = one_line(re.sub("[<>]", " ", text))
    if len(name) > longest:
        whole_words = name[: longest + 1].rsplit(" ", 1)[0]
        name = whole_words[:longest].rstrip(" ,;/(")
    return f"'{name}'" if name.lower() == NOBODY else name


def with_article(thing: str) -> str:
    """Returns a thing's name with "a", "an" or "some" before it. Only English is given one."""
    if not re.match("[A-Za-z]", thing) or re.match(r"(?i)(an?|the|some) ", thing):
        return thing
    is_plural = re.fullmatch(r"(?!.* of ).*[^su]s", thing)  # but not "glass" or "set of keys"
    if is_plural:
        return as_name(f"some {thing}")
    article = "an" if thing[0] in "aeiouAEIOU" else "a"
    return as_name(f"{article} {thing}")


def sentences(*parts: str) -> str:
    """Joins the parts into one paragraph, in which each ends with a stop."""
    lines = [one_line(part) for part in parts]
    return " ".join(line if has_ended(line) else f"{line}." for line in lines if line)


def addressed(about: str) -> str:
    """Returns a description in a form that can follow "You are NAME".

    Rewriting its pronouns and verbs would garble some descriptions, and work in only one language.
    So one that isn't in the second person gets an introduction instead.
    """
    if re.match(r"(?i)your?\b|[你您]", about):
        return about
    if re.match(r"(I|My)\b(?!\.)|我", about):
        return f"You describe yourself like this: {about}"
    return f"Others describe you like this: {about}"
