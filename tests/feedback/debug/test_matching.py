from hypothesis import given
from hypothesis import strategies as st

from feedback.debug.matching import matched_words, pieces
from search.text.terms import query_terms


def test_words_match_by_stem_and_chinese_ones_inside_a_sentence():
    assert matched_words("Ducks and a duck are swimming", set(query_terms("duck swims"))) == [
        "Ducks",
        "duck",
        "swimming",
    ]
    assert matched_words("茶厂现有员工一百人", set(query_terms("员工人数"))) == ["员工"]


@given(st.text("ab 茶厂员-.<", max_size=30), st.text("ab 茶厂员", max_size=8))
def test_the_pieces_make_up_the_text(text, query):
    assert "".join(piece for piece, _ in pieces(text, set(query_terms(query)))) == text
