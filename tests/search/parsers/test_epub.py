import datetime

import pytest

from search.messages import Problem
from search.parsers.formats import parse
from tests.search.parsers.builders import make_epub


def test_chapters_follow_the_spine_and_verse_keeps_its_lines():
    parsed = parse("a.epub", make_epub("<h2>One</h2><p>The sea,<br/>\n the sea</p>", "<h2>Two</h2>"))
    assert [block.text for block in parsed.blocks] == ["One", "The sea,\nthe sea", "Two"]
    assert (parsed.title, parsed.date) == ("Sea Stories", datetime.date(2019, 5, 4))


def test_copy_protection_is_named():
    lock = {"META-INF/encryption.xml": '<encryption><CipherReference URI="book/part%200.xhtml"/></encryption>'}
    with pytest.raises(Problem, match="encrypted"):
        parse("a.epub", make_epub("x", extra=lock))
