"""Embedded PostgreSQL. It listens only on a socket in a private folder, which stands in for a password."""

import shutil
import signal
from pathlib import Path

import psycopg

from whetstone.runtime.console import say
from whetstone.runtime.services import account
from whetstone.runtime.services.base import Service

PORT = 5432  # Only a part of the socket's name.
OPTIONS = {
    "listen_addresses": "",
    "port": PORT,
    "max_connections": 100,
    "max_locks_per_transaction": 512,  # a restore locks each collection's tables in one transaction
    "shared_buffers": "128MB",
    "work_mem": "16MB",
    "maintenance_work_mem": "128MB",
    "random_page_cost": 1.1,
    "jit": "off",
    "io_method": "sync",
    "autovacuum_max_workers": 2,
    "autovacuum_naptime": "20s",
    "max_logical_replication_workers": 0,
    # Containers have a /dev/shm of 64 MB, which one parallel index build overflows.
    "max_parallel_maintenance_workers": 0,
    "max_parallel_workers_per_gather": 0,
    "timezone": "UTC",
    "log_timezone": "UTC",
    "log_checkpoints": "off",
    # Statements hold the text of documents and questions, which must not outlive their deletion in a log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}


class Postgres(Service):
    name = "PostgreSQL"
    program = "postgres"
    stop_signal = signal.SIGINT  # Its "fast" shutdown, which does not wait for clients.

    @property
    def url(self) -> str:
        return self.url_of("postgres")

    def url_of(self, database: str) -> str:
        options = "sslmode=disable&gssencmode=disable"
        return f"postgresql://whetstone@/{database}?host={self.home.sockets}&port={PORT}&{options}"

    @property
    def socket(self) -> Path:
        return self.home.sockets / f".s.PGSQL.{PORT}"

    def arguments(self) -> list[str]:
        options = OPTIONS | {"unix_socket_directories": self.home.sockets, "cluster_name": self.home.tag}
        return ["-D", str(self.data), *(f"--{name}={value}" for name, value in options.items())]

    def is_helper(self, command_line: list[str]) -> bool:
        title = " ".join(command_line)
        return title.startswith(f"postgres: {self.home.tag}: ") or (
            command_line[0].endswith("/initdb") and str(self._draft) in command_line
        )

    def prepare(self) -> None:
        if not self.data.exists():
            self._create_cluster()
        account.make_private_folder(self.data)
        # PostgreSQL would take any process that has the id in these files, even a zombie, for a running server.
        (self.data / "postmaster.pid").unlink(missing_ok=True)
        Path(f"{self.socket}.lock").unlink(missing_ok=True)

    def answers(self) -> bool:
        return psycopg.pq.PGconn.ping(f"{self.url}&connect_timeout=5".encode()) == psycopg.pq.Ping.OK

    @property
    def _draft(self) -> Path:
        return self.data.with_suffix(".new")

    def _create_cluster(self) -> None:
        """Build it aside and rename it, so that an interruption leaves no half of one."""
        say("Creating the database...")
        shutil.rmtree(self._draft, ignore_errors=True)
        account.make_private_folder(self._draft)
        encoding = ["--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        access = ["--username=whetstone", "--auth-local=trust", "--auth-host=reject"]
        if self.spawn("initdb", ["-D", str(self._draft), *encoding, *access]).wait():
            raise self.failure()
        self._draft.rename(self.data)
