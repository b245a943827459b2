"""When the pool starts and stops engines, and which adapters it keeps on them."""

import pytest
import torch

from runtime.engines import pool as pool_module
from runtime.engines.local.engine import TransformersEngine
from runtime.engines.pool import EnginePool
from runtime.errors import Stop
from runtime.llm.conversation import Conversation
from runtime.llm.requests import Choice, Request, Text
from runtime.models.adapters import adapter_name
from runtime.models.loading import load_tokenizer
from runtime.tasks import together
from sim.settings import RefereeSettings
from tests import tiny
from tests.fake_vllm import ended, read_log
from tests.mock_vllm import MockVllm
from training.settings import load_settings

PICK = Request("day", "What now?", Choice(("Work", "Rest")), "Rest", judged=True)
SAY = Request("words", "Say something.", Text(1, length=30), '"Hm."', judged=False)
TEXT = "The town has a ferry and a boatyard."


def policy(model, engine="transformers", *overrides):
    given = [f"policy.model={model}", f"policy.engine={engine}", "policy.dtype=float32"]
    return load_settings("quickstart", [*given, *overrides]).policy


def referee(beside, **keys):
    return RefereeSettings(**keys).resolved(beside)


def serve(pool, *roles):
    return pool.run(pool.serve(roles))


def turns(pool, roles, request=PICK):
    """Each role's answer to the same request, all at once."""
    return pool.run(together(role.turn(Conversation("You are Ann."), request, 0) for role in roles))


def plain_loss(model, adapter=None):
    return -sum(tiny.logprobs(tiny.load(model, adapter), plain_ids(model)))


def plain_ids(model):
    tokenizer = load_tokenizer(model)
    return [tokenizer.eos_token_id, *tokenizer.encode(TEXT)]


@pytest.fixture
def pool(log):
    with EnginePool(log) as pool:
        yield pool


@pytest.fixture
def history(monkeypatch):
    """The starts and stops of local engines, as in `+policy` and `-policy`."""
    found = []

    def note(name, sign):
        real = getattr(TransformersEngine, name)

        def method(engine):
            found.append(sign + engine.settings.section)
            return real(engine)

        monkeypatch.setattr(TransformersEngine, name, method)

    note("start", "+")
    note("close", "-")
    return found


@pytest.fixture
def accelerator(monkeypatch):
    monkeypatch.setattr(pool_module, "needs_accelerator", lambda role: role.has_tokenizer)


def starts(log):
    """The first line of each start of a managed server."""
    return [line for line in read_log(log) if "args" in line]


def flag(start, name):
    return start["args"][start["args"].index(name) + 1] if name in start["args"] else None


def posted(log, route):
    return [line["lora_name"] for line in read_log(log) if line.get("route") == route]


def test_on_a_cpu_an_engine_starts_once_for_all_stages(log, history, qwen, gemma, adapters):
    base = policy(qwen)
    with EnginePool(log) as pool:
        serve(pool, base)
        serve(pool, base.with_adapter(adapters[0]), referee(base, context=2000))
        pool.run(pool.make_room_for_training())
        serve(pool, referee(base, model=gemma))
        (turn,) = turns(pool, serve(pool, base.with_adapter(adapters[1])))
        assert history == ["+policy", "+referee"] and not turn.fallback
    assert sorted(history[2:]) == ["-policy", "-referee"]


def test_training_gets_the_memory_of_the_cache(pool, qwen):
    def cached():
        return turns(pool, serve(pool, policy(qwen)))[0].usage.cached

    assert cached() == 0 < cached()
    pool.run(pool.make_room_for_training())
    assert cached() == 0


def test_on_an_accelerator_engines_stop_for_training(pool, history, accelerator, qwen, adapters):
    role = policy(qwen).with_adapter(adapters[0])
    (before,) = turns(pool, serve(pool, role), SAY)
    pool.run(pool.make_room_for_training())
    assert history == ["+policy", "-policy"]
    assert turns(pool, serve(pool, role), SAY) == [before]
    assert history[2:] == ["+policy"]


def test_on_an_accelerator_an_engine_makes_way_for_another_stages(
    pool, history, accelerator, qwen, gemma
):
    base = policy(qwen)
    judge = referee(base, model=gemma)
    serve(pool, base)
    serve(pool, referee(base, engine="random"))  # which takes no memory there
    assert history == ["+policy"]
    serve(pool, judge)
    assert history[1:] == ["-policy", "+referee"]
    serve(pool, base, judge)
    serve(pool, base)  # nothing has to start, so nothing stops
    assert history[3:] == ["+policy"]


