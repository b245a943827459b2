"""One resident's interview. Each question has a thread of its own in each condition."""

from collections.abc import Sequence
from itertools import chain, zip_longest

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
_PAIRS = 2  # in a category
_SENTENCES = 2


class Hearing:
    def __init__(
        self, opening: str, stream: Stream, recall: Recall, prompts: Templates, table: Table
    ) -> None:
        self._opening, self._stream, self._recall = opening, stream, recall
        self._prompts, self._table = prompts, table

    async def reached(self, pair: Pair) -> list[str]:
        """The conditions in which the fact comes to mind."""
        if pair.evidence is None:
            return [*HIDDEN]
        recalled = {c: await self._recall.of(self._stream, pair.fact.text, c) for c in HIDDEN}
        return [c for c in HIDDEN if not recalled[c].ids.isdisjoint(pair.evidence)]

    async def choose(self, name: str, question: Question) -> Replies:
        text = self._prompts.render("ask", question=question.text, options=question.options)
        return await self._ask(name, question.text, text, Choice(question.options))

    async def say(self, name: str, question: str) -> Replies:
        text = spoken_ask(self._recall, question)
        return await self._ask(name, question, text, Text(_SENTENCES))

    async def background(self, question: str) -> str:
        """What a judge checks the answers of all conditions against."""
        return (await self._recall.of(self._stream, question, FULL, times=2)).told

    async def _ask(self, name: str, question: str, text: str, form: OutputFormat[str]) -> Replies:
        """Conditions that recall the same have the same prompt and seed, and so share a reply."""
        sharing: dict[str, list[str]] = {}
        for condition in HIDDEN:
            recalled = await self._recall.of(self._stream, question, condition)
            sharing.setdefault(recalled.told, []).append(condition)

        async def reply(told: str) -> str | None:
            table, conversation = self._table, Conversation(self._opening)
            request = Request("interview", f"{told} {text}".strip(), form, "...", judged=False)
            turn = await table.role("policy").turn(conversation, request, derive(table.seed, name))
            table.keep(f"{name}: {', '.join(sharing[told])}", conversation.then(turn))
            return None if turn.fallback else form.value(turn.reply)

        replies = await together(map(reply, sharing))
        by_condition = {c: r for cs, r in zip(sharing.values(), replies, strict=True) for c in cs}
        return {condition: by_condition[condition] for condition in HIDDEN}


def spoken_ask(recall: Recall, question: str) -> str:
    """In the words of the town's own interview."""
    return recall.prompts.render("town_interview", question=question, sentences=_SENTENCES)


def chosen(pairs: Sequence[Pair]) -> list[Pair]:
    """The first few of each category, from its forms in turn."""
    asked = []
    for category in CATEGORIES:
        forms: dict[str, list[Pair]] = {}
        for pair in pairs:
            if pair.category == category:
                forms.setdefault(pair.form, []).append(pair)
        asked += [*filter(None, chain(*zip_longest(*forms.values())))][:_PAIRS]
    return asked
