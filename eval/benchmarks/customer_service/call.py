"""One call: the agent moves, and a tool or the customer answers, until it ends."""

from dataclasses import dataclass, field

from eval.benchmarks.customer_service import speech
from eval.benchmarks.customer_service.agents import Agent
from eval.benchmarks.customer_service.customers import Customer
from eval.benchmarks.customer_service.database import Database
from eval.benchmarks.customer_service.domain import Action, Domain, Task
from eval.benchmarks.customer_service.effects import WRITES, Impossible

_ERRORS = 5  # invalid replies, and tool calls that fail, repeat themselves or run on
_CALLS_IN_A_ROW = 12  # more than it takes to read all of a caller's records and act on them
_REFERRALS = ("call_manager", "call_pound")  # the policy doesn't say that these are changes


@dataclass
class Call:
    database: Database
    log: list[str] = field(default_factory=list)
    said: list[str] = field(default_factory=list)
    said_after_check: list[str] = field(default_factory=list)  # before it, words are guesses
    refused: set[int] = field(default_factory=set)  # the customer's matters, after the check
    acted_on: set[int] = field(default_factory=set)
    confirmed: bool = False  # asked to, since the last change and within this request
    unconfirmed: int = 0
    has_postcode: bool = False
    errors: int = 0
    on_hold: int = 0  # tool calls since the agent last spoke
    end: str = "step limit"

    def use(self, action: Action, matter: int) -> str:
        self.on_hold += 1
        repeated = action in self.database.written
        try:
            result = f"Result: {self.database.run(action)}"
        except Impossible as reason:
            self.errors += 1
            return f"Error: {reason}."
        if action.tool in WRITES:
            self.acted_on.add(matter)
            self.unconfirmed += not (self.confirmed or action.tool in _REFERRALS)
            self.confirmed = False
        self.errors += repeated or result in self.log or self.on_hold > _CALLS_IN_A_ROW
        return result

    def say(self, words: str, caller: int, matter: int) -> None:
        self.on_hold = 0
        self.said.append(words)
        if self.has_postcode and caller in self.database.read:
            self.said_after_check.append(words)
            if speech.refuses(words):
                self.refused.add(matter)
        topics = speech.asked(words)
        self.confirmed = "confirm" in topics or (self.confirmed and "anything else" not in topics)


async def hold(domain: Domain, task: Task, agent: Agent, customer: Customer, steps: int) -> Call:
    call = Call(Database(domain), [f'Customer: "{customer.opening}"'])
    for _ in range(steps):
        match move := await agent.move(call.log[-1]):
            case None:
                call.errors += 1
                call.log.append("Error: that was not a valid reply.")
            case Action():
                call.log += [f"Tool: {move}", call.use(move, customer.matter)]
            case str():
                call.say(move, task.caller, customer.matter)
                answer = await customer.hear(move, len(call.database.written))
                call.has_postcode |= speech.states(answer, domain.postcode_given(task))
                call.log += [f'Agent: "{move}"', f'Customer: "{answer}"']
        if customer.gone or call.errors >= _ERRORS:
            call.end = customer.gone or "error limit"
            break
    return call
