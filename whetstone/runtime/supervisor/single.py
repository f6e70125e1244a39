"""One of the site's processes by itself, for an installation that spans machines."""

import os
import subprocess
import sys

from django.db import connections

from whetstone.runtime.preparation import embedded_services
from whetstone.runtime.supervisor import commands


def exec_process(command: list[str], address: str = "") -> None:
    """Signals reach the program itself, so that systemd or a container runtime can supervise it.

    With an `address`, it is killed if it stops answering there.
    """
    connections.close_all()
    sys.stdout.flush()
    if not embedded_services():
        _start_watchdog(os.getpid(), address)
        os.execvp(command[0], command)
    # This process has to stay, as the user who keeps the embedded services running.
    with subprocess.Popen(command) as child:
        try:
            _start_watchdog(child.pid, address)
            status = child.wait()
        finally:
            child.terminate()
            child.wait()
    raise SystemExit(bool(status))


def _start_watchdog(pid: int, address: str) -> None:
    """It ends by itself when the process has."""
    if address:
        subprocess.Popen(commands.watchdog(pid, address), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
