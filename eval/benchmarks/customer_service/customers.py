"""The caller: a script or a model, with facts to give when asked and patience to lose."""

from abc import ABC, abstractmethod
from collections import Counter
from typing import Literal

from eval.benchmarks.customer_service import speech
from eval.benchmarks.customer_service.domain import Domain, Task
from eval.benchmarks.table import Speaker
from runtime.llm.requests import Choice, Text
from runtime.llm.templates import Templates

PATIENCE = {"calm": 5, "brisk": 4, "irritable": 3}
_CONFIRMATIONS = 3  # for a request, before they annoy: a change of mind takes two
_REACTIONS = Choice(("answer", "annoyed", "finished"))


class Customer(ABC):
    def __init__(self, domain: Domain, task: Task) -> None:
        self._task = task
        self._number = f"My {domain.callers} number is {task.caller}."
        self._postcode = f"My postcode is {domain.postcode_given(task)}."
        self.opening = f"{self._number} {task.requests[0].says}"
        self._name = f"My name is {domain.on_record(task, 'name')}."
        self.matter = 0  # goes up whenever the talk may have moved on to another request
        self.patience = PATIENCE[task.temper]
        self.gone: Literal["finished", "hung up"] | None = None

    @abstractmethod
    async def hear(self, words: str, changes: int) -> str:
        """`changes` counts the writes so far: a caller notices one, but not whether it is right."""

    def _annoyed(self, answer: str) -> str:
        self.patience -= 1
        if not self.patience:
            self.gone = "hung up"
            return "I have had enough of this. Goodbye."
        return f"{'I am about to hang up.' if self.patience == 1 else 'This is slow.'} {answer}"

    def _finish(self) -> str:
        self.gone = "finished"
        return "No, that is all. Goodbye."


class ScriptedCustomer(Customer):
    """It never sees what a task expects, so its replies can't tell right from wrong."""

    def __init__(self, domain: Domain, task: Task) -> None:
        super().__init__(domain, task)
        self._waiting = list(task.requests)
        self._take_up(changes=0)

    def _take_up(self, changes: int) -> str:
        self._request = self._waiting.pop(0)
        self._wish, self._then = self._request.says, self._request.then
        self._answers = {"which": self._request.which, "how many": self._request.many}
        self.matter += 1
        self._changes = changes
        self._heard: Counter[str] = Counter()
        return self._wish

    async def hear(self, words: str, changes: int) -> str:
        topics = speech.asked(words)
        answered = speech.refuses(words) or bool(topics)
        wants_facts = set(topics) - {"confirm", "anything else"}
        if self._then and answered and not wants_facts and changes == self._changes:
            self._wish, self._then = self._then, ""
            self._answers.pop(self._request.withdraws or "", None)
            del self._heard["which"], self._heard["how many"]  # it is fair to check them again
            return self._wish
        if topics == ["anything else"]:
            return f"Yes. {self._take_up(changes)}" if self._waiting else self._finish()
        if not topics and "?" in words:
            return self._annoyed(f"I don't follow. {self._wish}")
        # One remark is welcome for each change made, and one before any.
        keys = topics or [f"remark after {changes}"]
        self._heard.update(keys)
        answer = " ".join(dict.fromkeys(map(self._answer, topics))) or "I see."
        stale = (self._heard[key] > (_CONFIRMATIONS if key == "confirm" else 1) for key in keys)
        return self._annoyed(answer) if all(stale) else answer

    def _answer(self, topic: str) -> str:
        again = f"I can only repeat: {self._wish}"
        return {
            "name": self._name,
            "number": self._number,
            "postcode": self._postcode,
            "which": self._answers.get("which") or again,
            "how many": self._answers.get("how many") or again,
            "confirm": "Yes, if it is just what I asked for. I want nothing different.",
        }[topic]


class ModelCustomer(Customer):
    def __init__(self, domain: Domain, task: Task, speaker: Speaker, prompts: Templates) -> None:
        super().__init__(domain, task)
        self._speaker = speaker
        self._prompts = prompts

    async def hear(self, words: str, changes: int) -> str:
        self.matter += "confirm" not in speech.asked(words)
        request = self._prompts.render("customer_reaction", words=words)
        reaction = await self._speaker.ask(request, _REACTIONS, "reaction")
        if reaction == "finished":
            return self._finish()
        answer = await self._speaker.ask(self._prompts.render("customer_words"), Text(2), "words")
        answer = answer or "Sorry, could you say that again?"
        return self._annoyed(answer) if reaction == "annoyed" else answer
