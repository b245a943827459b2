"""The `transformers` engine: continuous batching in this process."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
from llguidance import LLTokenizer

from runtime.config.settings import RoleSettings
from runtime.engines.local.kv import KVCache, KVSlot
from runtime.engines.local.packed import Chunk, PackedModel
from runtime.engines.local.sampler import Sampler
from runtime.engines.tokens import Completion, CompletionRequest, TokenEngine
from runtime.errors import BadInput, first_line
from runtime.llm.conversation import Usage
from runtime.llm.grammar import vocabulary_of
from runtime.models import hardware
from runtime.models.loading import load_model, load_tokenizer

T = TypeVar("T")

_STEP_TOKENS = 1024  # bounds the activations of one forward pass
_WORTH_WAITING = 16  # prompt tokens that a neighbour is about to compute anyway


@dataclass(eq=False)
class _Job:
    request: CompletionRequest
    result: asyncio.Future[Completion]
    sampler: Sampler | None = None  # made once, however long the job waits for room


@dataclass(eq=False)
class _Running:
    job: _Job
    slot: KVSlot
    sampler: Sampler
    cached: int

    @property
    def finished(self) -> bool:
        """A reply that its grammar dictates is done at once, but its prompt is still computed."""
        return self.sampler.done and len(self.slot.ids) >= len(self.job.request.prompt)


class TransformersEngine(TokenEngine):
    """The model lives on one worker thread, so that the event loop stays free."""

    def __init__(self, settings: RoleSettings, guest: RoleSettings | None = None) -> None:
        super().__init__(settings)
        self._guest = guest
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="engine")
        self._batcher: Batcher | None = None
        self._arrived: list[_Job] = []
        self._serving: asyncio.Task[None] | None = None

    async def start(self) -> None:
        self._batcher = await self._on_worker(lambda: Batcher(self.settings, self._guest))

    async def close(self) -> None:
        if self._serving:
            self._serving.cancel()
            await asyncio.wait([self._serving])
        self._worker.shutdown()
        if self._batcher:
            self._batcher.cache.spill.close()
        self._batcher = self._serving = None
        hardware.release()

    async def complete(self, request: CompletionRequest) -> Completion:
        job = _Job(request, asyncio.get_running_loop().create_future())
        self._arrived.append(job)
        if self._serving is None or self._serving.done():
            self._serving = asyncio.create_task(self._serve())
        return await job.result

    async def logprobs(self, ids: list[int], adapter: str | None) -> list[float]:
        return await self._on_worker(lambda: self.batcher.logprobs(ids, adapter))

    async def load_adapter(self, name: str, folder: Path) -> None:
        await self._on_worker(lambda: self.batcher.load_adapter(name, folder))

    @property
    def batcher(self) -> "Batcher":
        assert self._batcher, "the engine isn't started"
        return self._batcher

    async def _on_worker(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._worker, work)

    async def _serve(self) -> None:
        open_jobs: set[_Job] = set()
        while self._arrived or open_jobs:
            await asyncio.sleep(0.001)  # lets the asks that follow from the last replies join in
            open_jobs.update(self._arrived)
            self.batcher.waiting += self._arrived
            self._arrived = []
            try:
                finished = await self._on_worker(self.batcher.step)
            except Exception as error:
                self.batcher.abandon()
                for job in open_jobs:
                    if not job.result.done():
                        job.result.set_exception(error)
                open_jobs.clear()
                continue
            for job, completion in finished:
                open_jobs.remove(job)
                if not job.result.done():
                    job.result.set_result(completion)


class Batcher:
    """Decides what each forward pass holds."""

    def __init__(self, settings: RoleSettings, guest: RoleSettings | None) -> None:
        self._name, self._section = settings.model, settings.section
        self._model = PackedModel(load_model(settings), settings.section)
        # Merged, an adapter costs nothing. But in bfloat16 a small update would round away, and a
        # guest needs the base between any two steps, which unmerging restores slowly and inexactly.
        self._merge = self._model.empty.dtype == torch.float32 and guest is None
        share = guest.context / (guest.context + settings.context) if guest else 0
        self.cache = KVCache(self._model.empty, settings.kv_tokens, share)
        self.waiting: list[_Job] = []
        self._running: list[_Running] = []
        self._vocabularies: dict[int, LLTokenizer] = {}
        self._active: str | None = None

    def load_adapter(self, name: str, folder: Path) -> None:
        from peft import PeftModel

        self._activate(None)
        model = self._model.model
        try:  # by way of the CPU, or every rank would read it onto GPU 0
            if isinstance(model, PeftModel):
                model.load_adapter(str(folder), name, torch_device="cpu")
            else:
                self._model.model = PeftModel.from_pretrained(
                    model, str(folder), name, torch_device="cpu"
                )
        except (RuntimeError, ValueError) as error:
            raise BadInput(
                f"The adapter {folder} doesn't fit {self._name}: {first_line(error)}"
            ) from error
        self._active = ""  # no adapter's name, so that the next use sets one

    def logprobs(self, ids: list[int], adapter: str | None) -> list[float]:
        self._activate(adapter)
        logprobs = self._model.logits(ids).log_softmax(-1)
        return [float(row[token]) for row, token in zip(logprobs, ids[1:], strict=False)]

    def step(self) -> list[tuple[_Job, Completion]]:
        self.waiting = [job for job in self.waiting if not self._admit(job)]
        self._advance([run for run in self._running if not run.finished])
        finished = []
        for run in [run for run in self._running if run.finished]:
            self._running.remove(run)
            run.slot.busy = False
            usage = Usage(len(run.job.request.prompt), run.cached, len(run.sampler.ids))
            finished.append(
                (run.job, Completion(tuple(run.sampler.ids), run.sampler.surprisal, usage))
            )
        return finished

    def abandon(self) -> None:
        for run in self._running:
            run.slot.busy = False
        self.waiting, self._running = [], []

    def _admit(self, job: _Job) -> bool:
        request = job.request
        source, cached = self.cache.best(request.prompt, request.adapter)
        for run in self._running:
            other = run.job.request
            if other.adapter == request.adapter and len(run.slot.ids) < len(other.prompt):
                coming = cached + _WORTH_WAITING
                if (
                    coming < len(request.prompt)
                    and other.prompt[:coming] == request.prompt[:coming]
                ):
                    return False
        job.sampler = job.sampler or Sampler(request, self._vocabulary(request.stop))
        slot = self.cache.claim(source, cached, request)
        if slot is not None:
            self._running.append(_Running(job, slot, job.sampler, len(slot.ids)))
        elif not self._running:
            size = len(request.prompt) + request.max_tokens
            raise BadInput(f"{self._section}.kv_tokens: too small for a request of {size} tokens.")
        return slot is not None

    def _advance(self, runs: list[_Running]) -> None:
        if not runs:
            return
        # Switching adapters is slow, so the active one is served for as long as it has work.
        if all(run.slot.adapter != self._active for run in runs):
            self._activate(runs[0].slot.adapter)
        chunks: list[Chunk] = []
        ready: dict[int, _Running] = {}  # by the place of their last token
        packed = 0
        for run in runs:
            said = run.sampler.ids[:-1] if run.sampler.done else run.sampler.ids
            missing = (run.job.request.prompt + said)[len(run.slot.ids) :]
            tokens = missing[: _STEP_TOKENS - packed]
            if tokens and run.slot.adapter == self._active:
                chunks.append((run.slot, tokens))
                packed += len(tokens)
                if len(tokens) == len(missing) and not run.sampler.done:
                    ready[packed - 1] = run
        logits = self._model.forward(chunks, list(ready))
        for run, row in zip(ready.values(), logits.numpy(), strict=True):
            run.sampler.step(row)

    def _activate(self, adapter: str | None) -> None:
        if adapter != self._active:
            layers = self._model.model.base_model
            if self._merge and self._active:
                layers.unmerge_adapter()
            if adapter is None:
                layers.disable_adapter_layers()
            else:
                layers.enable_adapter_layers()
                self._model.model.set_adapter(adapter, inference_mode=True)
                if self._merge:
                    layers.merge_adapter([adapter])
            self._active = adapter

    def _vocabulary(self, stop: int) -> LLTokenizer:
        if stop not in self._vocabularies:
            tokenizer = load_tokenizer(self._name)
            self._vocabularies[stop] = vocabulary_of(tokenizer, self._model.vocabulary, stop)
        return self._vocabularies[stop]
