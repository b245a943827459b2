"""What a model could do before it was trained: ordinary text, instructions and questions."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from eval.benchmarks.general.material import SHIPPED, Instruction, Passage, Question, read_material
from eval.benchmarks.interface import SHARE, Benchmark, Case, Metric, Outcome, Scores, Setup
from eval.benchmarks.table import Table
from runtime.llm.requests import Choice, Line
from runtime.seeds import shuffled
from runtime.tasks import together

_SAMPLE = Line(120)


@dataclass(frozen=True)
class Sheet:
    """One of each, while the file has any left."""

    passage: Passage | None
    instruction: Instruction | None
    question: Question | None
    options: tuple[str, ...]  # of the question, as they are listed


class General(Benchmark[Sheet]):
    name = "general"
    tokens = 256

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._material = material = read_material(setup.bench.general.file or SHIPPED)
        sources = {
            Metric("text_loss", "lower"): material.passages,
            Metric("reply_loss", "lower"): material.instructions,
            Metric("drift", "lower", ("base",)): material.instructions,
            Metric("accuracy", span=SHARE): material.questions,
        }
        self.metrics = [metric for metric, entries in sources.items() if entries]

    def cases(self) -> list[Case[Sheet]]:
        material = self._material
        rows = itertools.zip_longest(material.passages, material.instructions, material.questions)
        return [
            Case(f"sheet-{number + 1}", Sheet(*row, self._listed(row[2], number) if row[2] else ()))
            for number, row in enumerate(rows)
        ]

    def _listed(self, question: Question, number: int) -> tuple[str, ...]:
        """The answer takes each place once in a round, so a liking for one place earns chance."""
        options = shuffled(question.wrong, self.seed, number)
        lap, turn = divmod(number, len(options) + 1)
        options.insert(shuffled(range(len(options) + 1), self.seed, lap)[turn], question.answer)
        return tuple(options)

    async def play(self, case: Case[Sheet], table: Table) -> Outcome:
        parts = (self._read, self._follow, self._answer)
        scores = await together(part(case.data, table) for part in parts)
        details = {"answer": case.data.question.answer} if case.data.question else {}
        return Outcome({name: value for part in scores for name, value in part.items()}, details)

    async def baselines(self, cases: Sequence[Case[Sheet]]) -> dict[str, list[Scores]]:
        counts = [len(case.data.options) for case in cases]
        return {"chance": [{"accuracy": 1 / n} if n else {} for n in counts]} if any(counts) else {}

    async def _read(self, sheet: Sheet, table: Table) -> Scores:
        if not sheet.passage:
            return {}
        nats = await table.role("policy").loss(sheet.passage.text)
        return {} if nats is None else {"text_loss": _bits_per_byte(nats, sheet.passage.text)}

    async def _follow(self, sheet: Sheet, table: Table) -> Scores:
        if not (pair := sheet.instruction):
            return {}
        asked = (self.prompts.render("opening"), pair.instruction)
        nats = await table.role("policy").loss(pair.reply, asked)
        if nats is None:
            return {}
        return {"reply_loss": _bits_per_byte(nats, pair.reply), "drift": await _drift(asked, table)}

    async def _answer(self, sheet: Sheet, table: Table) -> Scores:
        if not (question := sheet.question):
            return {}
        pupil = table.speaker("pupil", self.prompts.render("opening"))
        text = self.prompts.render("question", question=question.question, options=sheet.options)
        said = await pupil.ask(text, Choice(sheet.options), "question")
        return {"accuracy": float(said == question.answer)}


async def _drift(asked: tuple[str, str], table: Table) -> float | None:
    """The absolute log-ratio of the two models' likelihoods for a reply that the base wrote.

    The signed one would estimate the KL divergence if sampling weren't truncated. As it is, a
    policy that has only grown surer of the base's favourite words would come out below zero.
    """
    opening, instruction = asked
    reply = await table.speaker("base", opening, "base").ask(instruction, _SAMPLE, "sample")
    if not reply:
        return None
    base = await table.role("base").loss(reply, asked)
    policy = await table.role("policy").loss(reply, asked)
    return None if base is None or policy is None else _bits_per_byte(abs(policy - base), reply)


def _bits_per_byte(nats: float, text: str) -> float:
    return nats / math.log(2) / len(text.encode())
