from dataclasses import replace

from feedback.debug.blame import stage_at_fault
from search.core import edits as v
from search.core.answer import Sentence
from search.core.evidence import Citation
from search.core.record import AppliedEdit, Record
from tests.feedback.driving import STAFF

WRONG, RIGHT = "Geese fly south in autumn.", "Ducks eat grass and small snails."
SEARCH, PIN, STYLE = v.AddSubquery(text="ducks"), v.Pin(passage=1), v.Restyle(length="short")
REWRITE = v.RewriteSentence(sentence="s1", text="x")


def versions(*steps):
    """Each step is an edit, or None to undo the last, and the answer after it."""
    records = [Record(sentences=(Sentence(WRONG, "source"),))]
    for at, (edit, answer) in enumerate(steps):
        edits = (*records[-1].edits, AppliedEdit(str(at), edit, str(at))) if edit else records[-1].edits[:-1]
        records.append(Record(sentences=(Sentence(answer, "source"),), edits=edits))
    return records


def test_the_edit_that_mended_it_is_blamed_and_not_the_first_or_the_last():
    polished = "Ducks eat grass and tiny snails."
    assert stage_at_fault(versions((SEARCH, "Swans hiss."), (PIN, RIGHT), (REWRITE, polished))) == "evidence"
    assert stage_at_fault(versions((PIN, WRONG), (SEARCH, RIGHT), (STYLE, "Grass."))) == "plan"
    assert stage_at_fault(versions((PIN, WRONG), (REWRITE, RIGHT))) == "answer"


def test_an_edit_that_only_removes_is_blamed_if_nothing_new_came():
    assert stage_at_fault(versions((SEARCH, WRONG), (v.Exclude(passage=1), ""))) == "evidence"


def test_ratings_and_undone_edits_blame_nothing():
    assert stage_at_fault(versions((v.Rate(value=-1), WRONG))) is None
    assert stage_at_fault(versions((PIN, RIGHT), (None, WRONG))) is None
    assert stage_at_fault(versions((PIN, RIGHT), (None, WRONG), (SEARCH, RIGHT))) == "plan"


def test_other_words_from_the_passage_that_was_first_blame_the_answer(offices, ask):
    found = ask(offices, STAFF).record
    first, second = (item.passage for item in found.evidence[:2])

    def version(text, source, *edits, order=found.evidence):
        sentence = Sentence(text, "source", citations=(Citation(source.id, source.text),))
        applied = (AppliedEdit(str(at), edit, str(at), passage=source) for at, edit in enumerate(edits))
        evidence = tuple(replace(item, kept=True, pinned=bool(edits) and item.passage == source) for item in order)
        return Record(evidence=evidence, sentences=(sentence,), edits=tuple(applied))

    start, pin = version(WRONG, first), v.Pin(passage=first.id)
    assert stage_at_fault([start, version(RIGHT, first, pin)]) == "answer"
    assert stage_at_fault([start, version(RIGHT, first, v.Label(passage=first.id, grade=2))]) == "answer"
    assert stage_at_fault([version(f"{RIGHT} {WRONG}", first), version(RIGHT, first, pin)]) == "answer"
    assert stage_at_fault([start, version(RIGHT, first, SEARCH)]) == "plan"

    move, pin = v.MovePassage(passage=second.id, position=0), v.Pin(passage=second.id)
    swapped = found.evidence[1::-1]
    assert stage_at_fault([start, version(RIGHT, second, pin, order=swapped)]) == "evidence"
    moved = version(WRONG, second, move, order=swapped)
    assert stage_at_fault([start, moved, version(RIGHT, second, move, pin, order=swapped)]) == "evidence"
