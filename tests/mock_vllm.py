"""A loopback server that answers like vLLM, and fails when told to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockVllm(ThreadingHTTPServer):
    """It accepts adapters and ignores them."""

    def __init__(self, model, reply):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.model, self.reply = model, reply
        self.loads_adapters = True
        self.failures = []  # statuses for the next completions
        self.completions = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200, {"data": [{"id": self.server.model, "max_model_len": 2048}]})

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("load_lora_adapter"):
            self._send(200 if server.loads_adapters else 404, {})
        elif server.failures:
            self._send(server.failures.pop(0), {"error": "the backend is on fire"})
        else:
            server.completions.append(body)
            choice = {
                "token_ids": server.reply,
                "finish_reason": "stop",
                "logprobs": {"token_logprobs": [-0.5] * len(server.reply)},
                "prompt_logprobs": [{token: {"logprob": -1}} for token in body["prompt"]],
            }
            usage = {"prompt_tokens_details": {"cached_tokens": 3}}
            self._send(200, {"choices": [choice], "usage": usage})

    def _send(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
