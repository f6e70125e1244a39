from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F

from search import rates
from search.collections import actions as collections
from search.models import Tally
from whetstone.accounts import forms


def elsewhere(work):
    """On a database connection of its own, as in another web process."""

    def closing():
        try:
            with connection.cursor() as cursor:
                cursor.execute("SET lock_timeout = '5s'")
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(closing).result()


def test_processes_share_a_count_without_waiting_for_each_other(db):
    def count():
        rates.count("shared", 3, 60, "Wait.")

    try:
        count()  # in this test's transaction, which stays open
        elsewhere(count)
        elsewhere(count)
        with pytest.raises(rates.Busy) as refusal:
            count()
        assert 0 < refusal.value.seconds <= 60
    finally:
        elsewhere(lambda: rates.forgive("shared"))


def test_the_api_and_the_pages_say_when_to_come_back(db, settings, person, signed_in, client, runs_at_once):
    settings.WHETSTONE_RATE_LIMIT = settings.WHETSTONE_VISITOR_RATE_LIMIT = 1
    ada = signed_in(collections.create(person("ada"), "notes", public=True).owner)

    def asks(browser):
        return browser.post("/api/v1/runs/", {"collection": "notes", "question": "Why?"}, "application/json")

    run = asks(ada).json()["id"]
    assert client.post("/c/notes/", {"question": "Why?"}, REMOTE_ADDR="2001:db8::1").status_code == 302
    refused = [
        asks(ada),
        ada.post("/c/notes/", {"question": "Why?"}),
        ada.post(f"/runs/{run}/edits/", {"op": "rate", "value": 1}),
        ada.get(f"/runs/{run}/debug/?missing=x", headers={"HX-Request": "true"}),
        client.post("/c/notes/", {"question": "Why?"}, REMOTE_ADDR="2001:db8::2"),
    ]
    assert [(each.status_code, 0 < int(each["Retry-After"]) <= 60) for each in refused] == [(429, True)] * 5
    assert asks(signed_in(person("ben"))).status_code == 201
    Tally.objects.update(expires=F("expires") - timedelta(minutes=1))
    assert [asks(ada).status_code for _ in range(2)] == [201, 429]


def test_one_address_cannot_try_many_names(db, client, settings, monkeypatch):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    monkeypatch.setattr(forms, "MAX_FROM_ONE_ADDRESS", 2)
    replies = [client.post("/accounts/login/", {"username": name, "password": "x"}) for name in "abc"]
    assert [each.status_code for each in replies] == [200, 200, 429]
    assert 0 < int(replies[2]["Retry-After"]) <= forms.ATTEMPT_SECONDS
