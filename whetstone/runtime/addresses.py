"""Reading and writing the addresses of the site, the database and the broker."""

from typing import Any
from urllib.parse import urlsplit

import psycopg
from psycopg.conninfo import conninfo_to_dict

from search.messages import Problem

# The addresses that mean "every interface", each with the loopback address that reaches it.
WILDCARD_HOSTS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
LOOPBACK = ("localhost", "127.0.0.1", "::1")


def parse_port(text: str, setting: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 65536):
        raise Problem("%(setting)s must be a number from 1 to 65535, not '%(text)s'.", setting=setting, text=text)
    return int(text)


def url_host(host: str) -> str:
    """How a URL on this machine names a server that listens on `host`."""
    host = WILDCARD_HOSTS.get(host, host)
    return f"[{host}]" if ":" in host else host


def local_url(host: str, port: int) -> str:
    return f"http://{url_host(host)}:{port}"


def is_confidential(url: str) -> bool:
    """Nobody on the network can read or forge its replies."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return bool(parts.hostname) and (parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK))


def parse_public_url(url: str) -> str:
    """The origin in WHETSTONE_URL, as browsers send it."""
    problem = Problem("WHETSTONE_URL must be an address with no path, such as https://search.example.com.")
    try:
        parts = urlsplit(url.lower().rstrip("/"))
        port = parts.port
    except ValueError:
        raise problem from None
    default_ports = {"http": 80, "https": 443}
    if parts.scheme not in default_ports or not parts.hostname or parts.path or parts.query or parts.username:
        raise problem
    suffix = "" if port in (None, default_ports[parts.scheme]) else f":{port}"
    return f"{parts.scheme}://{url_host(parts.hostname)}{suffix}"


def parse_database_url(url: str) -> dict[str, Any]:
    """Django's connection settings for a URL, which is read exactly as `psql` reads it."""
    try:
        options = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        # Its message would repeat the password.
        options = {}
    if not options.get("dbname"):
        raise Problem("WHETSTONE_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:5432/DATABASE.")
    names = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host", "PORT": "port"}
    named = {name: options.pop(option, "") for name, option in names.items()}
    return {"ENGINE": "django.db.backends.postgresql", **named, "OPTIONS": {"connect_timeout": 5, **options}}


def parse_broker_url(url: str) -> str:
    """Celery's spelling of a Valkey or Redis URL."""
    scheme, _, rest = url.partition("://")
    scheme = {"valkey": "redis", "valkeys": "rediss", "unix": "redis+socket"}.get(scheme, scheme)
    if scheme not in ("redis", "rediss", "redis+socket") or not rest:
        raise Problem("WHETSTONE_BROKER_URL must look like redis://:PASSWORD@HOST:6379/0.")
    if scheme == "rediss" and "ssl_cert_reqs=" not in rest:
        # Left to itself, Celery accepts any certificate.
        rest += ("&" if "?" in rest else "?") + "ssl_cert_reqs=required"
    return f"{scheme}://{rest}"
