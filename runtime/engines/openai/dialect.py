"""Finds out which parameters an OpenAI-compatible server takes, by a few short requests."""

import contextlib
import difflib
import re
from dataclasses import dataclass, field, replace
from typing import Any

from runtime.config.settings import RoleSettings
from runtime.engines.openai.answers import Answer, first_tokens, spoken
from runtime.engines.openai.endpoint import BrokenOff, Endpoint, Refused, Unavailable
from runtime.errors import BadInput
from runtime.llm import replies
from runtime.llm.requests import Choice, OutputFormat
from runtime.llm.weighing import LIKELIEST

_GREETING = "Say hello, in one word."
_UNGUESSABLE = Choice(("quince-47",))  # not in the prompt, so only a schema in force yields it
_PROBE_TOKENS = 16  # the least that some servers take
# The server applies its chat template and tokenizes the whole, and we don't have its tokenizer.
# So a space goes into what is spelt like the special tokens of the common families.
_SPECIAL_TOKEN_START = re.compile(
    # The < of <|im_end|>, <turn|> or <<SYS>>,
    r"<(?=[|\uff5c][^\s<>]{1,60}>|\w{1,30}\|>|</?SYS>>"
    # or of </s>, <think>, <tool_call> or <end_of_turn>.
    r"|/?(?:s|bos|eos|pad|think|tool_\w{1,30}|(?:start|end)_of_\w{1,30})>)"
    # The [ of Mistral's [INST] and its like.
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT|THINK|AVAILABLE_TOOLS|TOOL_[A-Z]{1,30})\])"
)


def _break_special_tokens(text: str) -> str:
    return _SPECIAL_TOKEN_START.sub(r"\g<0> ", text)


