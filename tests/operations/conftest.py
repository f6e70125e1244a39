import pytest

from tests.search.conftest import add, api, api_as, ask, make_collection, owner  # noqa: F401


@pytest.fixture
def folder(settings, tmp_path):
    """An empty folder of files."""
    settings.MEDIA_ROOT = tmp_path / "files"
    settings.MEDIA_ROOT.mkdir()
    return settings.MEDIA_ROOT


@pytest.fixture
def notes(folder, make_collection):  # noqa: F811
    """A collection with one uploaded file."""
    from django.core.files.base import ContentFile

    from search.ingest import actions, intake, worker

    collection = make_collection()
    actions.submit(collection, [intake.from_file(ContentFile(b"The ferry leaves at noon.", "ferry.txt"), "ferry.txt")])
    worker.drain(collection.pk, 600)
    return collection