def sleeps(log):
    routes = (line.get("route", "") for line in read_log(log))
    return [route for route in routes if route.startswith(("/sleep", "/wake_up"))]


@pytest.fixture
def three_gpus(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)


def test_a_server_sleeps_while_its_gpu_trains(pool, log, three_gpus, accelerator, qwen, adapters):
    base = policy(qwen, "vllm")
    other = referee(base, vllm={"gpus": [2]})
    serve(pool, base.with_adapter(adapters[0]), other)
    for _ in range(2):
        pool.run(pool.make_room_for_training())
    assert sleeps(log) == ["/sleep?level=1"]
    assert not turns(pool, serve(pool, base.with_adapter(adapters[1])))[0].fallback
    assert sleeps(log) == ["/sleep?level=1", "/wake_up"]
    (start,) = starts(log)
    assert "--enable-sleep-mode" in start["args"]
    assert not sleeps(log.with_stem("vllm-referee"))


def test_a_server_that_wakes_with_other_weights_stops_the_run(pool, qwen):
    role = policy(qwen, "vllm", "policy.vllm.args=[--wakes-damaged]")
    serve(pool, role)
    pool.run(pool.make_room_for_training())
    with pytest.raises(Stop, match="After its sleep, vLLM answers otherwise"):
        serve(pool, role)


def test_a_server_keeps_off_the_gpu_of_a_later_stages_judge(log, three_gpus, accelerator, qwen):
    base = policy(qwen, "vllm")
    judge = referee(base, vllm={"gpus": [0]})
    with EnginePool(log, expected=[base, judge]) as pool:
        for roles in ([base], [judge], [base, judge], [base]):
            serve(pool, *roles)
    assert [start["CUDA_VISIBLE_DEVICES"] for start in starts(log)] == ["1"]


def test_a_servers_own_cache_sets_the_room(log, qwen):
    with MockVllm(qwen, []) as server, EnginePool(log) as pool:
        server.kv_tokens = 400_000
        (role,) = serve(pool, policy(qwen, "vllm", f"policy.vllm.url={server.url}"))
    assert role.share(1, tokens=100_000) == pytest.approx(1 / 8)  # if half of them are used


def test_an_engine_that_fails_to_stop_does_not_keep_the_others(log, qwen, monkeypatch):
    close = TransformersEngine.close

    async def failing(engine):
        await close(engine)
        raise Stop("it is stuck")

    monkeypatch.setattr(TransformersEngine, "close", failing)
    managed = policy(qwen, "vllm")
    with pytest.raises(Stop, match="it is stuck"), EnginePool(log) as pool:
        serve(pool, managed, referee(managed, engine="transformers"))
    assert ended(starts(log)[0]["pids"][:1], patience=0)


def test_adapters_and_the_base_are_served_at_once_as_each_is_alone(pool, qwen, adapters):
    folders = [adapters[0], None, adapters[1]]
    wanted = [policy(qwen).with_adapter(folder) for folder in folders]
    roles = serve(pool, *wanted)
    at_once = turns(pool, roles, SAY)
    losses = pool.run(together(role.loss(TEXT) for role in roles))
    assert losses == pytest.approx([plain_loss(qwen, folder) for folder in folders], abs=1e-3)
    assert len({turn.surprisal for turn in at_once}) == 3
    for settings, turn in zip(wanted, at_once, strict=True):
        pool.run(pool.make_room_for_training())
        (alone,) = turns(pool, serve(pool, settings), SAY)
        assert turn.spans[-1].ids == alone.spans[-1].ids
        assert turn.spans[-1].logprobs == pytest.approx(alone.spans[-1].logprobs, abs=1e-4)
        assert turn.adapter == (adapter_name(settings.adapter) if settings.adapter else "")


def test_a_local_engine_unloads_the_adapters_that_are_no_longer_wanted(pool, qwen, adapters):
    def held(*folders):
        """The adapters that have weights in the model, once these are served."""
        role, *_ = serve(pool, *(policy(qwen).with_adapter(folder) for folder in folders))
        assert pool.run(role.loss(TEXT)) == pytest.approx(plain_loss(qwen, folders[0]), abs=1e-3)
        weights = " ".join(role.client.engine.batcher._model.model.state_dict())
        return [folder for folder in adapters if adapter_name(folder) in weights]

    first, second, third = adapters
    assert held(first, second) == [first, second]
    assert held(third, second) == [second, third]
    assert held(None, third) == [third]
    assert held(None) == [third]  # the next stage is likely to want it again
    assert held(first) == [first]


