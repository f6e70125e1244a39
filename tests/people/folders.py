"""A watched folder that is really synced, read and indexed."""

from search.connectors import actions, syncing
from search.connectors.models import Source
from search.ingest import worker


class Watched:
    def __init__(self, collection, root, files):
        self.collection, self.root = collection, root
        self.write(files)
        collection.owner.is_staff = True
        self.source = actions.add(collection, collection.owner, str(root))

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).rename(self.root / new)

    def sync(self):
        Source.objects.filter(pk=self.source.pk).update(due="2000-01-01T00:00Z")
        while syncing.take_turn(self.source.pk, 60) is not None:
            pass
        self.source.refresh_from_db()
        assert not self.source.error
        worker.drain(self.collection.pk, 600)
