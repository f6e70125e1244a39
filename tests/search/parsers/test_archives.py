import pytest

from search.messages import Problem
from search.parsers import limits
from search.parsers.archives import COMPOUND_FILE
from search.parsers.formats import parse
from tests.search.parsers.builders import make_docx, zipped

FAULTS = {
    "XML entities": zipped({"a.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'.encode("utf-16")}),
    "200 levels": zipped({"a.xml": "<a>" * 300 + "</a>" * 300}),
    "truncated": make_docx("Hello.")[:2000],
    "encrypted": COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"),
    "old Office format": COMPOUND_FILE,
    "damaged": zipped({"other.txt": "Hello."}),
}


@pytest.mark.parametrize("suffix", [".docx", ".pptx", ".xlsx", ".epub"])
@pytest.mark.parametrize("cause", FAULTS)
def test_each_failure_names_its_cause(suffix, cause):
    with pytest.raises(Problem, match=cause):
        parse(f"a{suffix}", FAULTS[cause])


def test_a_file_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MB)
    with pytest.raises(Problem, match="unpacks to more than the limit of 1 MB"):
        parse("a.docx", zipped({"a": bytes(limits.MB), "b": "1"}))
