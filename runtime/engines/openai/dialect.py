"""What one OpenAI-compatible server takes, found out by a few short requests."""

import difflib
import re
from dataclasses import dataclass, field, replace
from typing import Any

from runtime.config.settings import RoleSettings
from runtime.engines.openai.endpoint import Endpoint, Refused, Unavailable
from runtime.errors import BadInput
from runtime.llm import replies
from runtime.llm.requests import Choice, OutputFormat

_GREETING = "Say hello, in one word."
_UNGUESSABLE = Choice(("quince-47",))  # not in the prompt, so only a schema in force yields it
_PROBE_TOKENS = 16  # the least that some servers take
# The server applies its chat template and tokenizes the whole, and we don't have its tokenizer.
# So a space goes into what is spelt like the special tokens of the common families.
_SPECIAL = re.compile(
    r"<(?=[|\uff5c][^\s<>]{1,60}>|\w{1,30}\|>|</?SYS>>"
    r"|/?(?:s|bos|eos|pad|think|tool_\w{1,30}|(?:start|end)_of_\w{1,30})>)"
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT|THINK|AVAILABLE_TOOLS|TOOL_[A-Z]{1,30})\])"
)


@dataclass(frozen=True)
class Dialect:
    model: str
    limit: str = "max_tokens"
    options: dict[str, Any] = field(default_factory=dict)
    system: bool = False
    structured: bool = False

    def body(
        self, opening: str, turns: list[str], tokens: int, form: OutputFormat[object], seed: int
    ) -> dict[str, Any]:
        """`turns` alternates asks with replies."""
        opening, *turns = (_SPECIAL.sub(r"\g<0> ", text) for text in (opening, *turns))
        messages = [
            {"role": "assistant" if number % 2 else "user", "content": text}
            for number, text in enumerate(turns)
        ]
        if self.system:
            messages.insert(0, {"role": "system", "content": opening})
        else:
            messages[0]["content"] = f"{opening}\n\n{turns[0]}"
        body = {"model": self.model, "messages": messages, self.limit: tokens, **self.options}
        if "seed" in body:
            body["seed"] = seed % 2**31  # some servers keep it in 32 bits
        if self.structured:
            schema = {"name": "reply", "strict": True, "schema": replies.json_schema(form)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body


def wanted_options(role: RoleSettings) -> dict[str, Any]:
    template = {"enable_thinking": role.thinking > 0, **role.template_args}
    return role.sampling.model_dump() | {"seed": 0, "chat_template_kwargs": template}


def spoken(answer: dict[str, Any]) -> tuple[str, str, bool]:
    """An answer's reasoning, its words, and whether the model ended them itself."""
    choice = answer["choices"][0]
    message, ending = choice["message"], choice.get("finish_reason")
    content = message.get("content")
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content if isinstance(part, dict))
    if not isinstance(content, str) or message.get("refusal") or ending == "content_filter":
        content = ""
    # A lone surrogate is valid JSON, and can't be written to a file.
    reasoning, words = replies.without_reasoning(content.encode(errors="ignore").decode())
    apart = str(message.get("reasoning_content") or message.get("reasoning") or "")
    return apart.encode(errors="ignore").decode().strip() or reasoning, words, ending != "length"


async def negotiate(endpoint: Endpoint, role: RoleSettings) -> Dialect:
    """By what is accepted, and not by the wording of errors, which every server has its own of."""

    async def ask(dialect: Dialect, patient: bool = False) -> dict[str, Any]:
        tokens = role.thinking + _PROBE_TOKENS * (2 if dialect.structured else 1)
        body = dialect.body("Be brief.", [_GREETING], tokens, _UNGUESSABLE, 0)
        return await endpoint.chat(body, patient)

    async def accepted(dialect: Dialect, may_crash: bool = False) -> dict[str, Any] | None:
        try:
            return await ask(dialect, patient=not may_crash)
        except Refused:
            return None
        except Unavailable as error:
            if may_crash and error.status in (500, 501):  # as on a template with no system role
                return None
            raise

    dialect = Dialect(role.model)
    try:
        answer = await ask(dialect)
    except Refused as refusal:
        dialect = replace(dialect, limit="max_completion_tokens")
        if not (second := await accepted(dialect)):
            raise await _wrong_url_or_model(endpoint, role, refusal) from None
        answer = second
    except Unavailable as error:
        if error.status in (429, 503):
            raise
        raise BadInput(
            f"{role.section}.openai.url: no chat endpoint serves {role.model} there. {error}"
        ) from None

    wanted = wanted_options(role)
    for options in [wanted, *({key: value} for key, value in wanted.items())]:
        trial = replace(dialect, options=dialect.options | options)
        if trial != dialect and (taken := await accepted(trial)):
            dialect, answer = trial, taken
    if spoken(answer)[1:] == ("", False):
        raise BadInput(
            f"{role.section}.thinking: {role.model} reasons before it answers, for more than "
            f"{role.thinking} tokens. Raise it, and {role.section}.context to twice as much."
        )
    if await accepted(trial := replace(dialect, system=True), may_crash=True):
        dialect = trial
    bound = await accepted(trial := replace(dialect, structured=True), may_crash=True)
    return trial if bound and replies.read(_UNGUESSABLE, *spoken(bound)[1:]) else dialect


async def _wrong_url_or_model(endpoint: Endpoint, role: RoleSettings, refusal: Refused) -> BadInput:
    listed = await endpoint.models()
    if role.model not in listed and (role.model in refusal.said or listed):
        close = difflib.get_close_matches(role.model, listed, n=5, cutoff=0)
        offer = f" It lists {', '.join(close)}." if close else ""
        return BadInput(f"{role.section}.model: '{role.model}' isn't served. {refusal}{offer}")
    return BadInput(
        f"{role.section}.openai.url: give the API's root, which mostly ends in /v1, and check "
        f"that {role.model} is a chat model. {refusal}"
    )