@dataclass(frozen=True)
class Dialect:
    """The shape of chat request that one server accepts."""

    model: str
    limit: str = "max_tokens"  # the name of the parameter that limits a reply's length
    options: dict[str, Any] = field(default_factory=dict)  # the optional parameters that it takes
    system: bool = False  # whether it takes a system message
    structured: bool = False  # whether it enforces a JSON schema
    weighs: bool = False  # whether it gives the log-probabilities of other tokens
    extra: dict[str, Any] = field(default_factory=dict)  # the user's own fields

    def for_weighing(self) -> "Dialect":
        """Returns the dialect in which a reply begins with its option, and has probabilities."""
        options = self.options | {"logprobs": True, "top_logprobs": LIKELIEST}
        return replace(self, options=options, structured=False)

    def body(
        self, opening: str, turns: list[str], tokens: int, form: OutputFormat[object], seed: int
    ) -> dict[str, Any]:
        """Returns a chat request's body. `turns` alternates user messages with replies."""
        opening = _break_special_tokens(opening)
        turns = [_break_special_tokens(text) for text in turns]
        messages = [
            {"role": "assistant" if number % 2 else "user", "content": text}
            for number, text in enumerate(turns)
        ]
        if self.system:
            messages.insert(0, {"role": "system", "content": opening})
        else:
            messages[0]["content"] = f"{opening}\n\n{turns[0]}"
        body = {"model": self.model, "messages": messages, self.limit: tokens, "stream": False}
        body |= self.options | self.extra
        if "seed" in body:
            body["seed"] = seed % 2**31  # some servers keep it in 32 bits
        if self.structured:
            schema = {"name": "reply", "strict": True, "schema": replies.json_schema(form)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body


def wanted_options(role: RoleSettings) -> dict[str, Any]:
    """Returns the optional parameters that we would send to a server that took them all."""
    template = {"enable_thinking": role.thinking > 0, **role.template_args}
    return role.sampling.model_dump() | {"seed": 0, "chat_template_kwargs": template}


async def negotiate(endpoint: Endpoint, role: RoleSettings) -> Dialect:
    """Returns the server's dialect, found by trying one feature after another.

    It goes by what is accepted and not by the wording of errors, which differs between servers.
    """
    dialect, answer = await _simplest_dialect(endpoint, role)

    if role.extra_body:
        dialect = replace(dialect, extra=role.extra_body)
        try:
            answer = await _probe(endpoint, role, dialect)
        except Refused as refusal:
            raise BadInput(f"{role.section}.extra_body: isn't accepted. {refusal}") from None

    # All the options at once first, and then each that is still missing by itself.
    wanted = wanted_options(role)
    one_by_one = [{key: value} for key, value in wanted.items()]
    for options in [wanted, *one_by_one]:
        trial = replace(dialect, options=dialect.options | options)
        if trial == dialect:
            continue
        trial_answer = await _answer_if_accepted(endpoint, role, trial)
        if trial_answer:
            dialect, answer = trial, trial_answer

    _, words, finished = spoken(answer)
    if not words and not finished:
        raise BadInput(
            f"{role.section}.thinking: {role.model} reasons before it answers, for more than "
            f"{role.thinking} tokens. Raise it, and {role.section}.context to twice as much, "
            f"or turn its reasoning off in {role.section}.extra_body."
        )

    with_system = replace(dialect, system=True)
    if await _answer_unless_crashing(endpoint, role, with_system, dialect):
        dialect = with_system

    with_schema = replace(dialect, structured=True)
    schema_answer = await _answer_unless_crashing(endpoint, role, with_schema, dialect)
    if schema_answer:
        _, words, finished = spoken(schema_answer)
        if replies.read(_UNGUESSABLE, words, finished):  # a server may take a schema and ignore it
            dialect = with_schema

    if role.section == "referee" and not role.thinking:  # a thought would come before the option
        weighed = await _answer_unless_crashing(endpoint, role, dialect.for_weighing(), dialect)
        dialect = replace(dialect, weighs=bool(weighed and first_tokens(weighed)))
    return dialect


async def _simplest_dialect(endpoint: Endpoint, role: RoleSettings) -> tuple[Dialect, Answer]:
    """Returns a dialect with no options that the server accepts, and its answer to the probe."""
    dialect = Dialect(role.model)
    try:
        return dialect, await _first_probe(endpoint, role, dialect)
    except Refused as error:
        refusal = error
    dialect = replace(dialect, limit="max_completion_tokens")
    try:
        return dialect, await _probe(endpoint, role, dialect)
    except Refused as error:
        if "max_tokens" in refusal.said:  # that fault is mended, so this is the one that is left
            refusal = error
    raise await _wrong_url_or_model(endpoint, role, refusal)


async def _first_probe(endpoint: Endpoint, role: RoleSettings, dialect: Dialect) -> Answer:
    """Probes a URL that may be wrong, and so waits only for what is evidently a chat server."""
    try:
        return await _probe(endpoint, role, dialect, patient=False)
    except BrokenOff:
        return await _probe(endpoint, role, dialect)
    except Unavailable as error:
        if error.status in (429, 503):  # busy, which says nothing against the URL
            raise
        raise BadInput(
            f"{role.section}.openai.url: no chat endpoint serves {role.model} there. {error}"
        ) from None


async def _probe(
    endpoint: Endpoint, role: RoleSettings, dialect: Dialect, patient: bool = True
) -> Answer:
    """Sends a short request in this dialect, and returns the answer."""
    tokens = role.thinking + _PROBE_TOKENS * (2 if dialect.structured else 1)
    body = dialect.body("Be brief.", [_GREETING], tokens, _UNGUESSABLE, 0)
    return await endpoint.chat(body, patient)


async def _answer_if_accepted(
    endpoint: Endpoint, role: RoleSettings, dialect: Dialect, patient: bool = True
) -> Answer | None:
    """Returns the answer to a probe, or None if the server refuses this dialect."""
    try:
        return await _probe(endpoint, role, dialect, patient)
    except Refused:
        return None


async def _answer_unless_crashing(
    endpoint: Endpoint, role: RoleSettings, trial: Dialect, working: Dialect
) -> Answer | None:
    """Returns the answer to a probe, or None if the server refuses `trial` or crashes on it.

    A template with no system role gives an internal error, but so does a passing fault. So a crash
    counts only if it comes again once the server has answered in the `working` dialect.
    """
    with contextlib.suppress(Unavailable):
        return await _answer_if_accepted(endpoint, role, trial, patient=False)
    await _probe(endpoint, role, working)
    try:
        return await _answer_if_accepted(endpoint, role, trial, patient=False)
    except Unavailable as error:
        if error.status in (200, 500, 501):
            return None
        raise


async def _wrong_url_or_model(endpoint: Endpoint, role: RoleSettings, refusal: Refused) -> BadInput:
    """Returns the error for a refused probe, blaming the model's name or else the URL."""
    listed = await endpoint.models()
    if role.model not in listed and (role.model in refusal.said or listed):
        close = difflib.get_close_matches(role.model, listed, n=5, cutoff=0)
        offer = f" It lists {', '.join(close)}." if close else ""
        return BadInput(f"{role.section}.model: '{role.model}' isn't served. {refusal}{offer}")
    return BadInput(
        f"{role.section}.openai.url: give the API's root, which mostly ends in /v1, and check "
        f"that {role.model} is a chat model. {refusal}"
    )
