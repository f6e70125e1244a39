import pytest
from django.core.files.base import ContentFile

from search.pages.presenters.excerpts import WINDOW_CHARS, excerpt
from search.pages.presenters.runs import Turn

MARKED = '<mark id="quote">Ducks eat grass.</mark>'


def link(run):
    return Turn(run).quotes[0].url


def test_the_cited_copy_of_the_words_is_marked(olive, answered, store):
    run = answered(document=store("Ducks eat grass.\n\nThey swim far and wide. Ducks eat grass. So do geese."))
    assert f"wide. {MARKED} So" in olive.get(link(run)).text


def test_a_changed_document_is_searched_for_the_quote(olive, answered, store):
    run = answered()
    store("A new opening.\n\nMallards dabble. Ducks eat grass.")
    assert MARKED in olive.get(link(run)).text
    store("Ducks eat snails.")
    html = olive.get(link(run)).text
    assert "no longer in it" in html
    assert "<mark" not in html


def test_a_long_document_shows_a_window_around_the_quote(olive, answered, store):
    filler = "Geese honk all day long.\n\n" * 4000
    response = olive.get(link(answered(document=store(f"{filler}Ducks eat grass.\n\n{filler}"))))
    shown = response.context["excerpt"]
    assert shown.end - shown.start < 2 * WINDOW_CHARS
    assert all(words in response.text for words in (MARKED, "Earlier text", "Later text"))


@pytest.mark.parametrize("text", ["One short line.\n\n" * 5000, "word " * 20_000], ids=["many blocks", "one block"])
def test_paging_shows_everything_once(store, text):
    document = store(text)
    pages = [excerpt(document, None)]
    while pages[-1].has_later:
        pages.append(excerpt(document, None, start=pages[-1].end))
    assert "".join(block.before for page in pages for block in page.blocks) == document.text.replace("\n", "")
    assert excerpt(document, None, end=pages[2].start).end == pages[1].end


def test_hostile_text_and_nonsense_parameters(olive, store):
    document = store(title="<b>title", text="x", layout=[["text", 0, 9, 0, 3]])
    document.text = "<script>x"
    document.save()
    html = olive.get(f"/c/notes/documents/{document.pk}/?run=x&passage=²&start=99999&end=-1").text
    assert all(words in html for words in ("&lt;script&gt;x", "&lt;b&gt;title", "Page 3"))


@pytest.mark.parametrize(
    ("name", "kind", "disposition"),
    [("a.pdf", "application/pdf", "inline"), ("a.html", "application/octet-stream", "attachment")],
)
def test_only_a_pdf_is_shown_inline(reader, stranger, store, name, kind, disposition):
    document = store(filename=name)
    document.file.save(name, ContentFile(b"content"))
    path = f"/c/notes/documents/{document.pk}/"
    response = reader.get(f"{path}original/")
    assert response.getvalue() == b"content"
    assert (response["Content-Type"], response["X-Content-Type-Options"]) == (kind, "nosniff")
    assert response["Content-Disposition"].startswith(disposition)
    assert stranger.get(path).status_code == stranger.get(f"{path}original/").status_code == 404
    assert reader.post(path).status_code == 405


def test_a_document_without_a_file_has_no_original(olive, store):
    assert olive.get(f"/c/notes/documents/{store().pk}/original/").status_code == 404
