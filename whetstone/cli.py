"""The `whetstone` command: Django's management commands, run with the services that they need."""

import difflib
import os
import signal
import sys
from contextlib import ExitStack
from importlib.metadata import version
from types import FrameType

import django
from django.core.management import BaseCommand, get_commands, load_command_class
from django.db import OperationalError

from search.messages import Problem
from whetstone.runtime import disk
from whetstone.runtime.console import first_line, say

PRODUCT_COMMANDS = (
    *("up", "login", "token", "model", "ingest", "sources", "ask", "train", "settle", "eval", "simulate"),
    *("doctor", "backup", "restore", "reindex", "web", "worker", "scheduler", "generator"),
)
# The product's own among these start the services themselves, after their checks.
WITHOUT_SERVICES = frozenset(
    {"up", "check", "collectstatic", "compilemessages", "diffsettings", "findstatic", "makemessages", "spectacular"}
    | {"startapp", "startproject", "doctor", "restore"}
)
# These inspect or repair the schema, so they must find it as it is.
WITHOUT_MIGRATING = frozenset(
    {"dbshell", "makemigrations", "migrate", "optimizemigration", "showmigrations", "sqlmigrate", "squashmigrations"}
    | {"backup"}
)
# These work while an external broker is down.
WITHOUT_BROKER = frozenset({"ask", "backup", "model", "web", "generator"})


def main(arguments: list[str] | None = None) -> int:
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _unwind)
    try:
        _dispatch(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except Problem as problem:
        say(f"whetstone: {problem}")
        return 1
    except OperationalError as error:
        say(f"whetstone: The database failed: {first_line(error)}.")
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would report it again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        if not disk.is_lack_of_space(error):
            raise
        say("whetstone: The disk is full. Free some space, and run the command again.")
        return 1
    return 0


def _unwind(number: int, frame: FrameType | None) -> None:
    """Leave through the `finally` blocks, which stop the services."""
    raise SystemExit(128 + number)


def _dispatch(arguments: list[str]) -> None:
    match arguments:
        case ["--version" | "version", *_]:
            print(f"whetstone {version('whetstone')}")
        case [] | ["--help" | "-h" | "help"] | ["help", "--help" | "-h"]:
            django.setup()
            print(_overview())
        case ["help", "--commands"]:
            django.setup()
            print("\n".join(sorted(get_commands())))
        case ["help" | "--help" | "-h", name, *_]:
            _run(name, ["--help"])
        case [name, *rest]:
            _run(name, rest)


def _run(name: str, arguments: list[str]) -> None:
    django.setup()
    from whetstone.llama import serving
    from whetstone.runtime.preparation import backing_services

    command = _load(name)
    # `--help` and mistaken arguments end here, before anything is started.
    command._called_from_command_line = True  # type: ignore[attr-defined]
    command.create_parser("whetstone", name).parse_args(arguments)
    with ExitStack() as stack:
        stack.callback(serving.leave)
        if name not in WITHOUT_SERVICES:
            services = backing_services(migrate=name not in WITHOUT_MIGRATING, check_broker=name not in WITHOUT_BROKER)
            stack.enter_context(services)
        command.run_from_argv(["whetstone", name, *arguments])


def _load(name: str) -> BaseCommand:
    commands = get_commands()
    if name not in commands:
        guesses = difflib.get_close_matches(name, commands, n=1)
        remedy = f"Did you mean '{guesses[0]}'?" if guesses else "`whetstone --help` lists the commands."
        raise Problem("There is no command '%(name)s'. %(remedy)s", name=name, remedy=remedy)
    command = load_command_class(commands[name], name)
    if name in (*PRODUCT_COMMANDS, "prepare"):
        command.requires_system_checks = []
    return command


def _overview() -> str:
    names = [name for name in PRODUCT_COMMANDS if name in get_commands()]
    return "\n".join(
        [
            "usage: whetstone COMMAND [ARGUMENTS]",
            "",
            "Search your own documents and get answers with exact citations. Start with `whetstone up`.",
            "",
            "commands:",
            *(f"  {name:<11}{_load(name).help.strip().partition('. ')[0].rstrip('.')}" for name in names),
            "",
            "`whetstone COMMAND --help` describes one. Django's own commands work too: `whetstone help --commands`.",
        ]
    )
