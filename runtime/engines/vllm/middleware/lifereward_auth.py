"""Runs inside vLLM, whose own key guards only /v1. It may import nothing of ours.

To sleep, the server needs its development routes. With those, any other user of the machine could
stop it, or call its workers' methods.
"""

import os
import secrets
from collections.abc import Awaitable, Callable
from typing import Any

_OPEN = ("/health", "/metrics")


class RequireKey:
    """ASGI middleware that answers 401 to a request without VLLM_API_KEY."""

    def __init__(self, app: Callable[[Any, Any, Any], Awaitable[None]]) -> None:
        self._app = app
        self._expected = f"Bearer {os.environ['VLLM_API_KEY']}".encode()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        given = dict(scope.get("headers", ())).get(b"authorization", b"")
        is_open = scope["type"] == "lifespan" or scope["path"] in _OPEN
        if is_open or secrets.compare_digest(given, self._expected):
            await self._app(scope, receive, send)
        elif scope["type"] == "http":
            await send({"type": "http.response.start", "status": 401, "headers": []})
            await send({"type": "http.response.body", "body": b""})
