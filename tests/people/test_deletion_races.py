"""Deleting a collection, a document or an account while people and workers use it."""

import logging
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.test import Client
from django.urls import reverse
from rest_framework.test import APIClient

from agents.review import queue as reviews
from feedback import refresh
from search import races
from search.collections import actions as collections
from search.inference.chat.server import Server
from search.ingest import actions as documents
from search.ingest import intake, worker
from search.models import Collection, Document, Role, Run
from search.runs import language_model
from tests.search.inference.chat.scripted import ScriptedServer
from tests.search.samples import OFFICES
from whetstone.accounts.actions import create_token

API = "/api/v1"
QUESTION = "What does the canteen serve?"


class Member:
    def __init__(self, user):
        self.user, self.replies = user, []
        self.api = APIClient(headers={"Authorization": f"Bearer {create_token(user)}"}, raise_request_exception=False)
        self.browser = Client(raise_request_exception=False)
        self.browser.force_login(user)

    def call(self, method, path, body=None):
        reply = getattr(self.api, method)(f"{API}/{path}", body)
        self.replies.append((reply.status_code, method, path))
        return reply.json() if reply.status_code in (200, 201) else None

    def open(self, path):
        self.replies.append((self.browser.get(path).status_code, "get", path))

    def search(self):
        return self.call("post", "runs/", {"collection": "notes", "question": QUESTION, "session": "talk"})

    def correct(self):
        if (run := self.search()) and run["evidence"]:
            passage = run["evidence"][0]["passage"]
            self.call("post", f"runs/{run['id']}/signals/", {"kind": "open_citation", "passage": passage})
            self.call("post", f"runs/{run['id']}/edits/", {"edits": [{"op": "label", "passage": passage, "grade": 2}]})
            self.open(f"/runs/{run['id']}/")

    def upload(self):
        self.call("post", "collections/notes/documents/", [OFFICES[2]])
        self.call("patch", "collections/notes/", {"description": "Our offices"})
        self.call("get", "collections/notes/")


def work(collection):
    worker.drain(collection.pk, 1)
    refresh.refresh(collection.pk)
    reviews.hurry(collection.pk, timedelta(seconds=10))
    reviews.work(0, 1)


def race(activities, delete, rng):
    """Repeat each activity in a thread of its own, and delete once all are under way."""
    stop, under_way = threading.Event(), threading.Semaphore(0)

    def repeat(activity):
        try:
            try:
                activity()
            finally:
                under_way.release()
            while not stop.is_set():
                activity()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(activities)) as pool:
        repeating = [pool.submit(repeat, activity) for activity in activities]
        try:
            for _ in activities:
                under_way.acquire()
            stop.wait(rng.random() / 2)
            delete()
        finally:
            stop.set()
    for each in repeating:
        each.result()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("doomed", ["collection", "document", "owner", "member"])
def test_nobody_gets_a_server_error(transactional_db, django_user_model, settings, caplog, doomed, seed):
    settings.WHETSTONE_RATE_LIMIT = 10_000
    owner, ann, bob = (Member(django_user_model.objects.create_user(name)) for name in ("olive", "ann", "bob"))
    collection = collections.create(owner.user, "notes")
    documents.submit(collection, [intake.from_record(document, "test") for document in OFFICES])
    worker.drain(collection.pk, 600)
    collections.add_member(collection, "ann", Role.OWNER if doomed != "owner" else Role.CONTRIBUTOR)
    collections.add_member(collection, "bob", Role.CONTRIBUTOR)
    oslo = collection.documents.get(source="oslo")
    deleter, path, body, row = {
        "collection": (owner, "collections/notes/", None, collection),
        "document": (owner, f"collections/notes/documents/{oslo.pk}/", None, oslo),
        "owner": (owner, "account/erasure/", {"username": "olive", "delete_shared": True}, owner.user),
        "member": (ann, "account/erasure/", {"username": "ann"}, ann.user),
    }[doomed]
    deleter, method = Member(deleter.user), "post" if body else "delete"

    activities = [owner.search, ann.correct, bob.correct, ann.upload, lambda: work(collection)]
    race(activities, lambda: deleter.call(method, path, body), random.Random(seed))

    replies = owner.replies + ann.replies + bob.replies
    assert [reply for reply in replies if reply[0] >= 500] == []
    assert deleter.replies == [(204, method, path)]
    assert not type(row).objects.filter(pk=row.pk).exists()
    assert Collection.objects.exists() == (doomed in ("document", "member"))
    assert [record.getMessage() for record in caplog.records if record.levelno >= logging.ERROR] == []


def in_thread(action):
    def act():
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(act).result()


def test_a_search_whose_collection_goes_while_the_model_writes_is_not_found(make_collection, api):
    collection = make_collection(OFFICES)
    with ScriptedServer(lambda _: in_thread(lambda: collections.delete(collection)) or "Fish soup [1].") as scripted:
        language_model.connect(Server("test-model", scripted.url))
        reply = api.post(f"{API}/runs/", {"collection": "notes", "question": QUESTION, "depth": "fast"})
    assert (reply.status_code, reply.json()) == (404, {"detail": "This has just been deleted."})
    assert not Run.objects.exists()


def test_a_lost_race_is_logged_with_its_traceback(db, caplog):
    with races.suppressed():
        Collection.objects.get(slug="never")
    races.explain(caplog.records[0].exc_info[1])
    assert caplog.text.count('Collection.objects.get(slug="never")') == 2


def wait_until_blocked():
    with connection.cursor() as cursor:
        for _ in range(12_000):
            cursor.execute("SELECT FROM pg_locks WHERE NOT granted")
            if cursor.rowcount:
                return
            time.sleep(0.01)
    pytest.fail("Nothing came to wait for a lock.")


def test_a_deletion_that_loses_a_deadlock_is_tried_again(make_collection):
    collection = make_collection(OFFICES)
    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        connection.cursor().execute("SET LOCAL deadlock_timeout = '10min'")  # so that the deletion is the one to lose
        list(Document.objects.select_for_update())
        deletion = pool.submit(in_thread, lambda: collections.delete(collection))
        wait_until_blocked()
        assert Collection.objects.select_for_update().get() == collection
    deletion.result()
    assert not Collection.objects.exists()


@pytest.mark.parametrize("headers", [{}, {"HX-Request": "true"}], ids=["page", "fragment"])
def test_a_form_that_loses_says_so(make_collection, owner, person, signed_in, headers):
    collection, browser = make_collection(), signed_in(owner)
    ann = person("ann")
    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        type(ann).objects.filter(pk=ann.pk).delete()
        form = {"username": "ann", "role": Role.READER}
        reply = pool.submit(in_thread, lambda: browser.post(reverse("members", args=["notes"]), form, headers=headers))
        wait_until_blocked()
    assert reply.result().status_code == 409 and "at the same moment" in reply.result().text
    assert not collection.memberships.exists()
