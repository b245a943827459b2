"""Scenes in the format of CoSER's `test_set.json`."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, Field

from eval.benchmarks.coser.messages import ENVIRONMENT, Message, Tolerant
from eval.benchmarks.interface import interleave
from runtime.config.parsing import parse_json
from runtime.config.schema import validate
from runtime.errors import BadInput
from runtime.seeds import derive
from runtime.store.files import read_text
from sim.worlds.names import spelling

SHIPPED = Path(__file__).with_name("scenes.json")


def _some_character(names: tuple[str, ...]) -> tuple[str, ...]:
    if not all(name.strip() for name in names):
        raise ValueError("has a blank name. Fill it in or remove it.")
    if all(spelling(name) == spelling(ENVIRONMENT) for name in names):
        raise ValueError(f"needs a character besides {ENVIRONMENT}.")
    return names


def _some_message(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    if not messages:
        raise ValueError("needs the messages of the original scene.")
    return messages


class _Motive(Tolerant):
    name: str
    motivation: str | None = Field(None, validation_alias=AliasChoices("motivation", "thought"))


class _Part(Tolerant):
    name: str
    description: str | None = None


class _Plot(Tolerant):
    i_p: int
    summary: str
    key_characters: tuple[_Part, ...]


class Scene(Tolerant):
    """One conversation from a book, under the keys that CoSER's file gives it."""

    book: str
    i_c: int
    tag: str = ""
    scenario: str
    plot: _Plot
    character_profiles: dict[str, str]
    key_characters: tuple[_Motive, ...]
    speaking_characters_w_env: Annotated[tuple[str, ...], AfterValidator(_some_character)]
    major_characters: tuple[str, ...]
    dialogues: Annotated[tuple[Message, ...], AfterValidator(_some_message)]

    @property
    def id(self) -> str:
        return f"{self.book}-{self.plot.i_p}-{self.i_c}"

    @property
    def speakers(self) -> list[str]:
        """Everyone who can speak, the environment included. The first opens the scene."""
        return list(dict.fromkeys([*self.speaking_characters_w_env, ENVIRONMENT]))

    @property
    def characters(self) -> list[str]:
        return [name for name in self.speakers if name != ENVIRONMENT]

    @property
    def majors(self) -> list[str]:
        """The major characters who can speak. Where none is marked as major, all count."""
        marked = [name for name in self.characters if name in self.major_characters]
        return marked or self.characters

    @property
    def profiles(self) -> dict[str, str]:
        """Each character's part in the plot and their profile. Either may be missing."""
        parts = {part.name: part.description for part in self.plot.key_characters}
        profiles = {}
        for name in self.characters:
            paragraphs = (parts.get(name), self.character_profiles.get(name))
            profiles[name] = "\n\n".join(text for text in paragraphs if text)
        return profiles

    def motivation(self, name: str) -> str:
        """Returns what a character wants in this scene, or "" if the file doesn't say."""
        for character in self.key_characters:
            if character.name == name:
                return character.motivation or ""
        return ""


def read_scenes(path: Path) -> list[Scene]:
    scenes: dict[str, Scene] = {}
    for number, case in enumerate(_cases(path), 1):
        scene = _scene(case, f"{path}, case {number}")
        if scene.id in scenes:
            raise BadInput(
                f"{path}, case {number}: i_c: case {list(scenes).index(scene.id) + 1} has the "
                f"same book, plot.i_p and i_c ({scene.id}). Remove or renumber one."
            )
        scenes[scene.id] = scene
    return list(scenes.values())


def _cases(path: Path) -> list[Any]:
    cases = parse_json(read_text(path), str(path))
    if not (cases and isinstance(cases, list)):
        raise BadInput(f"{path}: expected a list of one or more cases, as in test_set.json.")
    return cases


def _scene(case: Any, where: str) -> Scene:
    if not isinstance(case, dict):
        raise BadInput(f"{where}: expected an object with keys such as 'book', not {case!r:.60}.")
    book = case.get("book")
    if isinstance(book, str):
        where += f" ({book!r:.60})"
    for key in Scene.model_fields:  # JSON can spell a lone surrogate, which no tokenizer takes
        surrogate = re.search("[\ud800-\udfff]", json.dumps(case.get(key), ensure_ascii=False))
        if surrogate:
            raise BadInput(f"{where}: {key}: {surrogate[0]!a} is half of a character. Remove it.")
    return _normalise_names(validate(Scene, case, lambda _: where))


def _normalise_names(scene: Scene) -> Scene:
    """Returns the scene with every name spelt as in its list of speakers.

    Otherwise "ann " would lose Ann's profile or her lines.
    """
    spellings: dict[str, str] = {}
    for name in (ENVIRONMENT, *scene.speaking_characters_w_env):
        spellings.setdefault(spelling(name), name.strip())

    def normalise(name: str) -> str:
        return spellings.get(spelling(name), name)

    def normalise_field(entries: Sequence[Tolerant], key: str) -> tuple[Tolerant, ...]:
        return tuple(
            entry.model_copy(update={key: normalise(getattr(entry, key))}) for entry in entries
        )

    parts = normalise_field(scene.plot.key_characters, "name")
    profiles = {normalise(name): text for name, text in scene.character_profiles.items()}
    return scene.model_copy(
        update={
            "plot": scene.plot.model_copy(update={"key_characters": parts}),
            "character_profiles": profiles,
            "key_characters": normalise_field(scene.key_characters, "name"),
            "speaking_characters_w_env": tuple(map(normalise, scene.speaking_characters_w_env)),
            "major_characters": tuple(map(normalise, scene.major_characters)),
            "dialogues": normalise_field(scene.dialogues, "character"),
        }
    )


def mixed(scenes: Sequence[Scene], seed: int) -> list[Scene]:
    """Shuffles the scenes, and interleaves their tags.

    The public file has all scenes tagged `id` before any tagged `ood`.
    """
    by_tag = defaultdict(list)
    for scene in sorted(scenes, key=lambda scene: derive(seed, scene.id)):
        by_tag[scene.tag].append(scene)
    return interleave(by_tag.values())
