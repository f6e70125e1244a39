"""The real `whetstone` command, each time on a home of its own."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from whetstone.runtime import processes
from whetstone.runtime.home import Home
from whetstone.runtime.supervisor import children

COMMAND = [sys.executable, "-m", "whetstone"]


def _eventually(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.1)
    return result


class Installation:
    def __init__(self, root):
        self.root = root
        # Spaces, and too long for the path of a socket.
        self.home = Home(root / "my documents" / ("long" * 25))
        self.env = {**os.environ, "WHETSTONE_HOME": str(self.home.path), "WHETSTONE_WEB_PROCESSES": "1"}
        self.supervisors = []

    def run(self, *arguments, **env):
        return subprocess.run(
            [*COMMAND, *arguments], env=self.env | env, capture_output=True, text=True, timeout=600, check=False
        )

    def start(self, *arguments):
        return subprocess.Popen([*COMMAND, *arguments], env=self.env, stdout=subprocess.PIPE, text=True)

    def up(self, port, **env):
        """Start the site. Returns its supervisor and the sign-in link that it printed."""
        output = self.root / "up.log"
        # Under nohup the site would inherit an ignored hang-up, and rightly go on ignoring it.
        inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)
        with output.open("w") as file:
            supervisor = subprocess.Popen(
                [*COMMAND, "up", "--port", str(port)], env=self.env | env, stdout=file, stderr=file
            )
        signal.signal(signal.SIGHUP, inherited)
        self.supervisors.append(supervisor)

        def link():
            assert supervisor.poll() is None, self.output
            return re.search(r"http\S+/accounts/link/\S+", self.output)

        return supervisor, _eventually(link, "the sign-in link", seconds=600).group()

    @property
    def output(self):
        return (self.root / "up.log").read_text()

    def processes(self, containing=""):
        """The living services and supervised children of this home."""

        def belongs(process):
            line = " ".join(process.cmdline())
            return containing in line and (
                str(self.home.path) in line
                or self.home.tag in line
                or process.environ().get(children.MARK, "").startswith(self.home.tag)
            )

        return processes.find(belongs)

    def remove(self):
        for supervisor in self.supervisors:
            supervisor.send_signal(signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                supervisor.wait(60)
            supervisor.kill()
        with suppress(psutil.Error):
            processes.kill(self.processes())
        shutil.rmtree(self.home.sockets, ignore_errors=True)
        shutil.rmtree(self.root)


@pytest.fixture
def installation():
    root = Path(tempfile.mkdtemp(prefix="whetstone-test-", dir="/tmp"))
    root.chmod(0o711)
    installation = Installation(root)
    yield installation
    installation.remove()


@pytest.fixture
def eventually():
    return _eventually
