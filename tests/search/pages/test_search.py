import datetime

import pytest

from search import limits
from search.collections import actions
from search.core.question import Filters
from search.models import Run


def test_home_opens_the_collection_last_used(olive, owner):
    actions.create(owner, "manual")
    assert olive.get("/").context["collection"].slug == "notes"
    assert "What is a private search?" in olive.get("/c/manual/").text
    assert olive.get("/").context["collection"].slug == "manual"


def test_someone_with_no_collection_is_invited_to_drop_files(stranger):
    assert "Drop files" in stranger.get("/").text


def test_asking_stores_the_options(olive):
    options = {"depth": "deep", "private": "on", "sources": ["a.md", "b.md"], "after": "2020-01-31"}
    response = olive.post("/c/notes/", {"question": "Why?", **options})
    run = Run.objects.get()
    assert response.url == f"/runs/{run.pk}/"
    assert (run.depth, run.learn) == ("deep", False)
    assert run.filters == Filters(("a.md", "b.md"), after=datetime.date(2020, 1, 31))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"question": " "}, "Type a question."),
        ({"question": "x" * 2001}, "at most 2,000"),
        ({"question": "x", "after": "2021-01-01", "before": "2020-01-01"}, "Swap them"),
        ({"question": "x", "after": "soon", "sources": "a\0"}, "valid date"),
    ],
)
def test_a_bad_question_says_what_is_wrong(olive, data, message):
    response = olive.post("/c/notes/", data)
    assert response.status_code == 400
    assert message in response.text
    assert not Run.objects.exists()


def test_too_many_questions(olive, monkeypatch):
    monkeypatch.setattr(limits, "QUESTIONS_PER_MINUTE", 0)
    assert olive.post("/c/notes/", {"question": "Why?"}).status_code == 429


def test_a_private_collection_is_hidden(client, stranger):
    assert stranger.get("/c/notes/").status_code == 404
    assert stranger.get("/c/notes/sources/").status_code == 404
    for path in ("/", "/c/notes/", "/c/missing/"):
        assert client.get(path).url == f"/accounts/login/?next={path}"


def test_a_visitor_asks_a_public_collection_and_has_a_history(client, notes, owner):
    actions.update(notes, owner, public=True)
    client.post("/c/notes/", {"question": "Do ducks dive?"})
    assert Run.objects.get().visitor
    assert "Do ducks dive?" in client.get("/history/").text
    assert "Do ducks dive?" not in type(client)().get("/history/").text


def test_the_source_filter_keeps_what_is_ticked(olive, store):
    for source in ("ducks.md", "geese.md", "swans.md"):
        store(source=source)
    response = olive.get("/c/notes/sources/", {"q": "GEE", "sources": "swans.md"})
    assert response.context["choices"] == [("swans.md", True), ("geese.md", False)]


def test_pages_are_not_cached_and_refuse_other_methods(olive):
    assert "private" in olive.get("/c/notes/")["Cache-Control"]
    assert olive.put("/c/notes/").status_code == 405


def test_the_manuals_examples_follow_the_interface(olive, owner):
    owner.owned_collections.update(slug="manual")
    assert 'value="What is a private search?" lang="en"' in olive.get("/c/manual/").text
    chinese = olive.get("/c/manual/", headers={"Accept-Language": "zh-CN"}).text
    assert 'value="什么是私密搜索？" lang="zh-Hans"' in chinese
