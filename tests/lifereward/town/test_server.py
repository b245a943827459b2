import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lifereward.town.guard import LARGEST_BODY, Access
from lifereward.town.server import address_of, listen
from tests.commands import contents
from tests.pages import Client, Moody, served


def test_the_page_answers_while_the_model_is_slow_and_a_failure_can_be_retried(hamlet, monkeypatch):
    with served(hamlet) as client:
        client.settled(), client.step()
        untroubled = client.get("/api/frames?start=0").json(), client.resident("Ann", 1)
    model = Moody().install(monkeypatch)
    model.held = model.broken = True
    with served(hamlet) as client:
        assert client.state()["loading"]["status"] == "working"
        assert "isn't loaded" in client.post("/api/step", json={"after": 0}).json()["error"]
        model.held = False
        assert client.settled()["loading"]["error"] == "The model is unwell."
        model.broken = False
        client.post("/api/wake", json={})
        assert client.settled()["loading"]["status"] == "done"

        model.held = True
        client.post("/api/step", json={"after": 1})
        assert client.state()["step"]["status"] == "working"
        assert client.resident("Ann", 0)["facts"] == ["the supper"]
        client.post("/api/cancel", json={})
        assert client.settled()["step"]["status"] == "cancelled"
        model.held, model.broken = False, True
        assert client.step()["step"]["error"] == "The model is unwell."
        assert client.intervene("visit", "Ann", "Hello.")["status"] == "failed"
        model.broken = False
        client.step()
        client.post("/api/step", json={"after": 1})  # as a second tab would
        assert client.settled()["frames"] == 2
        assert (client.get("/api/frames?start=0").json(), client.resident("Ann", 1)) == untroubled


def test_a_replay_is_woken_and_meddled_with_and_the_run_stays_as_it_is(recorded):
    before = contents(recorded)
    with served(run=recorded) as client:
        state = client.state()
        last = state["frames"] - 1
        assert state["loading"]["status"] == "idle"
        first, final = (len(client.resident("Cy", frame)["memories"]) for frame in (0, last))
        assert 0 < first < final
        client.post("/api/wake", json={})
        client.settled()
        assert client.intervene("interview", "Ann", "The supper?")["recalled"]
        assert client.intervene("visit", "Cy", "Is it far?", visitor="Zed")["reply"]
        assert "lives here" in client.intervene("visit", "Cy", "Hi.", visitor="Ann")["error"]
        client.intervene("change", "the mill:loft:wheel", "on fire")
        (dawn,) = client.get(f"/api/frames?start={last + 1}").json()
        assert (dawn["day"], dawn["objects"]["the mill:loft:wheel"]) == (3, "on fire")
        client.step(), client.step()
        earlier, now = (client.resident("Cy", last + n)["memories"] for n in (1, 3))
        assert final <= len(earlier) < len(now)
    assert contents(recorded) == before


def test_a_visit_and_a_whisper_stay_in_the_frame_that_they_were_made_in(hamlet):
    with served(hamlet) as client:
        client.settled(), client.step()
        client.intervene("visit", "Cy", "Is it far?", visitor="Zed")
        client.intervene("whisper", "Cy", "I should sing.")
        (frame,) = client.get("/api/frames?start=1").json()
        memories = client.resident("Cy", 1)["memories"]
        assert [said["speaker"] for said in frame["utterances"][-2:]] == ["Zed", "Cy"]
        assert memories[-1]["text"] == "I should sing."
        client.step()
        then, now = client.get("/api/frames?start=1").json()
        assert then == frame and all(said["intent"] != "visit" for said in now["utterances"])
        assert client.resident("Cy", 1)["memories"] == memories
        assert len(client.resident("Cy", 0)["memories"]) <= len(memories) - 3


