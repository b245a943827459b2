"""A server that answers like vLLM after a log-normal wait, with a random match of the regex."""

import asyncio
import importlib
import math
import random
import socket
import string
import sys
import time
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import orjson
from aiohttp import web
from tokenizers import Tokenizer

SIGMA = 0.5  # of the wait's logarithm
_WORDS = ["the", "harbour", "was", "quiet", "and", "we", "talked", "about", "work", "today"]
_FILLED = 0.5  # of the longest text that a regex allows

_parse = lru_cache(4096)(importlib.import_module("re._parser").parse)


def match_of(regex: str, rng: random.Random) -> str:
    """Returns a random text that matches the regex.

    It knows only the regexes of `runtime.llm.requests`, whose long runs all admit lower-case words.
    """
    return "".join(_parts(_parse(regex), rng))


def _parts(pattern: Any, rng: random.Random) -> Iterable[str]:
    """Yields the pieces of a random match of a parsed regex."""
    for operator, value in pattern:
        match operator.name, value:
            case "LITERAL", code:
                yield chr(code)
            case "IN", [(kind, _), *_] if kind.name == "NEGATE":
                yield rng.choice(string.ascii_lowercase)
            case "IN", [(kind, span), *_] if kind.name == "RANGE":
                yield chr(rng.randint(*span))
            case "IN", members:
                yield chr(rng.choice([code for kind, code in members if kind.name == "LITERAL"]))
            case "SUBPATTERN", (*_, inner):
                yield from _parts(inner, rng)
            case "BRANCH", (_, options):
                yield from _parts(rng.choice(options), rng)
            case "MAX_REPEAT", (0, 1, inner):
                yield from _parts(inner, rng)
            case "MAX_REPEAT", (_, most, _):
                yield " ".join(rng.choices(_WORDS, k=most))[: int(_FILLED * most)]
            case _:
                raise ValueError(f"no match is known for {operator.name}")


class _Server:
    def __init__(self, model: str, tokenizer: str, latency: float) -> None:
        self._model, self._tokenizer = model, Tokenizer.from_file(tokenizer)
        self._mu = math.log(latency) - SIGMA**2 / 2
        self._held: list[tuple[float, float]] = []  # when each request came, and its wait
        self._prompt_tokens = 0

    async def models(self, request: web.Request) -> web.Response:
        return web.json_response({"data": [{"id": self._model}]})

    async def complete(self, request: web.Request) -> web.Response:
        body = orjson.loads(await request.read())
        came = time.monotonic()
        rng = random.Random(body["seed"])
        wait = rng.lognormvariate(self._mu, SIGMA)
        regex = body["structured_outputs"]["regex"]
        ids = self._tokenizer.encode(match_of(regex, rng), add_special_tokens=False).ids
        ids += body["stop_token_ids"]
        logprobs = {"token_logprobs": [-1.0] * len(ids)}
        choice = {"token_ids": ids, "finish_reason": "stop", "logprobs": logprobs}
        await asyncio.sleep(came + wait - time.monotonic())
        self._held.append((came, wait))
        self._prompt_tokens += len(body["prompt"])
        return web.Response(body=orjson.dumps({"choices": [choice], "usage": {}}))

    async def counts(self, request: web.Request) -> web.Response:
        """Reports how many requests came, and how many were in flight on average.

        A request is in flight only for its drawn wait, however late a busy machine answers.
        """
        start = min(came for came, _ in self._held)
        end = max(came + wait for came, wait in self._held)
        counts = {
            "requests": len(self._held),
            "seconds": end - start,
            "in_flight": sum(wait for _, wait in self._held) / (end - start),
            "prompt_tokens": self._prompt_tokens / len(self._held),
        }
        return web.json_response(counts)


def _serve(listening: str, model: str, tokenizer: str, latency: str) -> None:
    """Serves on the inherited socket whose file descriptor is `listening`."""
    server = _Server(model, tokenizer, float(latency))
    app = web.Application()
    app.router.add_get("/v1/models", server.models)
    app.router.add_post("/v1/completions", server.complete)
    app.router.add_get("/counts", server.counts)
    web.run_app(app, sock=socket.socket(fileno=int(listening)), backlog=1024, print=None)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
