"""Whether the site's port is free, and whether the site answers on it."""

import errno
import socket
import urllib.request
from http.client import HTTPException

from search.messages import Problem


def check_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Problem(
                "Port %(port)s is in use. Stop the program that holds it, or choose another with "
                "`whetstone up --port N` or `WHETSTONE_PORT=N make run`.",
                port=port,
            ) from error
        if error.errno == errno.EACCES:
            raise Problem(
                "Only root may listen on port %(port)s. Choose one from 1024 up with --port or WHETSTONE_PORT.",
                port=port,
            ) from error
        raise Problem(
            "Cannot listen on %(host)s. Set WHETSTONE_HOST to one of this machine's addresses, such as 127.0.0.1.",
            host=host,
        ) from error


def is_healthy(url: str) -> bool:
    return _answers(f"{url}/healthz")


def is_live(url: str) -> bool:
    return _answers(f"{url}/healthz/live")


def _answers(url: str) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        direct.open(url, timeout=10).close()
    except (OSError, HTTPException):
        return False
    return True
