import pytest


@pytest.fixture
def owner(transactional_db, django_user_model):
    return django_user_model.objects.create_user("olive")


@pytest.fixture
def add(transactional_db):
    """Add documents (dicts as in the API) to a collection, and do the worker's part here."""
    from search.ingest import actions, intake, worker

    def add(collection, documents):
        jobs = actions.submit(collection, [intake.from_record(document, "test") for document in documents])
        worker.drain(collection.pk, 600)
        return jobs

    return add


@pytest.fixture
def make_collection(owner, add):
    from search.collections import actions

    def make(documents=(), slug="notes", owner=owner, **fields):
        collection = actions.create(owner, slug, **fields)
        add(collection, documents)
        return collection

    return make


@pytest.fixture
def ask(owner):
    """Ask as the owner, and return the finished run."""
    from search.runs import actions, execution

    def ask(collection, question, user=owner, **options):
        run = actions.ask(actions.Asker(user), collection, question, **options)
        execution.execute(run)
        assert run.status == "done", run.record.notices
        return run

    return ask


@pytest.fixture
def api_as(transactional_db):
    """An API client with a real token."""
    from rest_framework.test import APIClient

    from whetstone.accounts.actions import create_token

    return lambda user: APIClient(headers={"Authorization": f"Bearer {create_token(user)}"})


@pytest.fixture
def api(api_as, owner):
    return api_as(owner)
