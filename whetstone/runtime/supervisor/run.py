"""The supervisor's main loop: start the services and processes, watch them, and stop them."""

import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from types import FrameType

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connections

from search.messages import Problem
from search.runs import generation_queue
from whetstone.runtime import disk
from whetstone.runtime.addresses import local_url
from whetstone.runtime.console import say
from whetstone.runtime.home import Home
from whetstone.runtime.preparation import backing_services, embedded_services
from whetstone.runtime.supervisor import children, commands, instance, port
from whetstone.runtime.supervisor.children import Child
from whetstone.runtime.supervisor.watch import OnDemand, Watch

TICK_SECONDS = 0.2
GENERATOR_POLL_SECONDS = 2


class Stop(BaseException):
    """Raised in the main thread by the first signal that asks to stop."""


def serve(host: str, port_number: int, on_ready: Callable[[str], None], llama: OnDemand) -> None:
    """Run until a signal says to stop. `on_ready` is given the site's address once it answers."""
    try:
        _stop_on_signals()
        with ExitStack() as stack:
            _serve(stack, host, port_number, on_ready, llama)
    except Stop:
        say("Whetstone has stopped.")


def _serve(stack: ExitStack, host: str, port_number: int, on_ready: Callable[[str], None], llama: OnDemand) -> None:
    home = Home(settings.WHETSTONE_HOME)
    address = local_url(host, port_number)
    site = settings.WHETSTONE_URL or address
    home.create()
    stack.enter_context(instance.claim(home, site, address))
    # A supervisor that was killed leaves its services running. They must stop even if this start never joins them.
    for service in (*embedded_services(), llama.service):
        stack.callback(service.stop_if_unused)
    # The web server of a supervisor that was killed still holds the port.
    children.end_orphans(home)
    port.check_free(host, port_number)
    services = stack.enter_context(backing_services())
    connections.close_all()

    # Preparing may import torch, which must not stay in this process.
    preparation = Child("Preparation", commands.prepare(), home)
    serving = commands.web(host, port_number, settings.WHETSTONE_WEB_PROCESSES)
    web = Child("The web server", serving, home, address=address)
    # On SIGQUIT a worker hands its tasks back to the broker; on SIGTERM it would finish them first.
    # It logs to stderr; its stdout holds only advice about pressing Ctrl-C again, which does not apply here.
    worker = Child("The worker", commands.worker(), home, signal.SIGQUIT, stdout=subprocess.DEVNULL)
    scheduler = Child("The scheduler", commands.scheduler(), home)
    generator = Child("The generator", commands.generator(), home, stdout=subprocess.DEVNULL)
    stack.callback(children.stop, [preparation, web, worker, scheduler, generator], home)

    watches = [Watch(service) for service in services]
    _run_to_the_end(preparation, watches)
    say("Starting the web server, the workers and the scheduler...")
    for child in (web, worker, scheduler):
        child.start()
    watches += [Watch(worker), Watch(scheduler), Watch(llama)]
    while not port.is_live(address):
        if not web.is_running():
            raise Problem("The web server did not start. Its error is above.")
        _tick(watches)

    if disk.is_full():
        say("The disk is full. Uploads and background work wait until you free some space.")
    on_ready(site)
    connections.close_all()
    watches.append(Watch(web))
    # In a thread, since a database that hangs must not stop the watching.
    polling = threading.Thread(target=_wait_until_generator_is_used, daemon=True)
    polling.start()
    while polling.is_alive():
        _tick(watches)
    generator.start()
    watches.append(Watch(generator))
    while True:
        _tick(watches)


def _wait_until_generator_is_used() -> None:
    while True:
        try:
            with suppress(DatabaseError):  # it is being restarted
                if generation_queue.collections_served().exists():
                    return
        finally:
            connections.close_all()
        time.sleep(GENERATOR_POLL_SECONDS)


def _tick(watches: list[Watch]) -> None:
    time.sleep(TICK_SECONDS)
    for watch in watches:
        watch.check(time.monotonic())


def _run_to_the_end(child: Child, watches: list[Watch]) -> None:
    child.start()
    while child.is_running():
        _tick(watches)
    status = child.process.returncode if child.process else 0
    if status == 1:
        # It has said why.
        raise SystemExit(1)
    if status:
        raise Problem("Preparing the models was cut short (status %(status)s). Start again to resume.", status=status)


def _stop_on_signals() -> None:
    stopping = False

    def handle(number: int, frame: FrameType | None) -> None:
        nonlocal stopping
        # A second Ctrl-C must not interrupt the cleaning up.
        if not stopping:
            stopping = True
            say("\nStopping...")
            raise Stop

    signal.signal(signal.SIGINT, handle)
    signal.signal(signal.SIGTERM, handle)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
        signal.signal(signal.SIGHUP, handle)
