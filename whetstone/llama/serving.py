"""Keep the embedded model's server running for this process, from the first call that needs it."""

import threading
from contextlib import ExitStack, suppress
from functools import cache

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connections

from search.messages import Problem
from search.messages import gettext_noop as _
from search.runs import language_model
from whetstone.llama.files import stored_path
from whetstone.runtime.home import Home
from whetstone.runtime.services.llama import Llama

_membership = ExitStack()
_joined, _joining = threading.Event(), threading.Lock()


@cache
def service() -> Llama:
    return Llama(Home(settings.WHETSTONE_HOME), settings.WHETSTONE_PROGRAMS)


def start(name: str) -> None:
    """Raises Problem."""
    llama = service()
    if not (model := stored_path(llama.data, name)).exists():
        raise Problem(_("The embedded model is not on this machine. An operator installs it again in Settings."))
    if not _joining.acquire(timeout=settings.WHETSTONE_LLM_TIMEOUT):
        raise Problem(_("The embedded model is still starting."))
    try:
        if not _joined.is_set():
            llama.model = model
            _membership.enter_context(llama.in_use())
            _joined.set()
        llama.serve(model)
    except Problem as problem:
        raise Problem(_("The embedded model did not start. %(cause)s"), cause=str(problem)) from None
    finally:
        _joining.release()


def leave() -> None:
    """The server stops, unless another process uses it too."""
    with _joining:
        _membership.close()
        _joined.clear()


def connected_name() -> str:
    server = language_model.connected()
    return server.model if server and server.socket else ""


class Supervised:
    """The server as `up` watches it: it is brought back only while a process uses it and it is still connected."""

    name = Llama.name

    def __init__(self) -> None:
        self.service, self._was_running = service(), False

    def is_running(self) -> bool:
        """One that was stopped in good order has left no socket."""
        if not (self.service.socket.exists() and self.service.is_in_use()):
            self._was_running = False
        elif self.service.running_model():
            self._was_running = True
            return True
        return not self._was_running

    def restart(self) -> None:
        self._was_running = False
        threading.Thread(target=self._start_again, daemon=True).start()  # a large model takes a while to load

    @staticmethod
    def _start_again() -> None:
        with suppress(Problem, DatabaseError):  # the next question tries too, and says what is wrong
            if name := connected_name():
                start(name)
        connections.close_all()
