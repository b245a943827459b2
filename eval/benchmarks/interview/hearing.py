"""One resident's interview. Each question has a conversation of its own in each condition."""

from collections.abc import Sequence

from eval.benchmarks.interface import interleave
from eval.benchmarks.interview.questions import CATEGORIES, Pair, Question
from eval.benchmarks.interview.recalling import FULL, HIDDEN, Recall
from eval.benchmarks.table import Table
from runtime.llm.conversation import Conversation
from runtime.llm.requests import Choice, OutputFormat, Request, Text
from runtime.llm.templates import Templates
from runtime.seeds import derive
from runtime.tasks import together
from sim.memory.stream import Stream

Replies = dict[str, str | None]  # by condition
_PAIRS_PER_CATEGORY = 2
_SENTENCES = 2


class Hearing:
    """Puts questions to one resident, in every condition: with each set of memories hidden."""

    def __init__(
        self, opening: str, stream: Stream, recall: Recall, prompts: Templates, table: Table
    ) -> None:
        self._opening = opening
        self._stream = stream
        self._recall = recall
        self._prompts = prompts
        self._table = table

    async def retrieving_conditions(self, pair: Pair) -> list[str]:
        """Returns the conditions in which the question retrieves a memory that gives its fact."""
        if pair.evidence is None:  # the persona gives it, and is never hidden
            return list(HIDDEN)
        conditions = []
        for condition in HIDDEN:
            recalled = await self._recall.of(self._stream, pair.fact.text, condition)
            if not recalled.ids.isdisjoint(pair.evidence):
                conditions.append(condition)
        return conditions

    async def choose(self, name: str, question: Question) -> Replies:
        """Asks a multiple-choice question. `name` seeds it, and labels it in the transcript."""
        text = self._prompts.render("ask", question=question.text, options=question.options)
        return await self._ask(name, question.text, text, Choice(question.options))

    async def say(self, name: str, question: str) -> Replies:
        """Asks an open question. `name` seeds it, and labels it in the transcript."""
        text = open_question_prompt(self._recall, question)
        return await self._ask(name, question, text, Text(_SENTENCES))

    async def background(self, question: str) -> str:
        """Returns the memories that a judge checks the answers of all conditions against."""
        recalled = await self._recall.of(self._stream, question, FULL, times=2)
        return recalled.told

    async def _ask(
        self, name: str, question: str, text: str, output_format: OutputFormat[str]
    ) -> Replies:
        """Sends `text` in each condition, after the memories that `question` retrieves there.

        Conditions that recall the same have the same prompt and seed, and so share one reply.
        """
        memories_by_condition = {}
        conditions_by_memories: dict[str, list[str]] = {}
        for condition in HIDDEN:
            recalled = await self._recall.of(self._stream, question, condition)
            memories_by_condition[condition] = recalled.told
            conditions_by_memories.setdefault(recalled.told, []).append(condition)

        async def reply(memories: str) -> str | None:
            conversation = Conversation(self._opening)
            prompt = f"{memories} {text}".strip()
            request = Request("interview", prompt, output_format, "...", judged=False)
            seed = derive(self._table.seed, name)
            turn = await self._table.role("policy").turn(conversation, request, seed)
            conditions = ", ".join(conditions_by_memories[memories])
            self._table.keep(f"{name}: {conditions}", conversation.then(turn))
            return None if turn.fallback else output_format.value(turn.reply)

        replies = await together(reply(memories) for memories in conditions_by_memories)
        reply_to = dict(zip(conditions_by_memories, replies, strict=True))
        return {condition: reply_to[memories_by_condition[condition]] for condition in HIDDEN}


def open_question_prompt(recall: Recall, question: str) -> str:
    """Returns an open question in the words of the town's own interview."""
    return recall.prompts.render("town_interview", question=question, sentences=_SENTENCES)


def pairs_to_ask(pairs: Sequence[Pair]) -> list[Pair]:
    """Returns the first few pairs of each category, taken from its forms in turn."""
    chosen = []
    for category in CATEGORIES:
        by_form: dict[str, list[Pair]] = {}
        for pair in pairs:
            if pair.category == category:
                by_form.setdefault(pair.form, []).append(pair)
        chosen += interleave(by_form.values())[:_PAIRS_PER_CATEGORY]
    return chosen
