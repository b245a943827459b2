"""HTTP to an OpenAI-compatible server: the key, retries, and failures told apart.

Not the `openai` client, which would also send the environment's OPENAI_* values to any server.
"""

import asyncio
import contextlib
import os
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
from runtime.errors import BadInput, Stop

_TRIES = 8  # with the waits between them, they outlast a limit that is counted by the minute
_BACK_OFF = wait_exponential(0.5, max=30) + wait_random(0, 0.5)
_LONGEST_WAIT = 120  # seconds


class Refused(Stop):
    """The server won't take this request, however often it is sent."""

    def __init__(self, url: str, status: int, said: str) -> None:
        super().__init__(f"{url} answered {status}: {said:.300}")
        self.status, self.said = status, said


class Unavailable(Stop):
    """A failure that may pass. `status` is 0 if no answer came."""

    def __init__(self, url: str, status: int, said: str, wait: float = 0) -> None:
        super().__init__(f"{url} keeps failing: {status or 'no answer'}, {said:.300}")
        self.status, self.wait = status, wait


def _read_key(role: RoleSettings) -> str:
    if not (name := role.openai.key_env):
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


class Endpoint:
    def __init__(self, role: RoleSettings) -> None:
        assert role.openai.url, "the settings require it"
        self.url = role.openai.url.rstrip("/").removesuffix("/chat/completions")
        self._role = role
        self._slots = asyncio.Semaphore(role.openai.concurrency)
        self._connections = Connections(self.url, _read_key(role), role.openai.request_timeout)

    async def close(self) -> None:
        await self._connections.close()

    async def chat(self, body: dict[str, Any], patient: bool = True) -> dict[str, Any]:
        """An answer with at least one choice. Impatient, it waits only for a server that's busy."""

        def enough(state: RetryCallState) -> bool:
            busy = _failure(state).status in (429, 503)
            return state.attempt_number >= (_TRIES if patient or busy else 2)

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(Unavailable),
            stop=enough,
            wait=lambda state: max(_BACK_OFF(state), _failure(state).wait),
            reraise=True,
        )
        async with self._slots:  # held while waiting, so that a busy server gets less
            answer: dict[str, Any] = await retrying(self._send, body)
        return answer

    async def models(self) -> list[str]:
        """Empty if the server doesn't say."""
        try:
            listed = (await self._connections.send("/models", timeout=10)).json()["data"]
            return [str(model["id"]) for model in listed]
        except (NoAnswer, ValueError, KeyError, TypeError):
            return []

    async def _send(self, body: dict[str, Any]) -> dict[str, Any]:
        try:
            response = await self._connections.send("/chat/completions", body)
        except InvalidUrl as error:
            raise BadInput(f"{self._role.section}.openai.url: {error}") from None
        except NoAnswer as error:
            raise Unavailable(self.url, 0, str(error)) from None
        if response.ok:
            with contextlib.suppress(ValueError):
                # A gateway may report a failure upstream with status 200.
                match answer := response.json():
                    case {"choices": [{"message": dict()} as choice, *_]} if (
                        not answer.get("error") and choice.get("finish_reason") != "error"
                    ):
                        return dict(answer)
        raise self._fault(response)

    def _fault(self, response: Response) -> Stop:
        status, said = response.status, " ".join(response.text.split())
        role = self._role
        if status in (401, 403):  # its text is left out, since it may hold a part of the key
            name = role.openai.key_env
            return BadInput(
                f"{role.section}.openai.key_env: {self.url} answered {status}. "
                + (f"Check the key in {name}, and that it may use {role.model}." if name else "")
                + ("" if name else "Name the environment variable that holds its key.")
            )
        if status == 402 or (status == 429 and "insufficient_quota" in said):
            return Stop(f"{self.url}: the quota is used up. Raise it, and repeat the command.")
        if not (response.ok or status in (408, 409, 429) or status >= 500):
            return Refused(self.url, status, said)
        if (wait := _retry_after(response.headers)) > _LONGEST_WAIT:
            return Stop(f"{self.url} asks for a wait of {wait:.0f} s. Repeat the command then.")
        return Unavailable(self.url, status, said, wait)
