"""The embedded model, with conda-forge's llama.cpp and a real model. A local server stands in for Hugging Face."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import psutil
import pytest
from django.conf import settings

from tests.whetstone import tiny_gguf
from whetstone.runtime import processes

NAME = "maker/tiny/tiny.gguf"
LEAVE = "Staff get 25 days of annual leave a year."
QUESTION = "How many days of annual leave do staff get?"


@pytest.fixture
def hub():
    """The settings under which a command fetches from it."""
    files = {"tiny.gguf": tiny_gguf.cached(settings.WHETSTONE_PROGRAMS / "models").read_bytes(), "page.gguf": b"<html>"}
    files["broken.gguf"] = files["tiny.gguf"][:1000]

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.body = files.get(self.path.removeprefix("/maker/tiny/resolve/").partition("/")[2], b"")
            self.send_response(200 if self.body else 404)
            self.send_header("ETag", hashlib.md5(self.body).hexdigest())
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("Content-Length", str(len(self.body)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1"}
        server.shutdown()


def test_one_command_ends_in_written_answers_from_a_supervised_server(installation, hub, free_port, eventually):
    done = installation.run("model", NAME, **hub)
    assert done.returncode == 0, done.stderr
    assert done.stderr.index("145 MB") < done.stderr.index("of memory") < done.stderr.index("100%")
    assert not installation.processes("llama-server")

    # A model that cannot be had, or does not load, leaves the one that works.
    for name, cause in (("none", "HTTP 404"), ("page", "not a GGUF file"), ("broken", "did not start")):
        failed = installation.run("model", f"maker/tiny/{name}.gguf", **hub)
        assert failed.returncode == 1 and cause in failed.stderr
    assert len(list((installation.home.path / "llama.cpp").iterdir())) == 1

    (installation.root / "leave.md").write_text(LEAVE)
    assert installation.run("ingest", str(installation.root / "leave.md"), "--collection", "notes").returncode == 0
    supervisor, _link = installation.up(free_port, WHETSTONE_LLM_IDLE="3")
    assert not installation.processes("llama-server")
    token = {"Authorization": f"Bearer {installation.run('token', 'owner').stdout.strip()}"}

    def ask():
        body = {"collection": "notes", "question": QUESTION, "depth": "fast", "learn": False}
        url = f"http://127.0.0.1:{free_port}/api/v1/runs/"
        run = httpx.post(url, json=body, headers=token, trust_env=False, timeout=300).json()
        first = run["answer"]["sentences"][0]
        assert "25 days" in first["text"] and first["citations"][0]["quote"] == LEAVE
        return first["origin"]

    assert ask() == "model"
    (server,) = installation.processes("llama-server")
    assert not any(one.status == psutil.CONN_LISTEN for one in server.net_connections())
    with httpx.Client(transport=httpx.HTTPTransport(uds=str(installation.home.sockets / "llama.sock"))) as client:
        eventually(lambda: client.get("http://llama/props").json()["is_sleeping"], "the model to be unloaded")

    # The question that it dies over is quoted.
    server.suspend()
    threading.Timer(3, processes.kill, [[server]]).start()
    assert ask() == "source"
    eventually(lambda: installation.processes("llama-server"), "the restart")
    assert "llama.cpp stopped. Restarting it" in installation.output and ask() == "model"

    supervisor.terminate()
    supervisor.wait(60)
    assert not installation.processes()
