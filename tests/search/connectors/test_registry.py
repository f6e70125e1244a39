from types import SimpleNamespace

from django.core.files.base import ContentFile
from django.urls import reverse

from search.connectors import actions, registry, sync_documents
from search.connectors.models import Entry
from search.ingest import intake


def sync_shelf(source, seconds):
    name = f"{source.location}ducks.md"
    job = intake.from_file(ContentFile(b"Ducks swim.", "ducks.md"), name)
    sync_documents.submit(source, Entry(source=source, name=name, digest="1"), job)


SHELF = SimpleNamespace(
    KIND="shelf",
    DEFAULT_MINUTES=5,
    accepts=lambda location: location.startswith("shelf:"),
    validate=lambda collection, by, location: None,
    normalize=str.lower,
    name_prefix=str,
    sync=sync_shelf,
)


def test_a_new_connector_needs_only_its_registration(notes, operator, sync, client, monkeypatch):
    monkeypatch.setattr(registry, "CONNECTORS", [*registry.CONNECTORS, SHELF])
    source = actions.add(notes, operator, "shelf:Birds/")
    assert sync(source) == {"ducks.md": "Ducks swim."}
    assert (source.kind, source.minutes, source.status) == ("shelf", 5, "synced")
    client.force_login(operator)
    assert "shelf:birds/" in client.get(reverse("synced-source", args=["notes", source.pk])).text
    actions.remove(source, keep_documents=False)
    assert not notes.documents.exists()
