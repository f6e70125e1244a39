"""Embedded Valkey, Celery's broker. Like PostgreSQL, it listens only on a socket in a private folder."""

import signal
import socket
from pathlib import Path

from whetstone.runtime.services import account
from whetstone.runtime.services.base import Service


class Valkey(Service):
    name = "Valkey"
    program = "valkey-server"
    stop_signal = signal.SIGTERM

    @property
    def url(self) -> str:
        return f"redis+socket://{self.socket}"

    @property
    def socket(self) -> Path:
        return self.home.sockets / "valkey.sock"

    def arguments(self) -> list[str]:
        options = {
            "dir": str(self.data),
            "port": "0",
            "unixsocket": str(self.socket),
            "unixsocketperm": "600",
            "maxmemory-policy": "noeviction",
            "appendonly": "yes",
            "save": "",
            "set-proc-title": "no",
        }
        return [word for name, value in options.items() for word in (f"--{name}", value)]

    def prepare(self) -> None:
        account.make_private_folder(self.data)

    def answers(self) -> bool:
        try:
            with socket.socket(socket.AF_UNIX) as client:
                client.settimeout(5)
                client.connect(str(self.socket))
                client.sendall(b"PING\r\n")
                return client.recv(64).startswith(b"+PONG")
        except OSError:
            return False
