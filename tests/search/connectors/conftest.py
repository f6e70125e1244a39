import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from search.http.addresses import Allowance


class Site(ThreadingHTTPServer):
    """`pages` maps a path to its text, to (status, headers, body), or to a function of the handler."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.log, self.url = {}, [], f"http://127.0.0.1:{self.server_port}"

    def handle_error(self, *_):
        pass  # a client that refuses a reply hangs up


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        page = self.server.pages.get(self.path, self.server.pages.get("*", (404, {}, "")))
        page = page(self) if callable(page) else page
        if isinstance(page, str):
            tag = f'"{hash(page)}"'
            page = (304, {}, "") if self.headers["If-None-Match"] == tag else (200, {"ETag": tag}, page)
        status, headers, body = page
        self.server.log.append((self.path, status))
        self.send_response(status)
        for name, values in ({"Content-Type": "text/html"} | headers).items():
            for value in values if isinstance(values, list) else [values]:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode() if isinstance(body, str) else body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def site(settings, monkeypatch):
    settings.WHETSTONE_FETCH_ALLOW = Allowance.parse("127.0.0.1")
    monkeypatch.setenv("no_proxy", "*")
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def operator(db, django_user_model):
    return django_user_model.objects.create_user("opal", is_staff=True)


@pytest.fixture
def notes(operator):
    from search.collections import actions

    return actions.create(operator, "notes")


@pytest.fixture
def sync():
    """Sync now, and give the documents' bytes by name. Jobs become documents without being parsed or indexed."""
    from search.connectors import syncing
    from search.connectors.models import Source

    def sync(source, seconds=60):
        Source.objects.filter(pk=source.pk).update(due="2000-01-01T00:00Z")
        while syncing.take_turn(source.pk, seconds) is not None:
            pass
        source.refresh_from_db()
        for job in source.collection.jobs.exclude(file=""):
            with job.file.open("rb") as file:
                fields = {"text": file.read().decode(), "withdrawn": None, "withdrawal": ""}
            source.collection.documents.update_or_create(source=job.source, defaults=fields)
            job.delete()
        documents = source.collection.documents.searchable().values_list("source", "text")
        return {name.removeprefix(source.location): text for name, text in documents}

    return sync
