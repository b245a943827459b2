"""Given-circumstance acting, after CoSER: the policy plays every character of a book's scene."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any

from eval.benchmarks.coser import judging
from eval.benchmarks.coser.acting import Cast, Messages, ModelDirector, ScriptedDirector, perform
from eval.benchmarks.coser.messages import Message, conversation
from eval.benchmarks.coser.overlap import bleu, rouge_l
from eval.benchmarks.coser.scenes import SHIPPED, Scene, mixed, read_scenes
from eval.benchmarks.interface import SHARE, Benchmark, Case, Metric, Outcome, Scores, Setup
from eval.benchmarks.table import Seat, Table
from eval.benchmarks.writing_systems import needs_spaces, with_spaces
from runtime.seeds import derive

_CHARACTERS_PER_TOKEN = 4
_TOKENS_PER_MESSAGE = 70
_BASELINES = {"silence": "", "stock line": "I the a you to and it of"}


class Coser(Benchmark[Scene]):
    """Scores an acted scene by a judge's list of flaws, and by its overlap with the original."""

    name = "coser"
    reads_data = True
    note = "The prompts differ from CoSER's own, so scores aren't comparable with published ones."

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._settings = setup.bench.coser
        self._scripted = self._settings.director == "scripted"
        seats: tuple[Seat, ...] = () if self._scripted else ("opponent",)
        judged = [
            Metric(name, seats=(*seats, "judge"), span=(0, 100))
            for name in (judging.OVERALL, *judging.DIMENSIONS)
        ]
        overlaps = [Metric(name, seats=seats, span=SHARE) for name in ("bleu", "rouge_l")]
        self.metrics = judged + overlaps

    @cached_property
    def _scenes(self) -> list[Scene]:
        return mixed(read_scenes(self.data or SHIPPED), self.seed)

    @cached_property
    def tokens(self) -> int:  # type: ignore[override]
        """An estimate of the tokens that a case holds at once.

        Every conversation holds the profiles, which in the public file are most of its length.
        """
        profile_length = fmean(len("".join(scene.profiles.values())) for scene in self._scenes)
        profile_tokens = profile_length / _CHARACTERS_PER_TOKEN
        message_tokens = _TOKENS_PER_MESSAGE * self._settings.messages
        return round((profile_tokens + message_tokens) * len(judging.DIMENSIONS))

    def conditions(self) -> Mapping[str, Any]:
        conditions = {
            f"bench.coser.{key}": value for key, value in self._settings if key != "flaws"
        }
        if any(needs_spaces(conversation(scene.dialogues)) for scene in self._scenes):
            conditions["the words that overlap counts"] = "by script"
        return conditions

    def judging_conditions(self) -> Mapping[str, Any]:
        return {"bench.coser.flaws": self._settings.flaws}

    def cases(self) -> Sequence[Case[Scene]]:
        return [Case(scene.id, scene, unit=scene.book) for scene in self._scenes]

    async def play(self, case: Case[Scene], table: Table) -> Outcome:
        scene = case.data
        cast = Cast(scene, table, self.prompts, self._settings.motivations)
        director = (
            ScriptedDirector(scene, table.seed, self.prompts)
            if self._scripted
            else ModelDirector(scene, table, self.prompts)
        )
        messages = await perform(scene, cast.act, director, self._settings.messages, table.seed)
        return Outcome(_overlap(scene, messages), {"messages": messages})

    async def judge(self, case: Case[Scene], details: Mapping[str, Any], table: Table) -> Outcome:
        messages = [Message(**message) for message in details["messages"]]
        return await judging.judge(case.data, messages, table, self.prompts, self._settings.flaws)

    async def baselines(self, cases: Sequence[Case[Scene]]) -> Mapping[str, Sequence[Scores]]:
        """Returns the overlap that one fixed line earns. It needs the scripted director.

        That is above zero, since names are part of the compared text, and the commonest words are
        in every scene.
        """
        if not self._scripted:
            return {}
        scores = {}
        for name, line in _BASELINES.items():
            scores[name] = [await self._score_fixed_line(line, case) for case in cases]
        return scores

    async def _score_fixed_line(self, line: str, case: Case[Scene]) -> Scores:
        async def act(name: str, messages: Messages) -> str:
            return line

        scene = case.data
        seed = derive(self.seed, self.name, case.id)
        director = ScriptedDirector(scene, seed, self.prompts)
        messages = await perform(scene, act, director, self._settings.messages, seed)
        return _overlap(scene, messages)


def _overlap(scene: Scene, messages: Messages) -> Scores:
    played = conversation(messages)
    original = conversation(scene.dialogues)
    if needs_spaces(original):
        played, original = with_spaces(played), with_spaces(original)
    return {"bleu": bleu(played, original), "rouge_l": rouge_l(played, original)}
