import os
import sys
import time
from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand
from django.db import transaction

from search.connectors import actions, registry, syncing
from search.connectors.git import connector as git
from search.connectors.git import options as git_options
from search.connectors.models import Forge, Source
from search.connectors.reports import report
from search.management.terminal import collection_named, collection_or_new, finish, operator, report_holds, stderr
from search.messages import Problem
from search.models import Collection

_OPTIONS = {
    "minutes": "between syncs (default: 1 for a folder, 15 for a repository, 1440 for a site)",
    "depth": "links to follow (default: 3)",
    "pages": "addresses to visit (default: 500)",
    "rate": "requests a minute (default: 60)",
}


class Command(BaseCommand):
    help = "Sync folders, sites and repositories, and switch web search. `add` and `sync` exit with 1 if a sync fails."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        verbs.add_parser("list", help="show each source's status")
        add = verbs.add_parser("add", help="add a folder, site or repository, or change its options, and sync it")
        add.add_argument("location")
        for name, meaning in _OPTIONS.items():
            add.add_argument(f"--{name}", type=int, metavar="N", help=meaning)
        add.add_argument("--images", action=BooleanOptionalAction, help="read a folder's or repository's images too")
        add.add_argument("--documents-only", action=BooleanOptionalAction, help="no code, data, mail or archives")
        add.add_argument("--git", action="store_true", help="it is a Git repository, though it does not end in .git")
        add.add_argument("--branch", help="of a repository (default: its own default)")
        add.add_argument(
            "--path", action="append", dest="paths", metavar="PATTERN", help="files to read, or !PATTERN to leave out"
        )
        add.add_argument("--forge", choices=Forge.values, help="what hosts it, if its address does not tell")
        add.add_argument("--token-stdin", action="store_true", help="read the repository's token from standard input")
        verbs.add_parser("sync", help="sync one source now, or all that are not paused").add_argument(
            "location", nargs="?"
        )
        remove = verbs.add_parser("remove", help="remove a source with its documents")
        remove.add_argument("location")
        remove.add_argument("--keep-documents", action="store_true")
        verbs.add_parser("web", help="switch web search").add_argument("switch", choices=["on", "off"])
        for verb in verbs.choices.values():
            verb.add_argument("--collection", required=True, metavar="SLUG")

    def handle(self, *, verb: str, **options: Any) -> None:
        options["token"] = sys.stdin.readline() if options.get("token_stdin") else None
        try:
            with transaction.atomic():
                collection = (collection_or_new if verb in ("add", "web") else collection_named)(options["collection"])
                chosen = _act(verb, collection, options)
        except ValidationError as error:
            raise Problem("%(field)s: %(why)s", field=next(iter(error.message_dict)), why=error.messages[0]) from None
        if verb in ("add", "sync", "web"):
            _sync(chosen)
            finish(collection, "Indexing")
        shown = [report(source) for source in collection.sources.filter(pk__in=[source.pk for source in chosen])]
        for summary in shown:
            source = summary.source
            self.stdout.write(
                f"{source.status:8} {source.location}: {summary.documents} documents; {source.changed} new or changed, "
                f"{source.removed} removed, {summary.failed} failed. {source.error}".strip()
            )
            for fault in summary.faults:
                stderr.print(f"failed   {fault.name}: {fault.error}")
        report_holds(collection)
        if verb != "list" and any(summary.source.problem for summary in shown):
            raise SystemExit(1)


def _act(verb: str, collection: Collection, options: dict[str, Any]) -> list[Source]:
    """The sources to report on."""
    location, kind = options.get("location") or "", git.KIND if options.get("git") else ""
    if location and not registry.for_location(location):
        location = os.path.abspath(location)  # noqa: PTH100
    chosen = [
        source
        for source in collection.sources.all()
        if not location or (_is_at(source, location) and kind in ("", source.kind))
    ]
    if verb == "web":
        actions.switch_web(collection, options["switch"] == "on")
        return []
    if verb == "add":
        names = (*_OPTIONS, "images", "documents_only", *git_options.NAMES)
        given = {name: options[name] for name in names if options[name] is not None}
        if not (location and chosen):
            return [actions.add(collection, operator(), location, kind, **given)]
        actions.update(chosen[0], **given)
    if not chosen and (location or verb == "remove"):
        raise Problem("That collection has no source '%(location)s'.", location=location)
    for source in chosen:
        if verb == "remove" and location:
            actions.remove(source, options["keep_documents"])
        elif verb in ("add", "sync") and (location or not source.paused):
            actions.sync_now(source)
    return chosen


def _is_at(source: Source, location: str) -> bool:
    return registry.by_kind(source.kind).normalize(location) == source.location


def _sync(chosen: list[Source]) -> None:
    """Wait for them, doing the work here whenever no worker is at it."""
    for source in chosen:
        with stderr.status("Syncing"):
            while Source.objects.due().filter(pk=source.pk).exists():
                wait = syncing.take_turn(source.pk, 10)
                time.sleep(0.3 if wait is None else wait)
