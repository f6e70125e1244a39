import pytest

from search.messages import Problem
from search.parsers import formats


@pytest.mark.parametrize("suffix", [".pdf", ".docx", ".pptx", ".xlsx", ".epub"])
@pytest.mark.parametrize(("data", "cause"), [(b"\n<!DOCTYPE html><p>Sign in", "a web page"), (b"Hello", "damaged")])
def test_a_file_of_another_kind_fails_without_a_librarys_words(suffix, data, cause):
    with pytest.raises(Problem, match=cause) as raised:
        formats.parse(f"report{suffix}", data)
    assert raised.value.message.values == {"type": suffix}
