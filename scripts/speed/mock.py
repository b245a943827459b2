"""A server that answers like vLLM after a log-normal wait, with a random match of the regex."""

import argparse
import asyncio
import importlib
import math
import random
import socket
import string
import time
from collections import OrderedDict
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, takewhile
from typing import Any

import orjson
from aiohttp import web
from tokenizers import Tokenizer

SIGMA = 0.5  # of the wait's logarithm
# Enough of them that two replies seldom count as repeats, which would end a talk.
_WORDS = """
    the harbour was quiet and we talked about work today a friend came by with bread from market
    rain kept boats in so nobody had much to do you look tired should rest before long let me help
    your mother asked after money is short this week but next will be better if luck holds
""".split()  # noqa: SIM905
_FREE_TEXT = {"regex": "[a-z]{1,40}"}
_BLOCK = 16  # tokens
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


class _PrefixCache:
    """A KV cache in name only: it knows which blocks of tokens an LRU cache would still hold."""

    def __init__(self, tokens: int) -> None:
        self._room = tokens // _BLOCK
        self._blocks: OrderedDict[int, None] = OrderedDict()

    def use(self, adapter: str, ids: list[int]) -> int:
        """Returns how many of the tokens it had. Now it has them all."""
        blocks = [hash(adapter)]
        for end in range(_BLOCK, len(ids) + 1, _BLOCK):
            blocks.append(hash((blocks[-1], *ids[end - _BLOCK : end])))
        found = len(list(takewhile(self._blocks.__contains__, blocks[1:])))
        for block in reversed(blocks[1:]):  # as in vLLM, a sequence's end is evicted first
            self._blocks[block] = None
            self._blocks.move_to_end(block)
        while len(self._blocks) > self._room:
            self._blocks.popitem(last=False)
        return found * _BLOCK


class _Server:
    def __init__(self, options: argparse.Namespace) -> None:
        self._model = options.served_model_name or options.model
        self._tokenizer = Tokenizer.from_file(options.tokenizer)
        self._mu = math.log(options.latency) - SIGMA**2 / 2
        self._kv_tokens = options.kv_tokens
        self._cache = _PrefixCache(options.kv_tokens) if options.kv_tokens else None
        self._adapters: set[str] = set()
        self._held: list[tuple[float, float]] = []  # when each request came, and its wait
        self._prompt_tokens = self._cached_tokens = 0

    async def models(self, request: web.Request) -> web.Response:
        adapters = [{"id": name, "parent": self._model} for name in self._adapters]
        return web.json_response({"data": [{"id": self._model}, *adapters]})

    async def metrics(self, request: web.Request) -> web.Response:
        size = f'kv_cache_size_tokens="{self._kv_tokens}"'
        return web.Response(text=f"vllm:cache_config_info{{{size}}} 1.0")

    async def load_adapter(self, request: web.Request) -> web.Response:
        self._adapters.add((await request.json())["lora_name"])
        return web.Response()

    async def agree(self, request: web.Request) -> web.Response:
        return web.Response()

    async def complete(self, request: web.Request) -> web.Response:
        body = orjson.loads(await request.read())
        if "prompt_logprobs" in body:
            logprob = {"logprob": -1.0 if body["model"] == self._model else -2.0}
            rows = [{token: logprob} for token in body["prompt"]]
            return web.json_response(
                {"choices": [{"prompt_logprobs": rows, "finish_reason": "length"}]}
            )
        came = time.monotonic()
        rng = random.Random(body["seed"])
        wait = rng.lognormvariate(self._mu, SIGMA)
        text = match_of(body.get("structured_outputs", _FREE_TEXT)["regex"], rng)
        ids = (
            self._tokenizer.encode(text, add_special_tokens=False).ids + body["stop_token_ids"][:1]
        )
        logprobs = {"token_logprobs": [-1.0] * len(ids), "top_logprobs": [{text: 0.0}]}
        choice = {"token_ids": ids, "finish_reason": "stop", "logprobs": logprobs}
        cached = self._cache.use(body["model"], body["prompt"] + ids) if self._cache else 0
        cached = min(cached, len(body["prompt"]) - 1)
        await asyncio.sleep(came + wait - time.monotonic())
        self._held.append((came, wait))
        self._prompt_tokens += len(body["prompt"])
        self._cached_tokens += cached
        usage = {"prompt_tokens_details": {"cached_tokens": cached}}
        return web.Response(body=orjson.dumps({"choices": [choice], "usage": usage}))

    async def counts(self, request: web.Request) -> web.Response:
        """Reports how many requests came, and how many were in flight on average and at most.

        A request is in flight only for its drawn wait, however late a busy machine answers.
        """
        changes = sorted(change for at, wait in self._held for change in ((at, 1), (at + wait, -1)))
        seconds = changes[-1][0] - changes[0][0]
        counts = {
            "requests": len(self._held),
            "seconds": seconds,
            "in_flight": sum(wait for _, wait in self._held) / seconds,
            "most_in_flight": max(accumulate(change for _, change in changes)),
            "prompt_tokens": self._prompt_tokens / len(self._held),
            "cache_hit_rate": self._cached_tokens / self._prompt_tokens,
        }
        return web.json_response(counts)


def _serve() -> None:
    """Takes the arguments of `vllm serve` too, so that it can stand in for that."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("serve")
    parser.add_argument("model")
    parser.add_argument("--served-model-name")
    parser.add_argument("--port", type=int)
    parser.add_argument("--socket", type=int, help="an inherited file descriptor, for no --port")
    parser.add_argument("--tokenizer")
    parser.add_argument("--latency", type=float)
    parser.add_argument("--kv-tokens", type=int, help="without it, nothing is cached")
    options, _ = parser.parse_known_args()
    server, app = _Server(options), web.Application()
    app.router.add_get("/v1/models", server.models)
    app.router.add_get("/metrics", server.metrics)
    app.router.add_get("/counts", server.counts)
    app.router.add_post("/v1/completions", server.complete)
    app.router.add_post("/v1/load_lora_adapter", server.load_adapter)
    app.router.add_route("*", "/{route:health|sleep|wake_up|v1/unload_lora_adapter}", server.agree)
    if options.port:
        listening = socket.create_server(("127.0.0.1", options.port))
    else:
        listening = socket.socket(fileno=options.socket)
    web.run_app(app, sock=listening, backlog=1024, print=None)


if __name__ == "__main__":
    _serve()
