"""Documents and restrictions follow a repository's files, and the files inside an archive or a mail."""

import io
import zipfile
from email.message import EmailMessage

import pytest

from search import access
from search.connectors import actions
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from tests.people.folders import Watched
from tests.people.test_moved_files import LUNCH, NEWS, PAY, REVIEWS
from tests.search.connectors.repositories import Repo


class Followed(Watched):
    def __init__(self, collection, root, files):
        self.collection, self.root, self.repo = collection, root, Repo(root, files)
        collection.owner.is_staff = True
        self.source = actions.add(collection, collection.owner, str(root), "git")

    def sync(self):
        self.repo.commit({})
        super().sync()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


@pytest.fixture
def notes(make_collection):
    return make_collection()


@pytest.fixture
def seen(notes, person):
    rita = person("rita", notes)
    return lambda: {document.source.removeprefix("docs/") for document in access.documents(rita, notes)}


def ids(notes):
    return dict(notes.documents.searchable().values_list("source", "pk"))


def test_restrictions_follow_a_repositorys_files(notes, seen, tmp_path):
    restrict(notes, "docs/hr/", Audience(), prefix=True)
    restrict(notes, "docs/pay.md", Audience())
    docs = Followed(notes, tmp_path / "docs", {"pay.md": PAY, "hr/reviews.md": REVIEWS, "lunch.md": LUNCH})
    docs.sync()
    before = ids(notes)
    docs.move("hr", "people")
    docs.move("pay.md", "money.md")
    docs.write({"money.md": f"{PAY} It rises next year.", "people/news.md": NEWS})
    docs.sync()
    after = ids(notes)
    assert seen() == {"lunch.md"} and len(after) == 4
    assert after["docs/money.md"] == before["docs/pay.md"]
    assert after["docs/people/reviews.md"] == before["docs/hr/reviews.md"]

    (docs.root / "money.md").unlink()
    docs.write({"wages.md": "Nobody at the top will get more than before."})
    docs.sync()
    assert seen() == {"lunch.md"} and notes.restrictions.get(source="docs/wages.md").undecided


@pytest.mark.parametrize("kind", [Watched, Followed])
def test_an_archives_files_move_with_it(kind, notes, seen, tmp_path):
    restrict(notes, "docs/a.zip/hr/", Audience(), prefix=True)
    restrict(notes, "docs/a.zip/pay.md", Audience())
    docs = kind(notes, tmp_path / "docs", {".keep": "x"})
    (docs.root / "a.zip").write_bytes(zipped({"pay.md": PAY, "hr/reviews.md": REVIEWS, "lunch.md": "Noon"}))
    docs.sync()
    before = ids(notes)
    docs.move("a.zip", "old/b.zip")
    docs.sync()
    assert ids(notes) == {name.replace("a.zip", "old/b.zip"): pk for name, pk in before.items()}
    assert seen() == {"old/b.zip/lunch.md"} and notes.documents.count() == 3

    (docs.root / "old/b.zip").unlink()
    (docs.root / "old/c.zip").write_bytes(zipped({"pay.md": "Frozen.", "hr/news.md": NEWS, "lunch.md": LUNCH}))
    docs.sync()
    assert seen() == {"old/c.zip/lunch.md"} and len(ids(notes)) == 3


def test_a_mails_attachments_move_with_it(notes, seen, tmp_path):
    (mail := EmailMessage()).set_content(LUNCH)
    mail["Subject"], mail["From"] = "Lunch", "tess@example.com"
    mail.add_attachment(PAY, filename="pay.txt")
    restrict(notes, "docs/a.eml/pay.txt", Audience())
    docs = Watched(notes, tmp_path / "docs", {"a.eml": mail.as_string()})
    docs.sync()
    before = ids(notes)
    docs.move("a.eml", "b.eml")
    docs.sync()
    assert ids(notes) == {"docs/b.eml": before["docs/a.eml"], "docs/b.eml/pay.txt": before["docs/a.eml/pay.txt"]}
    assert seen() == {"b.eml"}
