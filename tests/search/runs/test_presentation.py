from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.core import edits as v
from search.core.answer import RowCount, Sentence
from search.core.evidence import Citation, FeedbackBoosts
from search.core.record import AppliedEdit
from search.core.redaction_rules import Policy, redact
from search.models import Collection, Run
from search.pipeline.edits.apply_answer import apply_edits
from search.runs.presentation import outline
from search.runs.presentation.plain_text import plain_text
from search.runs.presentation.related import related
from search.runs.presentation.tables import Table, as_table
from search.runs.serialization import as_json
from tests.search.excerpts import CODE, FEEDING, GEESE, KEY, PONDS, SWANS, feeding, passages, ponds, quoted, record_of

HEDGE = "This is the closest match. It may not answer your question."


def run_of(record):
    run = Run(
        collection=Collection(slug="notes"), question="When do I feed ducks?", limit=10, depth="auto", status="done"
    )
    run.record = record
    return run


def as_text(record):
    return plain_text(run_of(record), lambda said: "".join(f" [{span.passage.id}]" for span in said.spans))


EXCERPTS = f"""Ducks graze. {KEY} Never give them bread. [1]

1. Fill the bowl. Use cold water.
2. Call them. [1]

{CODE}
[1]

Duck guide › Other birds › Geese

Feed geese at dusk. [2]"""


def test_a_sure_answer_leads_with_its_key_sentence():
    assert as_text(feeding()) == f"Duck guide › Feeding\n\n{KEY} [1]\n\nIn context\n\n{EXCERPTS}"


def test_a_closest_match_is_hedged_and_says_nothing_twice():
    assert as_text(feeding(confidence="low")) == f"{HEDGE}\n\nDuck guide › Feeding\n\n{EXCERPTS}"


def test_a_mark_opens_just_the_words_before_it():
    _lead, excerpt, _geese = outline.sections(feeding())
    assert [span.passage.text[span.start : span.end] for span in excerpt.spans] == [
        f"Ducks graze. {KEY} Never give them bread.",
        "1. Fill the bowl. Use cold water.\n2. Call them.",
        CODE,
    ]
    assert len(outline.sections(ponds())[0].spans) == 2


def test_words_that_recur_in_an_excerpt_are_cited_where_they_stand():
    source = "Go left. Stop.\n\nGo right. Stop."
    (section,) = outline.sections(record_of(quoted(passages(source=source)[1], 1), source=source))
    assert [(span.start, span.end) for span in section.spans] == [(0, 14), (16, 31)]


def test_headings_are_a_list_under_the_heading_that_they_share():
    names = {GEESE: "Geese", SWANS: "Swans"}
    headings = [Sentence(name, "source", (Citation(pk, name),), "\n", kind="heading") for pk, name in names.items()]
    assert as_text(record_of(headings)) == "Duck guide › Other birds\n\n- Geese [2]\n- Swans [3]"
    (section,) = outline.sections(record_of([replace(headings[0], key=True), headings[1]]))
    assert not any(line.key for line in section.blocks[0].lines)


@pytest.mark.parametrize("confidence", ["high", "low"])
def test_a_rewritten_sentence_keeps_its_place_in_its_excerpt(confidence):
    record = feeding(confidence=confidence)
    edits = [
        AppliedEdit(f"e{at}", v.RewriteSentence(sentence=said.id, text=text), "run", at, sentence=said)
        for at, text in {0: "At noon.", 7: "Not code.", 8: "Geese fast."}.items()
        for said in [record.sentences[at]]
    ]
    *_, first, second = outline.sections(replace(record, sentences=apply_edits(record.sentences, edits)))
    assert first.blocks[0].lines[0].text == "Ducks graze. At noon. Never give them bread."
    assert [block.form for block in first.blocks] == ["paragraph", "list", "paragraph"]
    assert (second.excerpt, second.path, second.blocks[0].lines[0].text) == (2, (), "Geese fast.")


