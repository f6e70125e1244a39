from feedback.debug.blame import stage_at_fault
from search.core import edits as v
from search.core.answer import Sentence
from search.core.record import AppliedEdit, Record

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