def test_other_sites_and_bad_requests_are_refused(hamlet):
    with served(hamlet) as client:
        client.settled()
        own, step = str(client.base_url).rstrip("/"), {"after": 1}
        for host in ("evil.example", "localhost.evil.example", "a@localhost", "192.0.2.1", "[", ""):
            assert client.get("/", headers={"Host": host}).status_code == 403
        for host in ("localhost:1", "[::1]:1"):  # as through a tunnel
            assert client.get("/", headers={"Host": host}).status_code == 200
        for origin in ("http://evil.example", "null", "http://127.0.0.1:1"):
            assert (
                client.post("/api/step", json=step, headers={"Origin": origin}).status_code == 403
            )
        assert client.post("/api/step", content='{"after": 1}').status_code == 415
        as_json = {"Content-Type": "application/json"}
        bodies = {413: b" " * (LARGEST_BODY + 1), 411: iter([b"{}"]), 400: b'{"after": "\\ud800"}'}
        for status, body in bodies.items():
            assert client.post("/api/step", content=body, headers=as_json).status_code == status
        assert "nobody" in client.resident("Zed", 0)["error"]
        assert "frame" in client.resident("Ann", -1)["error"]
        half_a_pair = b'{"kind": "whisper", "target": "\\ud800", "text": "\\ud800"}'
        client.post("/api/intervene", content=half_a_pair, headers=as_json)
        assert client.settled()["frames"] == 1
        assert client.post("/api/step", json=step, headers={"Origin": own}).status_code == 202
        for path in ("/", "/static/main.js", "/api/scene", "/docs"):
            assert "default-src 'none'" in client.get(path).headers["Content-Security-Policy"]


def test_beyond_loopback_the_town_wants_its_token(hamlet):
    assert not Access.at("localhost", "127.0.0.1").token
    access = Access.at("town.example", "192.0.2.1")  # nothing is bound to it
    assert access.token != Access.at("town.example", "192.0.2.1").token
    assert address_of("town.example", 80, access).endswith(f"/#token={access.token}")
    assert access.token not in repr(access)
    with served(hamlet, access=access) as client:
        for wrong in (b"", b"Bearer", b"Bearer \xff", f"Bearer {access.token[:-1]}".encode()):
            assert client.get("/api/scene", headers={"Authorization": wrong}).status_code == 401
        assert client.post("/api/wake", json={}).status_code == 401
        client.headers["Authorization"] = f"Bearer {access.token}"
        for host, status in {"town.example": 200, "192.0.2.1:80": 200, "evil.example": 403}.items():
            assert client.get("/api/scene", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "nowhere isn't a run folder"),
        (["RUN", "--iteration", "2"], "has a rollout of 1, not of 2"),
        (["RUN", "world.agents=3"], "world.agents: "),
        (["RUN", "--checkpoint", "RUN:3"], "no checkpoint '3'"),
        (["RUN", "--port", "TAKEN"], "is in use"),
        (["--iteration", "1"], "Name the RUN"),
        (["town.stride=3"], "town.stride"),
    ],
)
def test_bad_input_gets_one_message(cli, recorded, arguments, message):
    with listen("127.0.0.1", 0) as taken:
        port = str(taken.getsockname()[1])
        typed = [a.replace("TAKEN", port).replace("RUN", str(recorded)) for a in arguments]
        code, _, error = cli("town", *typed)
    assert code == 2 and message in error and error.count("Error:") == 1


def test_a_replay_imports_no_model_library_and_ctrl_c_stops_it(recorded):
    script = (
        "import atexit, sys; from lifereward.cli import main;"
        "atexit.register(lambda: print({'torch', 'transformers'} & sys.modules.keys())); main()"
    )
    command = [sys.executable, "-c", script, "town", recorded, "policy.engine=auto", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=Path(__file__).parents[3], **pipes) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
            with Client(base_url=url, trust_env=False, verify=False, timeout=30) as client:
                assert client.resident("Ann", 5)["memories"]
        finally:
            process.send_signal(signal.SIGINT)
        imported, said = process.communicate()
    assert (process.returncode, imported) == (0, "set()\n")
    assert said.endswith("Stopped.\n") and "Traceback" not in said


def test_looking_back_shows_a_resident_as_they_were_then_live_and_recorded(hamlet, recorded):
    def own(resident):
        return {key: resident[key] for key in ("state", "ties", "as_of")} | {
            "items": resident["plan"]["items"]
        }

    with served(hamlet) as client:
        client.settled()
        seen = [own(client.resident("Cy", client.step()["frames"] - 1)) for _ in range(12)]
        assert [own(client.resident("Cy", n + 1)) for n in range(12)] == seen
    for key in ("state", "ties"):
        assert seen[0][key] != seen[-1][key]
    with served(run=recorded) as client:
        assert [own(client.resident("Cy", n)) for n in range(12)] == seen
