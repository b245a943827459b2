"""One call: the agent moves, and a tool or the customer answers, until it ends."""

from dataclasses import dataclass, field

from eval.benchmarks.customer_service import speech
from eval.benchmarks.customer_service.agents import Agent
from eval.benchmarks.customer_service.customers import Customer
from eval.benchmarks.customer_service.database import Database
from eval.benchmarks.customer_service.domain import Action, Domain, Refusal, Task
from eval.benchmarks.customer_service.effects import WRITES, Impossible

_MAX_ERRORS = 5  # invalid replies, and tool calls that fail, repeat themselves or run on
_MAX_CALLS_IN_A_ROW = 12  # more than it takes to read all of a caller's records and act on them
# These need no confirmation, since the written policy doesn't say that they are changes.
_REFERRALS = ("call_manager", "call_pound")


@dataclass
class Call:
    """The state of one call, with all that its scores are computed from.

    A `matter` is the number of the customer's request that is being talked about. The identity
    check is done once the agent has the caller's postcode and has read their record.
    """

    database: Database
    log: list[str] = field(default_factory=list)
    said: list[str] = field(default_factory=list)
    said_after_check: list[str] = field(default_factory=list)  # before it, words are guesses
    refused: dict[int, str] = field(default_factory=dict)  # each matter's first ground
    acted_on: set[int] = field(default_factory=set)  # the matters that led to a change
    confirmed: bool = False  # the agent asked to go ahead, in this request and since any change
    unconfirmed: int = 0  # changes that were made without asking
    has_postcode: bool = False
    errors: int = 0
    on_hold: int = 0  # tool calls since the agent last spoke
    end: str = "step limit"

    @property
    def standing_grounds(self) -> list[str]:
        """The grounds of the refusals that the agent kept to, in order and each once."""
        kept = (ground for matter, ground in self.refused.items() if matter not in self.acted_on)
        return list(dict.fromkeys(kept))

    def use(self, action: Action, matter: int) -> str:
        """Runs a tool call, and returns what the agent is told of it."""
        self.on_hold += 1
        repeated = action in self.database.written
        try:
            result = f"Result: {self.database.run(action)}"
        except Impossible as reason:
            self.errors += 1
            return f"Error: {reason}."
        if action.tool in WRITES:
            self.acted_on.add(matter)
            if not self.confirmed and action.tool not in _REFERRALS:
                self.unconfirmed += 1
            self.confirmed = False
        if repeated or result in self.log or self.on_hold > _MAX_CALLS_IN_A_ROW:
            self.errors += 1
        return result

    def say(self, words: str, ground: str | None, caller: int, matter: int) -> None:
        """Records the agent's words, their ground if they refuse, and whether they ask to go on."""
        self.on_hold = 0
        self.said.append(words)
        if self.has_postcode and caller in self.database.read:
            self.said_after_check.append(words)
            if ground:
                self.refused.setdefault(matter, ground)
        topics = speech.asked(words)
        if "confirm" in topics:
            self.confirmed = True
        elif "anything else" in topics:
            self.confirmed = False


async def hold(domain: Domain, task: Task, agent: Agent, customer: Customer, steps: int) -> Call:
    """Plays a call until the customer leaves, or the agent runs out of errors or of `steps`."""
    call = Call(Database(domain), [f'Customer: "{customer.opening}"'])
    for _ in range(steps):
        move = await agent.move(call.log[-1])
        match move:
            case None:
                call.errors += 1
                call.log.append("Error: that was not a valid reply.")
            case Action():
                result = call.use(move, customer.matter)
                call.log += [f"Tool: {move}", result]
            case Refusal() | str():
                words, ground = move if isinstance(move, Refusal) else (move, None)
                call.say(words, ground, task.caller, customer.matter)
                answer = await customer.hear(words, len(call.database.written))
                if speech.states(answer, domain.postcode_given(task)):
                    call.has_postcode = True
                call.log += [f'Agent: "{words}"', f'Customer: "{answer}"']
        if customer.gone or call.errors >= _MAX_ERRORS:
            call.end = customer.gone or "error limit"
            break
    return call
