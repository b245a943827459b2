"""A loopback server that answers like vLLM, and fails when told to."""

from tests.mock_server import JsonHandler, MockServer


class MockVllm(MockServer):
    """It accepts adapters, and ignores them unless it `heeds_adapters`."""

    def __init__(self, model, reply, port=0):
        self.model, self.reply = model, reply
        self.key = None
        self.loads_adapters, self.heeds_adapters = True, False
        self.on_post = lambda route, body: None
        self.failures = []  # statuses for the next completions
        self.completions = []
        super().__init__(_Handler, port)


class _Handler(JsonHandler):
    def do_GET(self):
        self.send(200, {"data": [{"id": self.server.model, "max_model_len": 2048}]})

    def do_POST(self):
        server = self.server
        body = self.body()
        server.on_post(self.path, body)
        if server.key and self.headers["Authorization"] != f"Bearer {server.key}":
            self.send(401, {})
        elif self.path.endswith("load_lora_adapter"):
            self.send(200 if server.loads_adapters else 404, {})
        elif server.failures:
            self.send(server.failures.pop(0), {"error": "the backend is on fire"})
        else:
            server.completions.append(body)
            logprob = -2 if server.heeds_adapters and body["model"] != server.model else -1
            choice = {
                "token_ids": server.reply,
                "finish_reason": "stop",
                "logprobs": {"token_logprobs": [-0.5] * len(server.reply)},
                "prompt_logprobs": [{token: {"logprob": logprob}} for token in body["prompt"]],
            }
            usage = {"prompt_tokens_details": {"cached_tokens": 3}}
            self.send(200, {"choices": [choice], "usage": usage})
