"""The `vllm` engine: token ids in and out, on a managed child or a server named by URL."""

import asyncio
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from runtime.engines.tokens import Completion, Request, TokenEngine
from runtime.engines.vllm_server import VllmServer, rank_limit
from runtime.errors import BadInput, Stop, first_line
from runtime.models import write_idle_adapter
from runtime.settings import RoleSettings
from runtime.threads import Usage

_IN_FLIGHT = 512
_BACK_OFF = wait_exponential(0.5, max=8)


class VllmEngine(TokenEngine):
    def __init__(
        self, settings: RoleSettings, lora_rank: int | None, log: Path, guest: RoleSettings | None
    ) -> None:
        super().__init__(settings)
        self._longest = max(settings, guest or settings, key=lambda role: role.context)
        self._lora_rank = lora_rank
        self._log = log
        self._server: VllmServer | None = None
        self._slots = asyncio.Semaphore(_IN_FLIGHT)
        self._client = httpx.AsyncClient(
            timeout=httpx.Timeout(settings.vllm.request_timeout, connect=10),
            limits=httpx.Limits(max_connections=None, keepalive_expiry=2),
            trust_env=settings.vllm.url is not None,  # no proxy between us and our own child
        )

    async def start(self) -> None:
        url, key = self.settings.vllm.url, os.environ.get("VLLM_API_KEY")
        if url is None:
            self._server = VllmServer(self._longest, self._lora_rank, self._log)
            url, key = self._server.url, self._server.api_key
        self._url = url.rstrip("/").removesuffix("/v1")
        if key:
            self._client.headers["Authorization"] = f"Bearer {key}"
        if self._server:
            await self._wait_for(self._server)
        await self._check_server()

    async def close(self) -> None:
        if self._server:
            self._server.stop()
        await self._client.aclose()

    async def complete(self, request: Request) -> Completion:
        body: dict[str, Any] = {
            "model": request.adapter or self._base,
            "prompt": request.prompt,
            "max_tokens": request.max_tokens,
            "seed": request.seed,
            "stop_token_ids": [request.stop],
            "return_token_ids": True,
            "logprobs": 0,
            # Any that is left out would come from the model's own generation config.
            **request.sampling.model_dump(),
            "min_p": 0,
            "repetition_penalty": 1,
            "presence_penalty": 0,
            "frequency_penalty": 0,
        }
        if request.regex is not None:
            body["structured_outputs"] = {"regex": request.regex}
        answer = (await self._call("/v1/completions", body)).json()
        choice = answer["choices"][0]
        ids = choice["token_ids"]
        if request.regex is not None and choice["finish_reason"] == "stop":
            ids[-1] = request.stop  # a grammar admits any of the model's end tokens
        cached = (answer["usage"].get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        surprisal = -sum(choice["logprobs"]["token_logprobs"])
        return Completion(tuple(ids), surprisal, Usage(len(request.prompt), cached, len(ids)))

    async def logprobs(self, ids: list[int], adapter: str | None) -> list[float]:
        body = {
            "model": adapter or self._base,
            "prompt": ids,
            "max_tokens": 1,
            "prompt_logprobs": 0,
        }
        rows = (await self._call("/v1/completions", body)).json()["choices"][0]["prompt_logprobs"]
        return [row[str(token)]["logprob"] for row, token in zip(rows[1:], ids[1:], strict=True)]

    async def load_adapter(self, name: str, folder: Path) -> None:
        if all(model["id"] != name for model in await self._models()):
            await self._call(
                "/v1/load_lora_adapter", {"lora_name": name, "lora_path": str(folder.resolve())}
            )

    async def _wait_for(self, server: VllmServer) -> None:
        deadline = time.monotonic() + self.settings.vllm.start_timeout
        while time.monotonic() < deadline:
            server.check_alive()
            try:
                (await self._client.get(f"{self._url}/health", timeout=5)).raise_for_status()
                return
            except httpx.HTTPError:
                await asyncio.sleep(0.5)
        raise Stop(
            f"vLLM wasn't ready after {self.settings.vllm.start_timeout:g} seconds "
            f"({self.settings.section}.vllm.start_timeout). Its log is {server.log}."
        )

    async def _check_server(self) -> None:
        role = self.settings
        try:
            models = [model for model in await self._models() if not model.get("parent")]
        except (Stop, ValueError, KeyError) as error:
            if self._server:
                raise
            raise BadInput(
                f"{role.section}.vllm.url: no vLLM server answers. {first_line(error)}"
            ) from error
        served = next((m for m in models if role.model in (m["id"], m.get("root"))), None)
        if served is None:
            names = ", ".join(model["id"] for model in models)
            raise BadInput(f"{role.section}.model: {self._url} serves {names}, not {role.model}.")
        self._base = served["id"]
        longest = self._longest
        if (limit := served.get("max_model_len") or longest.context) < longest.context:
            raise BadInput(f"{longest.context_key}: {self._url} takes only {limit} tokens.")
        if self._lora_rank and not self._server:
            await self._try_an_adapter(self._lora_rank)

    async def _try_an_adapter(self, rank: int) -> None:
        """Somebody else's server may refuse ours, which would otherwise show after training."""
        self._log.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=self._log.parent) as scratch:
            folder = Path(scratch)
            folder.chmod(0o755)  # the server may be another user's
            if not write_idle_adapter(self.settings.model, rank, folder):
                return
            try:
                await self.load_adapter(folder.name, folder)
                await self._call("/v1/unload_lora_adapter", {"lora_name": folder.name})
            except Stop as error:
                raise BadInput(
                    f"policy.vllm.url: the server can't load an adapter of rank {rank} from the "
                    "run folder. It needs to see that folder, and to be started with "
                    "VLLM_ALLOW_RUNTIME_LORA_UPDATING=1, --enable-lora and --max-lora-rank "
                    f"{rank_limit(rank)}. {error}"
                ) from error

    async def _models(self) -> list[dict[str, Any]]:
        return list((await self._call("/v1/models")).json()["data"])

    async def _call(self, route: str, body: dict[str, Any] | None = None) -> httpx.Response:
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(httpx.HTTPError),
            stop=stop_after_attempt(4),
            wait=_BACK_OFF,
            reraise=True,
        )
        try:
            async with self._slots:
                response: httpx.Response = await retrying(self._send, route, body)
        except httpx.HTTPError as error:
            raise Stop(f"{self._url}{route} keeps failing: {first_line(error)}") from error
        if not response.is_success:
            raise Stop(f"{self._url}{route} answered {response.status_code}: {response.text:.300}")
        return response

    async def _send(self, route: str, body: dict[str, Any] | None) -> httpx.Response:
        if self._server:
            self._server.check_alive()
        response = await self._client.request(
            "GET" if body is None else "POST", self._url + route, json=body
        )
        if response.status_code == 429 or response.is_server_error:
            response.raise_for_status()
        return response
