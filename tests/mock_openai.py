"""A loopback chat endpoint, with the quirks and faults of real ones on demand."""

import json
import time

from tests.mock_server import JsonHandler, MockServer


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return {"choices": [choice]}


class MockOpenAI(MockServer):
    """Unless a schema binds it, it says `content`. A word is a token."""

    def __init__(self):
        self.model, self.key, self.content = "wise-1", None, "Work"
        self.enforces = True
        self.refuses = set()  # keys of a request, and "system"
        self.context, self.delay = 10**6, 0
        self.script = []  # (status, body[, headers]) for the next requests; no status hangs up
        self.requests, self.keys = [], []
        self.open, self.most_open = set(), 0
        super().__init__(_Handler)
        self.url += "/v1"

    def answer(self, body, key):
        if self.script:
            return self.script.pop(0)
        if self.key and key != f"Bearer {self.key}":
            return 401, {"error": {"message": f"Incorrect key: {key}"}}
        if body["model"] != self.model:
            return 404, {"error": {"message": f"There is no model {body['model']}"}}
        if self.refuses & {*body, body["messages"][0]["role"]}:
            return 400, {"error": {"message": "Bad request"}}
        prompt = sum(len(message["content"].split()) for message in body["messages"])
        if prompt > self.context:
            return 400, {"error": {"code": "context_length_exceeded"}}
        content = self.content
        if self.enforces and "response_format" in body:
            fields = body["response_format"]["json_schema"]["schema"]["properties"]
            content = json.dumps({n: f.get("enum", [content])[0] for n, f in fields.items()})
        usage = {"prompt_tokens": prompt, "completion_tokens": 2}
        usage["prompt_tokens_details"] = {"cached_tokens": 3}
        return 200, completion(content) | {"usage": usage}


class _Handler(JsonHandler):
    def do_GET(self):
        listed = self.path == "/v1/models"
        self.send(*((200, {"data": [{"id": self.server.model}]}) if listed else (404, {})))

    def do_POST(self):
        server, body = self.server, self.body()
        if self.path != "/v1/chat/completions":
            return self.send(404, {"detail": "Not Found"})
        server.requests.append(body)
        server.keys.append(self.headers["Authorization"])
        server.open.add(self)
        server.most_open = max(server.most_open, len(server.open))
        time.sleep(server.delay)
        answer = server.answer(body, self.headers["Authorization"])
        server.open.remove(self)
        return answer[0] and self.send(*answer)
