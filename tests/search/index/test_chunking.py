from hypothesis import given
from hypothesis import strategies as st

from search.core.blocks import Block
from search.core.layout import lay_out
from search.index.choice import ENGLISH
from search.index.chunking import chunks
from search.inference import store
from tests.search.samples import report


def words(texts):
    return [len(text.split()) for text in texts]


def cut(blocks, room=40, title="Guide", count=words):
    text, parts = lay_out(blocks)
    return text, list(chunks(title, text, parts, count, room))


def test_a_heading_starts_a_passage_and_names_those_below_it():
    blocks = [
        Block("heading", "Boats", 1),
        Block("heading", "Oars", 2),
        Block("text", "Oars are long."),
        Block("heading", "Sails", 2),
        Block("text", "Sails are wide.", page=7),
    ]
    _, (oars, sails) = cut(blocks)
    assert (oars.text, oars.heading) == ("Boats\n\nOars\n\nOars are long.", "Boats › Oars")
    assert (sails.text, sails.heading) == ("Sails\n\nSails are wide.", "Boats › Sails")
    assert sails.indexed.startswith("Guide\nBoats\n")
    assert sails.parts[-1].page == 7


def test_sentences_and_rows_stay_whole():
    rows = [Block("row", f"Firm: Acme Inc. Number {number}; Staff: {number}") for number in range(30)]
    _, found = cut([Block("text", " ".join(report(5))), *rows])
    for chunk in found:
        for part in chunk.parts:
            piece = chunk.text[part.start : part.end]
            assert piece.endswith(".") if part.kind == "text" else piece in {row.text for row in rows}


def test_an_insertion_changes_only_the_passages_near_it():
    sentences = report(120)
    _, before = cut([Block("text", " ".join(sentences))], room=150)
    _, after = cut([Block("text", " ".join(["A new opening sentence has been put in here.", *sentences]))], room=150)
    assert len(before) > 25
    assert len({chunk.text for chunk in after} - {chunk.text for chunk in before}) <= 3


def test_passages_fit_the_real_window_with_their_context():
    encoder = store.encoder(ENGLISH.encoder)
    blocks = [Block("heading", "long " * 300, 1), Block("text", "α,β;" * 900), Block("code", "x" * 30_000)]
    _, found = cut(blocks, encoder.room, "title " * 100, encoder.count)
    assert max(encoder.count([chunk.indexed for chunk in found])) <= encoder.room
    assert max(len(chunk.text) for chunk in found) < 7000


@given(
    st.lists(
        st.builds(
            Block,
            st.sampled_from(["heading", "text", "item", "row", "code"]),
            st.text(alphabet="ab C.;。中\n ", max_size=150),
            st.integers(1, 3),
        ),
        max_size=8,
    ),
    st.integers(8, 40),
)
def test_passages_are_the_documents_own_text_whole_and_in_order(blocks, room):
    text, found = cut(blocks, room)
    assert all(text[chunk.start :].startswith(chunk.text) and chunk.text.strip() for chunk in found)
    assert "".join("".join(chunk.text for chunk in found).split()) == "".join(text.split())
    assert all(words([chunk.indexed])[0] <= room for chunk in found)
