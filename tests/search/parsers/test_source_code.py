import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.parsers.formats import parse
from search.parsers.kinds import CODE_SUFFIXES
from tests.search.parsers.builders import read, texts


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_definition_stays_whole_with_its_comment(newline):
    function = "# Adds <one>\ndef add(a):\n    b  = 1\n\n    return a + b"
    source = f"import os\n\n\n{function}\n".replace("\n", newline)
    assert read("a.py", source) == [("code", "import os"), ("code", function)]


def test_a_long_class_is_cut_between_its_methods():
    methods = [f"  void m{n}() {{\n    a();\n\n    b();\n  }}" for n in range(40)]
    pieces = texts("A.java", "class A {\n" + "\n\n".join(methods) + "\n\n}")
    assert len(pieces) == 40
    assert pieces[1] == "void m1() {\n  a();\n\n  b();\n}"


@pytest.mark.parametrize("suffix", sorted(CODE_SUFFIXES))
def test_a_comment_is_no_heading_or_title(suffix):
    parsed = parse(f"a{suffix}", b"# Licence\nport = 80")
    assert (parsed.title, [block.kind for block in parsed.blocks]) == ("", ["code"])


@given(st.lists(st.sampled_from(["\n", "\n\n", "  ", "\t", "}", "a", "b" * 300]), max_size=60))
def test_no_word_is_lost_or_moved(parts):
    source = "a" + "".join(parts)
    assert " ".join(texts("a.c", source)).split() == source.split()