@pytest.mark.parametrize("scale", [0.05, 1e4])
def test_the_base_is_exact_again_after_merged_adapters(pool, qwen, adapters, tmp_path, scale):
    def weights(folder):
        (role,) = serve(pool, policy(qwen).with_adapter(folder))
        loss = pool.run(role.loss(TEXT))
        found = role.client.engine.batcher._model.model.state_dict().items()
        return loss, {n.replace(".base_layer", ""): w.clone() for n, w in found if "lora" not in n}

    def is_stock(found):
        return found.keys() == stock.keys() and all(torch.equal(found[n], stock[n]) for n in stock)

    stock = tiny.load(qwen).state_dict()
    loss, _ = weights(None)
    for folder in (tiny.adapter(qwen, tmp_path / "adapter", 4, scale=scale), adapters[0]):
        assert not is_stock(weights(folder)[1]), "it wasn't merged"
    loss_again, found = weights(None)
    assert is_stock(found) and loss_again == loss


def test_a_managed_server_serves_adapters_at_once_and_unloads_the_rest(pool, log, qwen, adapters):
    base = policy(qwen, "vllm")
    first, second, third = (base.with_adapter(folder) for folder in adapters)
    names = [adapter_name(folder) for folder in adapters]
    found = turns(pool, serve(pool, first, base, second))
    assert [set(turn.spans[-1].logprobs) for turn in found] == [{-1}, {-0.5}, {-1.5}]
    assert [turn.adapter for turn in found] == [names[0], "", names[1]]

    serve(pool, base)
    assert not posted(log, "/v1/unload_lora_adapter")
    assert not any(turn.fallback for turn in turns(pool, serve(pool, second, third)))
    assert posted(log, "/v1/unload_lora_adapter") == names[:1]
    assert posted(log, "/v1/load_lora_adapter") == names
    (start,) = starts(log)
    assert flag(start, "--logprobs-mode") == "processed_logprobs"


def test_a_server_by_url_keeps_every_adapter_since_others_may_use_it(log, qwen, adapters):
    with MockVllm(qwen, []) as server:
        server.heeds_adapters = True
        base = policy(qwen, "vllm", f"policy.vllm.url={server.url}")
        with EnginePool(log) as pool:
            for folder in adapters:
                serve(pool, base.with_adapter(folder))
        assert list(server.adapters) == [adapter_name(folder) for folder in adapters]


@pytest.fixture(scope="module")
def wide(qwen, tmp_path_factory):
    return tiny.adapter(qwen, tmp_path_factory.mktemp("wide"), 1, rank=16)


def stages(base, narrow, wide):
    """The roles of each stage of a job, whose needs grow and shrink."""
    return [
        [base],
        [base.with_adapter(narrow)],
        [base],
        [base.with_adapter(wide)],
        [base.with_adapter(narrow), referee(base, context=640)],
        [base.with_adapter(wide), referee(base, context=2000)],
        [base.with_adapter(narrow)],
    ]


def limits(log):
    return [(flag(s, "--max-model-len"), flag(s, "--max-lora-rank")) for s in starts(log)]


def test_a_managed_server_restarts_only_for_a_higher_rank_or_a_longer_context(
    pool, log, qwen, adapters, wide
):
    for roles in stages(policy(qwen, "vllm"), adapters[0], wide):
        assert not any(turn.fallback for turn in turns(pool, serve(pool, *roles)))
        pool.run(pool.make_room_for_training())
    assert limits(log) == [("1280", None), ("1280", "8"), ("1280", "16"), ("2000", "16")]
    assert [ended(s["pids"][:1], patience=0) for s in starts(log)] == [True, True, True, False]


def test_a_pool_that_knows_what_is_coming_starts_its_server_once(log, qwen, adapters, wide):
    base = policy(qwen, "vllm")
    with EnginePool(log, expected=[base, referee(base, context=2000)], lora_rank=16) as pool:
        for roles in stages(base, adapters[0], wide):
            serve(pool, *roles)
    assert limits(log) == [("2000", "16")]


def test_a_managed_server_moves_only_when_another_claims_its_gpu(pool, log, qwen, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    base = policy(qwen, "vllm")
    serve(pool, base)
    serve(pool, base, referee(base, vllm={"gpus": [2]}))
    assert len(starts(log)) == 1
    serve(pool, base, referee(base, vllm={"gpus": [0]}))
    assert [start["CUDA_VISIBLE_DEVICES"] for start in starts(log)] == ["0", "1"]
