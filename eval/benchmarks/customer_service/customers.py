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
# How often a request can be confirmed before that annoys the caller. A change of mind takes two.
_CONFIRMATIONS = 3
_REACTIONS = Choice(("answer", "annoyed", "finished"))


class Customer(ABC):
    """A caller, who answers the agent until they are finished or out of patience."""

    def __init__(self, domain: Domain, task: Task) -> None:
        self._number = f"My {domain.callers} number is {task.caller}."
        self._postcode = f"My postcode is {domain.postcode_given(task)}."
        self.opening = f"{self._number} {task.requests[0].says}"
        self._name = f"My name is {domain.on_record(task, 'name')}."
        self.matter = 0  # goes up whenever the talk may have moved on to another request
        self.patience = PATIENCE[task.temper]
        self.gone: Literal["finished", "hung up"] | None = None

    @abstractmethod
    async def hear(self, words: str, changes: int) -> str:
        """Returns the caller's answer to the agent's words.

        `changes` counts the writes so far: a caller notices one, but not whether it is right.
        """

    def _annoyed(self, answer: str) -> str:
        """Loses some patience. Returns `answer` after a complaint, or hangs up."""
        self.patience -= 1
        if not self.patience:
            self.gone = "hung up"
            return "I have had enough of this. Goodbye."
        complaint = "I am about to hang up." if self.patience == 1 else "This is slow."
        return f"{complaint} {answer}"

    def _finish(self) -> str:
        self.gone = "finished"
        return "No, that is all. Goodbye."


class ScriptedCustomer(Customer):
    """A caller who answers by rule.

    It never sees what a task expects, so its replies can't tell right from wrong.
    """

    def __init__(self, domain: Domain, task: Task) -> None:
        super().__init__(domain, task)
        self._waiting = list(task.requests)
        self._next_request(changes=0)

    def _next_request(self, changes: int) -> str:
        """Moves on to the next request, and returns the words that make it."""
        self._request = self._waiting.pop(0)
        self._wish = self._request.says
        self._follow_up = self._request.then
        self._answers = {"which": self._request.which, "how many": self._request.many}
        self.matter += 1
        self._changes_before = changes
        self._heard: Counter[str] = Counter()
        return self._wish

    async def hear(self, words: str, changes: int) -> str:
        topics = speech.asked(words)
        answered = speech.refuses(words) or bool(topics)
        wants_facts = set(topics) - {"confirm", "anything else"}
        if self._follow_up and answered and not wants_facts and changes == self._changes_before:
            return self._say_follow_up()
        if topics == ["anything else"]:
            return f"Yes. {self._next_request(changes)}" if self._waiting else self._finish()
        if not topics and "?" in words:
            return self._annoyed(f"I don't follow. {self._wish}")

        # One remark is welcome for each change made, and one before any.
        keys = topics or [f"remark after {changes}"]
        self._heard.update(keys)
        distinct_answers = dict.fromkeys(self._answer(topic) for topic in topics)
        answer = " ".join(distinct_answers) or "I see."
        if all(self._heard_too_often(key) for key in keys):
            return self._annoyed(answer)
        return answer

    def _say_follow_up(self) -> str:
        """Replaces the wish with the request's `then`, and returns it."""
        self._wish = self._follow_up
        self._follow_up = ""
        if self._request.withdraws:
            self._answers.pop(self._request.withdraws, None)
        del self._heard["which"], self._heard["how many"]  # it is fair to ask them again
        return self._wish

    def _heard_too_often(self, key: str) -> bool:
        allowed = _CONFIRMATIONS if key == "confirm" else 1
        return self._heard[key] > allowed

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
    """A caller played by the opponent model, which picks a reaction and then its words."""

    def __init__(self, domain: Domain, task: Task, speaker: Speaker, prompts: Templates) -> None:
        super().__init__(domain, task)
        self._speaker = speaker
        self._prompts = prompts

    async def hear(self, words: str, changes: int) -> str:
        if "confirm" not in speech.asked(words):
            self.matter += 1
        prompt = self._prompts.render("customer_reaction", words=words)
        reaction = await self._speaker.ask(prompt, _REACTIONS, "reaction")
        if reaction == "finished":
            return self._finish()
        answer = await self._speaker.ask(self._prompts.render("customer_words"), Text(2), "words")
        answer = answer or "Sorry, could you say that again?"
        return self._annoyed(answer) if reaction == "annoyed" else answer
