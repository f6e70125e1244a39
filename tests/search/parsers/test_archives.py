import pytest

from search.messages import Problem
from search.parsers import limits
from search.parsers.archives import COMPOUND_FILE, transitional
from search.parsers.formats import parse
from tests.search.parsers.builders import make_docx, make_pptx, make_xlsx, strict, unzipped, zipped

FAULTS = {
    "XML entities": zipped({"a.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'.encode("utf-16")}),
    "200 levels": zipped({"a.xml": "<a>" * 300 + "</a>" * 300}),
    "truncated": make_docx("Hello.")[:2000],
    "encrypted": COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"),
    "old Office format": COMPOUND_FILE,
    "really a .rtf file": rb"{\rtf1 Hello.}",
    "really a .pdf file": b"%PDF-1.7",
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


@pytest.mark.parametrize(
    "data", [make_docx("Hello."), make_pptx(("Hello", "")), make_xlsx([["Hello"]])], ids=list("wpx")
)
def test_a_strict_file_becomes_transitional(data):
    assert transitional(data) is data
    assert unzipped(transitional(strict(data))) == unzipped(data)


def test_a_strict_namespace_in_the_text_stays():
    text = 'Write xmlns="http://purl.oclc.org/ooxml/drawingml/main" there.'
    assert text.encode() in unzipped(transitional(strict(make_docx(text))))["word/document.xml"]


@pytest.mark.parametrize(
    ("name", "data", "suffix"),
    [
        ("a.docx", make_pptx(("Hello", "")), "pptx"),
        ("a.docx", make_xlsx([[1]]), "xlsx"),
        ("a.pptx", make_docx(), "docx"),
    ],
    ids=list("pxw"),
)
def test_a_file_under_another_program_s_extension_is_named_for_what_it_is(name, data, suffix):
    with pytest.raises(Problem, match=f"really a .{suffix} file"):
        parse(name, data)
