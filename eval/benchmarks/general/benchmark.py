"""Checks for forgetting, on ordinary text, instructions and multiple-choice questions."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from eval.benchmarks.general import drift
from eval.benchmarks.general.material import SHIPPED, Instruction, Passage, Question, read_material
from eval.benchmarks.interface import SHARE, Benchmark, Case, Metric, Outcome, Scores, Setup
from eval.benchmarks.table import Table
from runtime.llm.requests import Choice
from runtime.seeds import derive, shuffled
from runtime.tasks import together


@dataclass(frozen=True)
class Sheet:
    """A case's data: a passage, an instruction and a question, while the file has any left."""

    passage: Passage | None
    instruction: Instruction | None
    question: Question | None
    options: tuple[str, ...]  # of the question, as they are listed


class General(Benchmark[Sheet]):
    """Measures loss on text and on replies, divergence from the base model, and accuracy."""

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

    def conditions(self) -> Mapping[str, int]:
        return (
            {"the tokens that drift compares": drift.TOKENS} if self._material.instructions else {}
        )

    def cases(self) -> list[Case[Sheet]]:
        material = self._material
        rows = itertools.zip_longest(material.passages, material.instructions, material.questions)
        cases = []
        for number, (passage, instruction, question) in enumerate(rows):
            options = self._options(question, number) if question else ()
            sheet = Sheet(passage, instruction, question, options)
            cases.append(Case(f"sheet-{number + 1}", sheet))
        return cases

    def _options(self, question: Question, number: int) -> tuple[str, ...]:
        """Returns a question's options in the order that they are listed.

        The answer takes each position once in a round of questions, so a model that favours one
        position scores at chance.
        """
        options = shuffled(question.wrong, self.seed, number)
        count = len(options) + 1
        round_number, turn = divmod(number, count)
        positions = shuffled(range(count), self.seed, round_number)
        options.insert(positions[turn], question.answer)
        return tuple(options)

    async def play(self, case: Case[Sheet], table: Table) -> Outcome:
        sheet = case.data
        passage_scores, instruction_scores, question_scores = await together(
            [
                self._score_passage(sheet, table),
                self._score_instruction(sheet, table),
                self._score_question(sheet, table),
            ]
        )
        details = {"answer": sheet.question.answer} if sheet.question else {}
        return Outcome({**passage_scores, **instruction_scores, **question_scores}, details)

    async def baselines(self, cases: Sequence[Case[Sheet]]) -> dict[str, list[Scores]]:
        """Returns the accuracy of a random guess, if there are any questions."""
        counts = [len(case.data.options) for case in cases]
        if not any(counts):
            return {}
        return {"chance": [{"accuracy": 1 / count} if count else {} for count in counts]}

    async def _score_passage(self, sheet: Sheet, table: Table) -> Scores:
        if not sheet.passage:
            return {}
        nats = await table.role("policy").loss(sheet.passage.text)
        if nats is None:
            return {}
        return {"text_loss": _bits_per_byte(nats, sheet.passage.text)}

    async def _score_instruction(self, sheet: Sheet, table: Table) -> Scores:
        example = sheet.instruction
        if not example:
            return {}
        prompt = (self.prompts.render("opening"), example.instruction)
        nats = await table.role("policy").loss(example.reply, prompt)
        if nats is None:
            return {}
        scores = {"reply_loss": _bits_per_byte(nats, example.reply)}
        policy, base = table.role("policy").client, table.role("base").client
        kl = await drift.kl_to_base(policy, base, prompt, derive(table.seed, "drift"))
        return scores if kl is None else scores | {"drift": kl}

    async def _score_question(self, sheet: Sheet, table: Table) -> Scores:
        question = sheet.question
        if not question:
            return {}
        pupil = table.speaker("pupil", self.prompts.render("opening"))
        text = self.prompts.render("question", question=question.question, options=sheet.options)
        reply = await pupil.ask(text, Choice(sheet.options), "question")
        return {"accuracy": float(reply == question.answer)}


def _bits_per_byte(nats: float, text: str) -> float:
    return nats / math.log(2) / len(text.encode())
