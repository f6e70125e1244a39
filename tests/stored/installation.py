"""An installation driven from outside, by its commands and over HTTP. It imports none of the product's modules."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

COMMAND = [sys.executable, "-P", "-m", "whetstone"]
# No such host exists. Its requests reach the stand-in as their proxy, so that no port is stored.
MODEL_URL, MODEL_KEY = "http://model.invalid/v1", "sk-made-up-for-the-stored-installation"
MODEL_REPLY = "Lot C is where visitors park [1]. Dogs are welcome on Fridays."
CSRF_COOKIE = "whetstone_csrf"
WATCHED = Path("/srv/example/handbook")
ENCODER = "tiny-encoder"  # a folder beside the home, so that its stored name holds no path


def wait_for(condition, what, seconds=900):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.2)
    return result


def raise_for_error(response):
    if response.is_error:
        response.read()
        raise AssertionError(f"{response.url.path} gave {response.status_code}: {response.text[:500]}")


class _ModelHandler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.authorizations.append(self.headers["Authorization"])
        chunk = {"choices": [{"index": 0, "delta": {"content": MODEL_REPLY}, "finish_reason": "stop"}]}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())


@contextmanager
def language_model():
    """A stand-in that gives one reply to everything, and lists the `authorizations` that it was sent."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _ModelHandler) as server:
        server.authorizations = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Client(httpx.Client):
    """Any reply of 400 or more fails, except from `status`."""

    def __init__(self, base_url, token=""):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=base_url, headers=headers, timeout=300, trust_env=False, verify=False)

    def call(self, method, route, body=None, **options):
        response = self.request(method, f"/api/v1/{route}", json=body, **options)
        raise_for_error(response)
        return response.json() if response.content else None

    def read(self, route):
        """A list comes whole, without its paging."""
        reply = self.call("GET", route)
        if not (isinstance(reply, dict) and "results" in reply):
            return reply
        items, url = reply["results"], httpx.URL(route)
        while len(items) < reply["count"]:
            items += self.call("GET", url.copy_set_param("offset", len(items)))["results"]
        return items

    def download(self, path):
        response = self.get(path)
        raise_for_error(response)
        return response.content

    def status(self, route):
        return self.get(f"/api/v1/{route}").status_code

    def submit(self, path, **fields):
        """Post a page's form."""
        if CSRF_COOKIE not in self.cookies:
            self.download("/accounts/login/")
        response = self.post(path, data=fields, headers={"X-CSRFToken": self.cookies[CSRF_COOKIE]})
        raise_for_error(response)
        return response

    def session(self):
        """The cookie that signs this browser in. Its name differs from home to home."""
        (cookie,) = (cookie for cookie in self.cookies.jar if cookie.name.startswith("whetstone_session"))
        return cookie

    def ask(self, collection, question, **fields):
        return self.call("POST", "runs/", {"collection": collection, "question": question, **fields})

    def edit(self, run, *edits):
        return self.call("POST", f"runs/{run['id']}/edits/", {"edits": edits})

    def wait_until_idle(self, collection):
        wait_for(lambda: not self.read(f"collections/{collection}/")["pending"], f"the work on {collection}")


class Installation:
    """Commands run in `folder`, which also holds the home and a copy of the encoder in `stored`."""

    def __init__(self, folder, model, stored):
        folder.chmod(0o711)  # under root, the services run as `nobody`
        shutil.copytree(stored / ENCODER, folder / ENCODER)
        self.folder, self.home, self.model = folder, folder / "home", model
        proxy = {"http_proxy": f"http://127.0.0.1:{model.server_port}", "no_proxy": "127.0.0.1"}
        self.env = os.environ | proxy | {"WHETSTONE_HOME": str(self.home)}

    def run(self, *arguments):
        done = subprocess.run([*COMMAND, *arguments], cwd=self.folder, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    @contextmanager
    def up(self):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url, log = f"http://127.0.0.1:{port}", self.folder / "up.log"
        self.env |= {"WHETSTONE_PORT": str(port), "WHETSTONE_WEB_PROCESSES": "1"}
        with log.open("w") as output:
            supervisor = subprocess.Popen([*COMMAND, "up"], cwd=self.folder, env=self.env, stdout=output, stderr=output)

        def printed_link():
            assert supervisor.poll() is None, log.read_text()
            return re.search(r"/accounts/link/\S+", log.read_text())

        try:
            self.operator = self.client()  # a browser that is signed in as `owner`
            self.operator.download(wait_for(printed_link, "the sign-in link").group())
            yield
        finally:
            supervisor.terminate()
            supervisor.wait()
            print(log.read_text(), file=sys.stderr)

    def client(self, token=""):
        return Client(self.url, token)
