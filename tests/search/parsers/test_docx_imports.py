import pytest

from search.messages import Problem
from search.parsers import limits
from tests.search.parsers.builders import make_docx, texts
from tests.search.parsers.office_builders import paragraph, part, unread, word_file

PAGE = "<html><body><p>Up to 10<sup>6</sup> cells.</p><p hidden>No.</p></body></html>"
CHUNKS = {
    "html": PAGE,
    "htm": PAGE.encode("utf-16"),
    "mht": f"MIME-Version: 1.0\r\nContent-Type: text/html; charset=utf-8\r\n\r\n{PAGE}",
    "rtf": r"{\rtf1 Up to 10{\super 6} cells.}",
    "txt": "Up to 10⁶ cells.",
    "docx": make_docx("Up to 10⁶ cells."),
}


def importing(content, suffix="docx"):
    body = paragraph("Before.") + '<w:altChunk r:id="chunk"/>' + paragraph("After.")
    return word_file(body, {"chunk": ("aFChunk", part(f"word/chunk.{suffix}", content))})


@pytest.mark.parametrize("suffix", CHUNKS)
def test_an_imported_file_is_read_in_its_place(suffix):
    assert texts("a.docx", importing(CHUNKS[suffix], suffix)) == ["Before.", "Up to 10⁶ cells.", "After."]


def test_an_imported_file_of_another_kind_is_listed():
    assert unread("a.docx", importing("<w:wordDocument/>", "xml")) == ["Embedded objects that were not read: 1."]


def test_imports_nested_too_deep_are_refused():
    data = word_file(paragraph("Core."))
    for _ in range(limits.MAX_ARCHIVE_DEPTH):
        data = importing(data)
    assert "Core." in texts("a.docx", data)
    with pytest.raises(Problem, match="nested deeper"):
        texts("a.docx", importing(data))


def test_imports_count_towards_the_limits_of_their_document(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MB)
    padded = word_file(paragraph("Core.") + " " * (limits.MB - 5000))
    assert texts("a.docx", padded) == ["Core."]
    with pytest.raises(Problem, match="unpacks to more"):
        texts("a.docx", importing(importing(padded)))
