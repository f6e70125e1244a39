import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.text.sentences import sentences, spans


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Lee met J. R. Smith in the U.S. in 1990.", "They talked."],
        ["See Fig. 3 and No. 5 for 2.5 mg doses.", "p53 was absent.", "mRNA rose."],
        ["He asked, “Why?”", "Nobody knew!"],
        ["Only Pick Me Up! is British.", "Do you use Linux?", "sudo is needed."],
        ["Pears, plums, etc. are sold here."],
        ["flow past a wing .", "the lift was measured ."],
        ["Ducks dive. [9][10]", "It has two steps: 1. Open it; 2. Shut it.", "We left at 9:30.", "It rained."],
        ["Call 252-3000, ext. 61200 today (Ed. Code 54).", "Thanks."],
        ["1. Open the valve."],
        ["Ducks swim.[3]", "Geese fly."],
        ["他来了。", "“你好吗？”", "《你好！》是一首歌。"],
    ],
)
def test_boundaries(expected):
    assert sentences(" ".join(expected)) == expected


def test_chinese_needs_no_spaces():
    assert sentences("价格是3.5元。太贵了！") == ["价格是3.5元。", "太贵了！"]


@given(st.text(alphabet="aB1 .!?。”\n《》中\t", max_size=60))
def test_spans_are_ordered_and_lose_only_white_space(text):
    found = spans(text)
    assert [at for span in found for at in span] == sorted(at for span in found for at in span)
    assert "".join("".join(text[start:end] for start, end in found).split()) == "".join(text.split())
