"""Embedded llama.cpp. It listens only on a socket in a private folder, and frees the model's memory when idle."""

import signal
from pathlib import Path

import httpx
import psutil
from django.conf import settings

from search.runs.language_model import EMBEDDED_CONTEXT, EMBEDDED_URL
from whetstone.runtime import locks, processes
from whetstone.runtime.home import Home
from whetstone.runtime.services import account, programs
from whetstone.runtime.services.base import Service


class Llama(Service):
    """Unlike the others, it starts when a process first needs it, with whichever model that one asks for."""

    name = "llama.cpp"
    program = "llama-server"
    stop_signal = signal.SIGKILL  # it keeps nothing, and on SIGTERM it would finish its answer first
    environment = (("OMP_WAIT_POLICY", "PASSIVE"),)  # threads that spin while they wait crawl on a busy machine

    def __init__(self, home: Home, programs_folder: Path) -> None:
        super().__init__(home, programs_folder / "llama")
        self.model = Path()

    @property
    def url(self) -> str:
        return EMBEDDED_URL

    @property
    def socket(self) -> Path:
        return Path(settings.LLAMA_SOCKET)

    @property
    def mark(self) -> Path:
        return self.socket

    def arguments(self) -> list[str]:
        options = {
            "model": self.model,
            "host": self.socket,
            "ctx-size": EMBEDDED_CONTEXT,
            "parallel": 1,  # so that each prompt has the whole context
            "poll": 0,
            "reasoning": "off",
            "cache-ram": 0,  # or it would keep up to 8 GB of old prompts
            "sleep-idle-seconds": settings.WHETSTONE_LLM_IDLE,
        }
        words = (word for name, value in options.items() for word in (f"--{name}", str(value)))
        return [*words, "--no-webui", "--no-slots", "--offline"]

    def install(self) -> None:
        programs.install_llama(self.programs)

    def prepare(self) -> None:
        account.make_private_folder(self.data)
        self.socket.unlink(missing_ok=True)

    def answers(self) -> bool:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(uds=str(self.socket))) as client:
                return client.get(f"{self.url}/health").is_success
        except httpx.HTTPError:
            return False

    def serve(self, model: Path) -> None:
        """Start the server, or replace one that has died or has another model. Call it while `in_use`."""
        if model == self.model and self.is_running():
            return
        with locks.exclusive(self._control_lock):
            self.model = model
            if (server := self._find_server()) and _model_of(server) != model:
                self._stop()
            self._ensure_running()

    def is_in_use(self) -> bool:
        return locks.is_held(self._users_lock)

    def running_model(self) -> Path | None:
        """Whoever started it."""
        if not (self._server and processes.is_alive(self._server)):
            self._server = self._find_server()
        return _model_of(self._server) if self._server else None

    def stop(self) -> None:
        with locks.exclusive(self._control_lock):
            self._stop()

    def _stop(self) -> None:
        if self.home.sockets.exists():
            self.socket.unlink(missing_ok=True)  # first, which tells the supervisor that this is meant
        super()._stop()


def _model_of(server: psutil.Process) -> Path | None:
    try:
        line = server.cmdline()
        return Path(line[line.index("--model") + 1])
    except (psutil.Error, ValueError):  # it has just ended
        return None
