import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
from django.conf import settings
from django.db import connection, transaction

from search import plugins, table_cache
from search.models import Collection, TableStamp


@table_cache.cached(Collection)
def names():
    return tuple(Collection.objects.values_list("name", flat=True))


@pytest.fixture
def notes(owner):
    return Collection.objects.create(owner=owner, slug="notes", name="Notes")


def elsewhere(write):
    """On another connection, as another process would."""

    def work():
        try:
            return write()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result(timeout=30)


def rename(name):
    with connection.cursor() as cursor:
        cursor.execute("UPDATE search_collection SET name = %s", [name])


def read():
    with table_cache.reading():
        return names()


def test_a_block_reads_only_the_stamps_of_what_is_unchanged(notes, django_assert_num_queries):
    read()
    with django_assert_num_queries(1), table_cache.reading():
        assert names() == names() == ("Notes",)


def test_another_connections_write_shows_in_the_next_block_or_after_expire(notes):
    with table_cache.reading():
        names()
        elsewhere(lambda: rename("Plans"))
        assert names() == ("Notes",)
        table_cache.expire()
        assert names() == ("Plans",)
    elsewhere(lambda: rename("Minutes"))
    assert read() == ("Minutes",)


def test_nothing_is_cached_outside_a_block(notes):
    read()
    elsewhere(lambda: rename("Plans"))
    assert names() == ("Plans",)


def test_a_block_sees_its_own_write_and_nobody_sees_it_after_a_rollback(notes):
    with table_cache.reading(), transaction.atomic():
        names()
        Collection.objects.update(name="Plans")
        assert names() == ("Plans",)
        assert elsewhere(read) == ("Notes",)
        assert names() == ("Plans",)
        transaction.set_rollback(True)
    assert read() == ("Notes",)


def test_writers_do_not_wait_for_each_other_and_both_are_seen(notes, owner):
    with transaction.atomic():
        Collection.objects.update(name="Plans")
        elsewhere(lambda: Collection.objects.create(owner=owner, slug="other", name="Other"))
        assert elsewhere(read) == ("Notes", "Other")
    assert read() == ("Other", "Plans")
    rows = TableStamp.objects.count()
    for name in "abc":
        rename(name)
    assert TableStamp.objects.count() == rows


def test_a_full_cache_starts_again(notes):
    cache, loaded = table_cache.TableCache(Collection, capacity=2), []

    def load(keys):
        loaded.extend(keys)
        return {key: key.upper() for key in keys}

    with table_cache.reading():
        assert [cache.get_many([key], load)[key] for key in "aaba"] == list("AABA")
    assert loaded == list("aba")


def test_every_table_that_is_cached_has_its_trigger(db):
    import_module(settings.ROOT_URLCONF)
    plugins.installed()
    with connection.cursor() as cursor:
        cursor.execute("SELECT tgrelid::regclass::text FROM pg_trigger WHERE tgname = 'restamp'")
        assert {table for (table,) in cursor.fetchall()} == table_cache.tables_in_use


def test_stamps_that_are_read_after_a_wait_show_what_was_committed_meanwhile(notes):
    def read_after_the_lock():
        with connection.cursor() as cursor:
            locking = "EXISTS (SELECT FROM search_collection FOR UPDATE)"
            return cursor.execute(f"SELECT {locking}, {table_cache.STAMPS}").fetchone()[1]

    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        rename("Plans")
        waiting = pool.submit(elsewhere, read_after_the_lock)
        while not (waiting.done() or connection.cursor().execute("SELECT FROM pg_locks WHERE NOT granted").rowcount):
            time.sleep(0.01)
    assert (waiting.result()["search_collection"],) == table_cache.stamp(Collection)
