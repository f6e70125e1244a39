import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.core.answer import Restart
from search.inference.chat.reasoning import ReasoningFilter


def visible(chunks):
    reasoning, text = ReasoningFilter(), ""
    for chunk in chunks:
        for event in reasoning.feed(chunk):
            text = "" if isinstance(event, Restart) else text + event
    return text + "".join(reasoning.close(complete=True))


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("<think>Hmm.</think>Yes.", "Yes."),
        ("Hmm.</think>Yes.", "Yes."),
        ("A<Thinking>hmm</Thinking>B[THINK]hmm[/THINK]C", "ABC"),
        ("Yes.<think>Never closed", "Yes."),
        ("It ends at `</think>`.", "It ends at `</think>`."),
        ("1 < 2 <th", "1 < 2 <th"),
    ],
)
def test_reasoning_is_removed(reply, answer):
    assert visible([reply]) == visible(reply) == answer


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["<think>", "</think>", "<", "</th", "ink>", "`", "a", "["])).map("".join))
def test_chunking_makes_no_difference(reply):
    assert visible(reply) == visible([reply])
