"""With small limits. benchmarks/oversized.py tries the real ones."""

import pytest

from benchmarks import oversized
from search.messages import Problem
from search.parsers import formats, limits, read_records


@pytest.mark.parametrize(
    ("limit", "name", "data", "cause"),
    [
        ("MAX_LINES", "a.csv", b"a,b\r" * 9, "8 lines"),
        ("MAX_ELEMENTS", "a.html", b"<p>a" * 9, "too many elements"),
        ("MAX_TAGS", "a.docx", oversized.zipped("a.xml", b"<a/>" * 9), "too many elements"),
        ("MAX_TEXT_CHARS", "a.docx", oversized.zipped("word/document.xml", b"<a>Nine words</a>"), "8 characters"),
        ("MAX_PAGES", "a.pdf", oversized.pdf(b"", 9), "8 pages"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_past_a_limit_is_refused(limit, name, data, cause, monkeypatch):
    monkeypatch.setattr(limits, limit, 8)
    with pytest.raises(Problem, match=cause):
        formats.parse(name, data)


def test_a_crowded_line_fails_alone_and_too_many_lines_fail_the_file(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ELEMENTS", 3)
    data = b'{"text": [1,2,3]}\r\n\r{"text": "a"}\n'
    assert [(line, isinstance(record, Problem)) for line, record in read_records(data)] == [(1, True), (3, False)]
    monkeypatch.setattr(limits, "MAX_LINES", 1)
    assert ["lines" in str(problem) for _, problem in read_records(data)] == [True]
