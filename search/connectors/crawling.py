"""The site connector: a breadth-first crawl. Nothing is deleted before its end, and only on the site's own word."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import PurePosixPath
from urllib.parse import urljoin

from django.contrib.auth.models import User

from search import parsers
from search.connectors import links, robots_tags, sync_documents
from search.connectors.models import Entry, Source
from search.connectors.protocol import CutShort
from search.connectors.robots import MOST_BYTES, Later, PoliteClient
from search.core.containers import ARCHIVE_SUFFIXES
from search.http import fetching
from search.ingest import intake, paths
from search.messages import Message, Problem
from search.messages import gettext_noop as _
from search.models import Collection, Job
from search.parsers.kinds import CODE_SUFFIXES, DATA_SUFFIXES
from search.text.retry_after import retry_after
from search.text.strings import decode

Step = Entry.Step

KIND = "site"
DEFAULT_MINUTES = 24 * 60
MOST_FAILURES = 10  # in a row; then the site may be down
MOST_ATTEMPTS = 3  # at an address that asks to be tried again
MOST_SITEMAPS = 50
# Feeds and a site's data. JSON Lines also names its own documents, so it could replace any in the collection.
_SUFFIXES = parsers.folder_suffixes(images=False) - ARCHIVE_SUFFIXES - CODE_SUFFIXES - DATA_SUFFIXES - {".jsonl"}
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_FORBIDDEN = Message(_("The site's robots.txt does not allow this address."))


@dataclass
class CrawlState:
    pages: int = 0  # queued
    sitemaps: int = 0
    served: int = 0
    failures: int = 0  # in a row
    attempts: int = 0  # at the address that is to be tried again
    last_served: str = ""
    suspect: bool = False  # the whole site may be down, or may have shut the crawler out
    cut: bool = False  # by the limit on pages
    doubtful: bool = False  # something failed that may have led to other pages
    probing: bool = False


@dataclass
class _VisitResult:
    pages: Sequence[str] = ()
    sitemaps: Sequence[str] = ()
    depth: int = 0  # of the pages
    job: Job | None = None


def accepts(location: str) -> bool:
    return paths.is_url(location)


def validate(collection: Collection, by: User, location: str) -> None:
    if not links.normal(location):
        raise Problem(_("That is not a web address that can be crawled. It may not hold a password."))


def normalize(location: str) -> str:
    return links.normal(location) or location


def name_prefix(location: str) -> str:
    return urljoin(location, ".")


def sync(source: Source, seconds: float) -> float | None:
    crawl, until = Crawl(source), time.time() + seconds
    try:
        while crawl.step():
            if time.time() > until:
                return 0
    except Later:
        crawl.save()
        return max(0, crawl.client.ready - time.time())
    crawl.conclude()
    return None


class Crawl:
    def __init__(self, source: Source) -> None:
        saved = source.state or {}
        self.source, self.scope, self.state = source, links.Scope(source.location), CrawlState(**saved.get("tally", {}))
        self.client = PoliteClient(source.rate, saved.get("ready", 0), saved.get("robots", {}))
        self.reached = source.entries.filter(round=source.round)
        self.unreached = source.entries.exclude(round=source.round)

    def step(self) -> bool:
        """False when nothing is left to fetch."""
        state = self.state
        if not (state.pages or state.sitemaps):
            self._begin()
        if state.suspect:
            self._check_site()
            return True
        for step in (Step.SITEMAP, Step.PAGE, Step.PROBE):
            if entry := self.reached.filter(step=step).order_by("depth", "pk").first():
                self._visit(entry)
                return True
        # A lone page may be a notice that stands in for the whole site.
        if state.served and not (state.cut or state.probing) and (state.doubtful or state.served == 1):
            with sync_documents.changing(self.source):
                state.probing = True
                self.unreached.exclude(digest="").update(step=Step.PROBE, round=self.source.round)
                self.save()
            return True
        return False

    def conclude(self) -> None:
        if not self.state.served:
            failed = self.reached.exclude(problem=None).order_by("pk")
            cause = failed.values_list("problem", flat=True).first()  # the start's, if it has one
            raise Problem(cause["template"], **cause["values"]) if cause else Problem(_("No page was found."))
        with sync_documents.changing(self.source):
            self.unreached.filter(digest="").delete()
            if not self.state.cut:
                sync_documents.remove(self.source, self.unreached | self.reached.filter(step=Step.PASSED, problem=None))
                sync_documents.remove(self.source, self.reached.filter(step=Step.PASSED).exclude(digest=""))
        if self.state.cut:
            raise CutShort(
                _("The crawl stopped at its limit of %(limit)s pages, so nothing was deleted. Raise the limit."),
                limit=self.source.pages,
            )

    def save(self) -> None:
        with sync_documents.changing(self.source) as row:
            row.update(state={"tally": asdict(self.state), "ready": self.client.ready, "robots": self.client.robots})

    def _begin(self) -> None:
        start = self.source.location
        declared = [links.normal(address, start) for address in self.client.rules(start).sitemaps]
        with sync_documents.changing(self.source):
            if links.is_sitemap(start):
                self._queue(Step.SITEMAP, [start])
            else:
                self._queue(Step.PAGE, [start])
                self._queue(Step.SITEMAP, list(filter(self.scope.hosts, declared)) or [self._usual_sitemap])
            self.save()

    @property
    def _usual_sitemap(self) -> str:
        return links.normal("/sitemap.xml", self.source.location)

    def _queue(self, step: Entry.Step, names: Sequence[str], depth: int = 0) -> None:
        state, source = self.state, self.source
        seen = set(self.reached.filter(name__in=names).values_list("name", flat=True))
        new = [name for name in dict.fromkeys(names) if name not in seen]
        room = max(0, source.pages - state.pages if step == Step.PAGE else MOST_SITEMAPS - state.sitemaps)
        if step == Step.PAGE:
            new = [name for name in new if not self._is_forbidden(name) or name == source.location]
            state.pages, state.cut = state.pages + len(new[:room]), state.cut or len(new) > room
        else:
            state.sitemaps, state.doubtful = state.sitemaps + len(new[:room]), state.doubtful or len(new) > room
        entries = [Entry(source=source, name=name, round=source.round, step=step, depth=depth) for name in new[:room]]
        Entry.objects.bulk_create(
            entries,
            1000,
            update_conflicts=True,
            unique_fields=["source", "name"],
            update_fields=["round", "step", "depth"],
        )

    def _is_forbidden(self, address: str) -> bool:
        """By the start's rules, which are at hand, so that such pages do not use up the limit."""
        return not self.client.rules(self.source.location).can_fetch(address, fetching.AGENT)

    def _visit(self, entry: Entry) -> None:
        step, state = Step(entry.step), self.state
        is_allowed = self.client.rules(entry.name).can_fetch(entry.name, fetching.AGENT)
        entry.step, entry.problem = Step.PASSED, None
        result = _VisitResult()
        try:
            if not is_allowed:
                entry.problem = _FORBIDDEN.to_json()
            else:
                result = self._fetch(entry, step)
        except Problem as problem:
            # It is kept, and the crawl goes on through the links that it had.
            entry.step, entry.problem, state.doubtful = Step.KEPT, problem.message.to_json(), True
            result = _VisitResult(pages=entry.links if step == Step.PAGE else (), depth=entry.depth + 1)
        state.suspect |= state.failures >= MOST_FAILURES
        with sync_documents.changing(self.source):
            if result.job:
                sync_documents.submit(self.source, entry, result.job)
            else:
                entry.save()
            self._queue(Step.SITEMAP, list(filter(self.scope.hosts, result.sitemaps)))
            if result.depth <= self.source.depth:
                self._queue(Step.PAGE, result.pages, result.depth)
            self.save()

    def _check_site(self) -> None:
        """A page that was just served tells trouble with some pages from trouble with the site. Raises `Problem`."""
        stopped = Problem(_("The site stopped answering, so nothing was deleted."))
        if not (control := self.reached.filter(name=self.state.last_served).first()):
            raise stopped
        try:
            reply = self._get(control)
        except Problem:
            raise stopped from None
        if reply and reply.status >= 300 and reply.status != 304:
            raise stopped
        self.state.suspect = reply is None
        self.save()

    def _get(self, entry: Entry) -> fetching.Reply | None:
        """None if the address is to be tried again."""
        state = self.state
        try:
            reply = self.client.get(entry.name, entry.version)
        except Problem:
            state.failures, state.attempts = state.failures + 1, 0
            raise
        if retry_after(reply.status, reply.headers) is not None and state.attempts + 1 < MOST_ATTEMPTS:
            state.attempts += 1
            state.failures += not state.served  # a site that has served nothing is given up sooner
            return None
        is_ailing = reply.status >= 500 or reply.status == 429
        state.failures, state.attempts = state.failures + 1 if is_ailing else 0, 0
        return reply

    def _fetch(self, entry: Entry, step: Entry.Step) -> _VisitResult:
        state = self.state
        if not (reply := self._get(entry)):
            entry.step = step
            return _VisitResult()
        if reply.status in (404, 410):
            is_news = not entry.digest and (entry.name != self._usual_sitemap or not state.pages)
            entry.problem = reply.failure.message.to_json() if is_news or entry.name == self.source.location else None
            return _VisitResult()
        if reply.location and step != Step.PROBE:
            return self._on_redirect(entry, step, reply)
        if step == Step.SITEMAP:
            return self._on_sitemap(entry, reply)
        if reply.status in (401, 403):
            entry.problem, state.suspect = reply.failure.message.to_json(), bool(entry.digest and state.last_served)
            return _VisitResult()
        if reply.status >= 400:
            raise reply.failure
        if step == Step.PROBE:
            entry.step = Step.KEPT
            return _VisitResult()
        if reply.status == 304:
            return self._on_not_modified(entry, reply)
        return self._on_page(entry, reply)

    def _keep(self, entry: Entry) -> None:
        entry.step = Step.KEPT
        self.state.served, self.state.last_served = self.state.served + 1, entry.name

    def _on_not_modified(self, entry: Entry, reply: fetching.Reply) -> _VisitResult:
        """Its headers may have changed all the same."""
        directives = robots_tags.directives(*reply.headers.get_list("X-Robots-Tag"))
        if "noindex" not in directives:
            self._keep(entry)
        return _VisitResult(() if "nofollow" in directives else entry.links, depth=entry.depth + 1)

    def _on_redirect(self, entry: Entry, step: Entry.Step, reply: fetching.Reply) -> _VisitResult:
        target = links.normal(reply.location)
        if step == Step.SITEMAP:
            return _VisitResult(sitemaps=[target])
        has_moved = reply.status in (301, 308)
        inside = self.scope.pages([target], target)
        if not inside and (entry.name == self.source.location or (entry.digest and not has_moved)):
            raise Problem(_("It redirects to %(address)s, which is outside this site."), address=reply.location[:200])
        if entry.digest and not has_moved:  # to a sign-in page or a notice, perhaps
            entry.step, self.state.doubtful = Step.KEPT, True
        return _VisitResult(inside, depth=entry.depth)

    def _on_sitemap(self, entry: Entry, reply: fetching.Reply) -> _VisitResult:
        if reply.status >= 500 or reply.status == 429:
            raise reply.failure
        try:
            if reply.status >= 300:
                raise reply.failure
            data = fetching.unpacked(reply.data, MOST_BYTES) if reply.data.startswith(b"\x1f\x8b") else reply.data
            pages, sitemaps = links.in_sitemap(data, entry.name)
        except Problem:
            if entry.name != self._usual_sitemap or entry.version or not self.state.pages:
                raise
            return _VisitResult()  # it was only a guess, and many sites answer every address with a page
        entry.step, entry.version = Step.KEPT, {"Accept": "application/xml, */*"}  # marks it as a real one
        return _VisitResult(self.scope.pages(pages, entry.name), sitemaps)

    def _on_page(self, entry: Entry, reply: fetching.Reply) -> _VisitResult:
        file = reply.file
        suffix, digest = PurePosixPath(reply.filename).suffix.lower(), sync_documents.digest_of(file)
        if suffix not in _SUFFIXES:
            return _VisitResult()
        hrefs, robots = links.in_page(decode(reply.data, reply.charset), entry.name) if "htm" in suffix else ([], "")
        directives = robots_tags.directives(robots, *reply.headers.get_list("X-Robots-Tag"))
        entry.links = [] if "nofollow" in directives else self.scope.pages(hrefs, entry.name)
        result = _VisitResult(entry.links, depth=entry.depth + 1)
        is_copy = not entry.digest and self.reached.filter(digest=digest, step=Step.KEPT).exists()
        if is_copy or "noindex" in directives:
            return result
        validators = {ask: reply.headers.get(name, "") for name, ask in _VALIDATORS.items()}
        entry.version = {ask: value for ask, value in validators.items() if value and value.isascii()}
        if entry.digest != digest:
            result.job = intake.from_file(file, entry.name, charset=reply.charset)
        entry.digest = digest
        self._keep(entry)
        return result
