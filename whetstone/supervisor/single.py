"""One of the site's processes by itself, for an installation that spans machines."""

import os
import subprocess
import sys

from django.db import connections

from whetstone.runtime import embedded_services


def become(command: list[str]) -> None:
    """Signals reach the program itself, so that systemd or a container runtime can supervise it."""
    connections.close_all()
    sys.stdout.flush()
    if not embedded_services():
        os.execvp(command[0], command)
    # This process has to stay, as the user who keeps the embedded services running.
    with subprocess.Popen(command) as child:
        try:
            status = child.wait()
        finally:
            child.terminate()
            child.wait()
    raise SystemExit(bool(status))
