import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = 120_000
# htmx logs both when a newer request replaces one under way. A request that fails logs another error too.
ABORTED = ("htmx:afterRequest", "htmx:sendAbort")


@pytest.fixture
def owner(transactional_db):
    from whetstone.accounts.actions import ensure_user

    return ensure_user("owner")


@pytest.fixture
def birds(owner):
    from search.collections import actions as collections
    from search.ingest import actions, intake
    from search.ingest.worker import drain

    collection = collections.create(owner, "birds", name="Birds " + "x" * 100)
    text = "Ducks live on ponds. Ducks eat grass and small snails.\n\nGeese fly south in the autumn."
    document = {"source": "ducks/" + "y" * 200, "title": "Ducks", "text": text}
    actions.submit(collection, [intake.from_record(document, "test")])
    drain(collection.pk, 600)
    return collection


@pytest.fixture
def browse(server, owner):
    """`with browse() as page` is signed in, and fails on any console error. Django cannot query inside it."""
    from whetstone.accounts.actions import create_link

    @contextmanager
    def browse(**options):
        chromium = os.environ.get("WHETSTONE_CHROMIUM") or shutil.which("chromium")
        assert chromium, "Install Chromium, or set WHETSTONE_CHROMIUM to a browser's path."
        link, errors = create_link(owner), []
        expect.set_options(timeout=PATIENCE_MS)
        with (
            sync_playwright() as playwright,
            playwright.chromium.launch(executable_path=chromium, args=QUIET) as browser,
        ):
            page = browser.new_page(base_url=server, reduced_motion="reduce", **options)
            page.set_default_timeout(PATIENCE_MS)
            page.on("console", lambda message: message.type == "error" and errors.append(message.text))
            page.on("pageerror", lambda error: errors.append(str(error)))
            page.goto(link)
            yield page
        assert [each for each in errors if not each.startswith(ABORTED)] == []

    return browse
