"""As much of a W&B server, on loopback, as the real client needs to log, resume and sync a run."""

import gzip
import json
import re
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_COMMITTED = {
    **dict.fromkeys(("id", "digest", "createdAt"), "0"),
    **dict.fromkeys(("versionIndex", "ttlDurationSeconds", "size", "fileCount"), 0),
    **dict.fromkeys(("description", "metadata", "historyStep", "commitHash", "updatedAt")),
    "artifactSequence": {"name": "adapter", "project": None},
    "artifactType": {"name": "model"},
    "ttlIsInherited": False,
    "tags": [],
    "state": "COMMITTED",
}


class MockWandb(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.received = []  # the body of every request
        self.runs = {}  # by id
        self.history, self.summaries = defaultdict(list), {}
        self.artifacts = []  # each with its `files`, and whether it is `committed`
        self.deleted = set()  # runs' ids
        self.refused = set()  # GraphQL operations
        self.takes_history = True

    @property
    def variables(self):
        """Points the client here, and keeps it from asking any other host."""
        return {
            "WANDB_MODE": "online",
            "WANDB_BASE_URL": self.url,
            "WANDB_API_KEY": "0" * 40,
            "WANDB_ERROR_REPORTING": "false",
            "WANDB__DISABLE_STATS": "true",
            "WANDB__STATS_COREWEAVE_METADATA_BASE_URL": self.url,
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def query(self, operation, given):
        match operation:
            case "UpsertBucket":
                return self._upsert(given)
            case "RunResumeStatus":
                return {"model": {"bucket": self._status(given["name"])}}
            case "CreateArtifact":
                self.artifacts.append(given["input"] | {"files": {}, "committed": False})
                made = {"id": str(len(self.artifacts) - 1), "state": "PENDING"}
                return {"createArtifact": {"artifact": made | {"artifactSequence": {}}}}
            case "CreateArtifactManifest":
                file = {"uploadUrl": f"{self.url}/manifest"}
                return {"createArtifactManifest": {"artifactManifest": {"id": "0", "file": file}}}
            case "CreateArtifactFiles":
                files = given["input"]["artifactFiles"]
                urls = (f"{self.url}/artifact/{f['artifactID']}/{f['name']}" for f in files)
                edges = [{"node": {"uploadUrl": url, "artifact": {"id": "0"}}} for url in urls]
                return {"createArtifactFiles": {"files": {"edges": edges}}}
            case "CommitArtifact":
                self.artifacts[int(given["artifactID"])]["committed"] = True
            case "ArtifactByID":
                return {"artifact": _COMMITTED}
            case "CreateRunFiles":
                files = [{"name": n, "uploadUrl": f"{self.url}/file"} for n in given["files"]]
                return {"createRunFiles": {"files": files}}
        viewer = {"id": "0", "entity": "lab", "username": "lab", "flags": "{}"}
        return {"viewer": viewer, "project": None}

    def _upsert(self, given):
        run = self.runs.setdefault(given.get("name") or given["id"], {})
        run |= {key: value for key, value in given.items() if value is not None}
        project = {"name": run["project"], "entity": {"name": run.get("entity") or "lab"}}
        return {"upsertBucket": {"bucket": {"id": run["name"], **run, "project": project}}}

    def _status(self, name):
        if name not in self.runs or name in self.deleted:
            return None
        return {
            "id": name,
            "config": self.runs[name]["config"],
            "summaryMetrics": json.dumps(self.summaries.get(name, {})),
            "historyLineCount": len(self.history[name]),
            **{"eventsLineCount": 0, "logLineCount": 0, "historyTail": "[]", "eventsTail": "[]"},
            "wandbConfig": '{"t": 1}',
        }

    def stream(self, name, files):
        for line in files.get("wandb-history.jsonl", {}).get("content", []):
            self.history[name].append(json.loads(line))
        for line in files.get("wandb-summary.json", {}).get("content", []):
            self.summaries[name] = json.loads(line)


class _Handler(BaseHTTPRequestHandler):
    def do_PUT(self):
        body = self._body()
        if self.path.startswith("/artifact/"):
            number, name = self.path.split("/", 3)[2:]
            self.server.artifacts[int(number)]["files"][name] = body
        self._reply(200, {})

    def do_POST(self):
        server, body = self.server, self._body()
        if self.path.endswith("/file_stream"):
            if server.takes_history:
                server.stream(self.path.split("/")[-2], json.loads(body).get("files", {}))
            return self._reply(200 if server.takes_history else 503, {})
        if self.path != "/graphql":
            return self._reply(404, {})
        request = json.loads(body)
        operation = re.search(r"(?:query|mutation) (\w+)", request["query"])[1]
        given = request.get("variables") or {}
        if operation in server.refused:
            return self._reply(400, {"errors": [{"message": "refused"}]})
        if operation == "UpsertBucket" and given.get("name") in server.deleted:
            message = f"run {given['name']} was previously created and deleted; try a new run id"
            # The real 409 is retried until `init_timeout`, and then gives the same message.
            return self._reply(410, {"errors": [{"message": message}]})
        return self._reply(200, {"data": server.query(operation, given)})

    def _body(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Encoding") == "gzip":
            body = gzip.decompress(body)
        self.server.received.append(body)
        return body

    def _reply(self, status, value):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