def test_related_sections_are_distinct_unquoted_and_not_dismissed():
    record = feeding()
    feeding_, geese, swans, pond = record.evidence
    assert [passage.id for passage in related(record)] == [SWANS, PONDS]
    twins = [replace(item, passage=replace(item.passage, id=item.passage.id + 10)) for item in record.evidence]
    assert [passage.id for passage in related(replace(record, evidence=(*record.evidence, *twins)))] == [SWANS, PONDS]
    assert not related(
        replace(record, evidence=(feeding_, geese, replace(swans, grade=0), replace(pond, deleted=True)))
    )
    excluded = AppliedEdit("e", v.Exclude(passage=SWANS), "run", passage=swans.passage)
    assert not related(replace(record, edits=(excluded,), recalled=FeedbackBoosts(unwanted=(PONDS,))))
    assert not related(replace(record, sentences=(), abstained=True))


def answer_json(record, monkeypatch):
    monkeypatch.setattr("search.runs.staleness.notices", lambda run: [])
    run = run_of(record)
    run.created = "2026-01-01T00:00:00Z"
    return as_json(run)["answer"]


def test_the_api_keeps_remarks_and_paths_out_of_the_text(monkeypatch):
    record = feeding(confidence="low")
    answer = answer_json(record, monkeypatch)
    assert (answer["text"], answer["confidence"], answer["hedge"]) == (record.answer, "low", HEDGE)
    assert [(said["kind"], said["key"], said["excerpt"]) for said in answer["sentences"][:3]] == [
        ("text", True, 0),
        ("text", False, 1),
        ("text", True, 1),
    ]
    place = {"document": 1, "source": "guide.md", "title": "Duck guide"}
    assert answer["path"] == answer["excerpts"][0]["path"] == ["Duck guide", "Feeding"]
    assert answer["excerpts"][0]["passage"] == FEEDING
    geese = {"passage": GEESE, "path": ["Duck guide", "Other birds", "Geese"], "number": 2, "sentences": ["s9"]}
    assert answer["excerpts"][1] == place | geese
    assert answer["related"][1] == place | {"passage": PONDS, "path": ["Duck guide", "Ponds"]}
    assert answer_json(ponds(rows=RowCount(9, 2)), monkeypatch)["rows"] == {"matching": 9, "shown": 2}
    refusal = answer_json(record_of([], abstained=True), monkeypatch)
    assert (refusal["confidence"], refusal["hedge"], refusal["related"]) == ("low", "", [])


def test_a_restricted_document_leaves_no_heading(monkeypatch):
    hidden = redact(feeding(confidence="low"), Policy("When?", {1}, restricted=True))
    answer = answer_json(hidden, monkeypatch)
    assert (answer["path"], answer["excerpts"], answer["related"], answer["hedge"]) == ([], [], [], "")


@pytest.mark.parametrize(
    ("rows", "table"),
    [
        (["A: 1; C: 3", "A: 4; B: x; y; C: 6"], Table(["A", "B", "C"], [["1", "", "3"], ["4", "x; y", "6"]])),
        (["Oslo; 2020: 5", "Bergen; 2020: 7"], Table(["", "2020"], [["Oslo", "5"], ["Bergen", "7"]])),
        (["Name: Ada", "Age: 36"], None),
        (["A: 1; B: 2", "C: 1; D: 2"], None),
        (["1; 2", "3; 4"], None),
    ],
)
def test_rows_make_a_table_only_if_their_labels_agree(rows, table):
    assert as_table(rows) == table


@given(st.lists(st.lists(st.sampled_from(["a", "b", "中", ": ", "; ", ";"]), max_size=10).map("".join), max_size=4))
def test_a_table_loses_no_word_of_a_row(rests):
    rows = [f"Id: 1; {rest}" for rest in rests]
    if table := as_table(rows):
        for row, cells in zip(rows, table.rows, strict=True):
            shown = "".join(label + cell for label, cell in zip(table.labels, cells, strict=True) if cell)
            assert sorted(filter(str.isalnum, shown)) == sorted(filter(str.isalnum, row))
