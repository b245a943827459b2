"""A loopback server that answers like vLLM, and fails when told to."""

from tests.mock_server import JsonHandler, MockServer


class MockVllm(MockServer):
    """It accepts adapters and ignores them."""

    def __init__(self, model, reply):
        self.model, self.reply = model, reply
        self.loads_adapters = True
        self.failures = []  # statuses for the next completions
        self.completions = []
        super().__init__(_Handler)


class _Handler(JsonHandler):
    def do_GET(self):
        self.send(200, {"data": [{"id": self.server.model, "max_model_len": 2048}]})

    def do_POST(self):
        server = self.server
        body = self.body()
        if self.path.endswith("load_lora_adapter"):
            self.send(200 if server.loads_adapters else 404, {})
        elif server.failures:
            self.send(server.failures.pop(0), {"error": "the backend is on fire"})
        else:
            server.completions.append(body)
            choice = {
                "token_ids": server.reply,
                "finish_reason": "stop",
                "logprobs": {"token_logprobs": [-0.5] * len(server.reply)},
                "prompt_logprobs": [{token: {"logprob": -1}} for token in body["prompt"]],
            }
            usage = {"prompt_tokens_details": {"cached_tokens": 3}}
            self.send(200, {"choices": [choice], "usage": usage})
