from hypothesis import given, settings
from hypothesis import strategies as st

from search.text.strings import clean, decode, squeeze


def test_clean_keeps_tabs_lines_and_full_width_punctuation():
    assert clean("a\0\ud800\x07\tb\r\n\x1b[32m好，（是）\x1b[0m") == "a\tb\n好，（是）"


def test_squeeze_expands_ligatures():
    assert squeeze(" oﬃce\xa0 ﬂo\xador ") == "office floor"


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters() | st.characters(categories=["Cc", "Cs"])))
def test_clean_text_can_be_stored_and_stays_clean(text):
    assert b"\0" not in clean(text).encode()
    assert clean(clean(text)) == clean(text)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff")), st.integers(0, 3))
def test_valid_utf_8_is_never_read_as_anything_else(words, padding):
    text = "Plain words. " * 10**padding + words
    assert decode(text.encode()) == text


def test_a_late_character_and_a_coloured_log_are_read():
    for text in ("a " * 200_000 + "€", "\x1b[31mfail\x1b[0m"):
        assert decode(text.encode()) == text
