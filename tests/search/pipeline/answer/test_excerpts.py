from hypothesis import given
from hypothesis import strategies as st

from search.core.blocks import Block
from search.core.layout import lay_out
from search.core.passage import Passage
from search.index.chunking import chunks
from search.pipeline.answer.excerpts import Budget, choose, gap_between
from search.pipeline.answer.key_sentences import Scored
from search.pipeline.quotes import quotes_in
from search.pipeline.weights import Instance

BUDGET = Budget(width=600, excerpts=2, least_block=0.05, least_section=0.1)
GUIDE = [
    Block("heading", "Install", 1),
    Block("text", "It runs on Linux. Other systems are untried."),
    Block("text", "Do this:"),
    Block("item", "1. Fetch it."),
    Block("item", "2. Unpack it."),
    Block("item", "3. Start it."),
    Block("text", "The port is a setting."),
    Block("code", "PORT = 80\nHOST = 'a'"),
    Block("heading", "Prices", 1),
    *(Block("row", f"Size: {size}; Price: {price}") for size, price in zip("SML", "123", strict=True)),
]


def quotes_of(blocks, room=256):
    text, parts = lay_out(blocks)
    cut = chunks("", text, parts, lambda texts: [len(text.split()) for text in texts], room)
    passages = [Passage(pk, 1, "a", "", c.heading, c.text, c.start, parts=c.parts) for pk, c in enumerate(cut)]
    return text, [quote for passage in passages for quote in quotes_in(passage) if quote.kind != "heading"]


def ranked(quotes, chances):
    scored = [Scored(quote, Instance("", {}), chance=chance) for quote, chance in zip(quotes, chances, strict=True)]
    return sorted(scored, key=lambda one: -one.chance)


def joined(excerpt):
    return "".join((gap_between(excerpt[at - 1], quote) if at else "") + quote.text for at, quote in enumerate(excerpt))


def excerpts_for(chances, budget=BUDGET, room=256):
    _, quotes = quotes_of(GUIDE, room)
    return list(map(joined, choose(ranked(quotes, [chances.get(quote.text, 0) for quote in quotes]), budget)))


def test_a_sentence_comes_with_its_paragraph():
    assert excerpts_for({"Other systems are untried.": 1}) == ["It runs on Linux. Other systems are untried."]


def test_a_list_is_whole_and_has_its_lead_in_even_across_passages():
    steps = ["Do this:\n\n1. Fetch it.\n2. Unpack it.\n3. Start it."]
    assert excerpts_for({"2. Unpack it.": 1}) == excerpts_for({"Do this:": 1}) == steps
    assert excerpts_for({"3. Start it.": 1}, room=9) == steps


def test_code_and_the_words_above_it_stay_together():
    both = ["The port is a setting.\n\nPORT = 80\nHOST = 'a'"]
    assert excerpts_for({"The port is a setting.": 1}) == excerpts_for({"PORT = 80\nHOST = 'a'": 1}) == both


def test_a_second_section_must_earn_its_place():
    assert len(excerpts_for({"It runs on Linux.": 0.95, "Size: M; Price: 2": 0.05})) == 1
    assert excerpts_for({"It runs on Linux.": 0.8, "Size: M; Price: 2": 0.2})[1] == "Size: M; Price: 2"


def test_the_rows_between_two_likely_ones_are_not_shown():
    assert "Size: M" not in " ".join(excerpts_for({"Size: S; Price: 1": 0.6, "Size: L; Price: 3": 0.4}))


SENTENCES = st.lists(
    st.sampled_from(["It is red.", "Bolts hold the lid on.", "See below:", "Wait two days."]), min_size=1, max_size=4
)
BLOCKS = st.builds(
    Block, st.sampled_from(["text", "item", "row", "code", "heading"]), SENTENCES.map(" ".join), st.just(1)
)


@given(st.lists(BLOCKS, max_size=12), st.randoms(), st.sampled_from([12, 40, 256]))
def test_each_excerpt_is_an_unbroken_stretch_of_the_document_and_the_first_has_the_key(blocks, chance, room):
    # Neighbouring sections with the same heading count as one.
    blocks = [
        Block("heading", f"Part {at}", 1) if block.kind == "heading" else block for at, block in enumerate(blocks)
    ]
    text, quotes = quotes_of([Block("text", "It starts here."), *blocks], room)
    scored = ranked(quotes, [chance.random() for _ in quotes])
    chosen = choose(scored, BUDGET)
    assert scored[0].quote in chosen[0] and len(chosen) <= BUDGET.excerpts
    assert all(
        joined(excerpt).split() == text[excerpt[0].place[1] : excerpt[-1].place[1] + len(excerpt[-1].text)].split()
        for excerpt in chosen
    )
    shown = [quote for excerpt in chosen for quote in excerpt]
    assert len(shown) == len(set(shown))
