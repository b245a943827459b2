"""An HTTP client for an OpenAI-compatible server: the API key, retries, and kinds of failure.

The `openai` client isn't used, since it would send the environment's OPENAI_* values to any server.
"""

import asyncio
import contextlib
import os
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    wait_exponential,
    wait_random,
)

from runtime.config.settings import RoleSettings
from runtime.engines.connections import Connections, InvalidUrl, NoAnswer, Response
from runtime.engines.openai.answers import OUT_OF_TOKENS, Answer, is_whole, reported_error
from runtime.errors import BadInput, Stop

_TRIES = 8  # with the waits between them, they outlast a per-minute rate limit
_BACK_OFF = wait_exponential(0.5, max=30) + wait_random(0, 0.5)
_LONGEST_WAIT = 120  # seconds
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt|moderation|flagged_input")
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low")
_OUT_OF_TOKENS = re.compile(r"output limit was reached")  # from OpenAI's reasoning models


class Refused(Stop):
    """The server won't take this request, however often it is sent."""

    def __init__(self, url: str, status: int, said: str) -> None:
        super().__init__(f"{url} answered {status}: {said:.300}")
        self.status, self.said = status, said


class Filtered(Refused):
    """The provider's moderation won't pass the prompt to the model."""


class Unavailable(Stop):
    """The server failed in a way that may be temporary. `status` is 0 if no answer came."""

    def __init__(self, url: str, status: int, said: str, wait: float = 0) -> None:
        super().__init__(f"{url} keeps failing: {status or 'no answer'}, {said:.300}")
        self.status, self.wait = status, wait


class BrokenOff(Unavailable):
    """A chat server took the request, and then failed to deliver the model's reply."""


def _read_key(role: RoleSettings) -> str:
    """Returns the API key from the variable that `openai.key_env` names, or "" without one."""
    name = role.openai.key_env
    if not name:
        return ""
    key = os.environ.get(name, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        fault = "holds characters that no key has" if key else "is unset or empty"
        raise BadInput(
            f"{role.section}.openai.key_env: the environment variable {name} {fault}. "
            "Export the server's key in it."
        )
    return key


def _retry_after(headers: Mapping[str, str]) -> float:
    """Returns the seconds that the server asks us to wait, or 0 if it doesn't say."""
    with contextlib.suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with contextlib.suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with contextlib.suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0


def _failure(state: RetryCallState) -> Unavailable:
    failure = state.outcome and state.outcome.exception()
    assert isinstance(failure, Unavailable), "only these are retried"
    return failure


def _parsed(response: Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return None


def _status(response: Response, answer: Any) -> int:
    """Returns the response's status, or the one that a gateway reports within a good response."""
    match reported_error(answer):
        case {"code": int() | str() as code} if response.ok and re.fullmatch(
            r"[45]\d\d", str(code)
        ):
            return int(code)
    return response.status


class Endpoint:
    """One role's chat endpoint, with a limit on concurrent requests."""

    def __init__(self, role: RoleSettings) -> None:
        assert role.openai.url, "the settings require it"
        self.url = role.openai.url.rstrip("/").removesuffix("/chat/completions")
        self._role = role
        self._slots = asyncio.Semaphore(role.openai.concurrency)
        self._connections = Connections(self.url, _read_key(role), role.openai.request_timeout)

    async def close(self) -> None:
        await self._connections.close()

    async def chat(self, body: dict[str, Any], patient: bool = True) -> Answer:
        """Sends a chat request, with retries, and returns an answer that the model gave.

        Unless `patient`, it tries only twice, except with a server that says it is busy.
        """

        def should_stop(state: RetryCallState) -> bool:
            busy = _failure(state).status in (429, 503)
            tries = _TRIES if patient or busy else 2
            return state.attempt_number >= tries

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(Unavailable),
            stop=should_stop,
            wait=lambda state: max(_BACK_OFF(state), _failure(state).wait),
            reraise=True,
        )
        async with self._slots:  # held while waiting, so that a busy server gets less
            answer: Answer = await retrying(self._send, body)
        return answer

    async def models(self) -> list[str]:
        """Returns the names of the server's models, or [] if it doesn't list them."""
        try:
            response = await self._connections.send("/models", timeout=10)
            return [str(model["id"]) for model in response.json()["data"]]
        except (NoAnswer, ValueError, KeyError, TypeError):
            return []

    async def _send(self, body: dict[str, Any]) -> Answer:
        try:
            response = await self._connections.send("/chat/completions", body)
        except InvalidUrl as error:
            raise BadInput(f"{self._role.section}.openai.url: {error}") from None
        except NoAnswer as error:
            raise Unavailable(self.url, 0, str(error)) from None
        answer = _parsed(response)
        if response.ok and is_whole(answer, has_schema="response_format" in body):
            return dict(answer)
        status = _status(response, answer)
        if status == 400 and _OUT_OF_TOKENS.search(response.text):
            return OUT_OF_TOKENS
        raise self._error_for(response, status, answer)

    def _error_for(self, response: Response, status: int, answer: Any) -> Stop:
        """Returns the error for a failed response. Only an `Unavailable` is retried."""
        role = self._role
        said = " ".join(response.text.split())
        if status in (400, 403, 422, 451) and _FILTERED.search(said):
            return Filtered(self.url, status, said)
        if status in (401, 403):  # its text is left out, since it may hold a part of the key
            if role.openai.key_env:
                fix = f"Check the key in {role.openai.key_env}, and that it may use {role.model}."
            else:
                fix = "Name the environment variable that holds its key."
            return BadInput(f"{role.section}.openai.key_env: {self.url} answered {status}. {fix}")
        if status == 402 or _NO_CREDIT.search(said):
            return Stop(
                f"{self.url}: the quota or credit is used up. Raise it, and repeat the command."
            )
        worth_retrying = status < 300 or status in (408, 409, 429) or status >= 500
        if not worth_retrying:
            return Refused(self.url, status, said)
        wait = _retry_after(response.headers)
        if wait > _LONGEST_WAIT:
            return Stop(f"{self.url} asks for a wait of {wait:.0f} s. Repeat the command then.")
        if response.ok and isinstance(answer, dict) and answer.keys() & {"choices", "error"}:
            return BrokenOff(self.url, status, f"with no whole reply: {said}", wait)
        return Unavailable(self.url, status, said, wait)
