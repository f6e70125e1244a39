import pytest

from search.messages import Problem
from search.parsers import read_records


def test_fields_and_their_aliases():
    data = '\ufeff{"_id": 0, "title": "A\\u0000", "contents": "x\u2028y", "date": "2024-02-03", "url": "u"}\r\n'
    assert list(read_records(data.encode())) == [
        (1, {"source": "0", "id": "", "title": "A", "text": "x\ny", "date": "2024-02-03", "url": "u"})
    ]


def test_a_record_without_text_lists_its_fields():
    [(_, record)] = read_records(b'{"city": "Oslo", "staff": 55, "open": true, "note": null, "more": {"a": 1}}')
    assert record == {
        "source": "",
        "id": "",
        "title": "",
        "text": "city: Oslo; staff: 55; open: true",
        "date": None,
        "url": "",
    }


@pytest.mark.parametrize("line", [b"{broken", b"[1]", b'{"text": ""}', b"[" * 5000], ids=range(4))
def test_a_bad_line_fails_alone(line):
    first, bad, last = read_records(b'{"text": "a"}\n\n' + line + b'\n{"text": "b"}')
    assert (first[0], first[1]["text"], bad[0], last[0], last[1]["text"]) == (1, "a", 3, 4, "b")
    assert isinstance(bad[1], Problem)


def test_an_empty_file_is_a_problem_on_its_first_line():
    [(number, problem)] = read_records(b"\n")
    assert number == 1
    assert "empty" in str(problem)
