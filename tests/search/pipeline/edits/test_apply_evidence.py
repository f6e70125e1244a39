from hypothesis import given
from hypothesis import strategies as st

from search.core import edits as v
from search.core.evidence import Evidence
from search.core.passage import Passage
from search.core.record import AppliedEdit
from search.pipeline.edits.apply_evidence import apply_edits

PASSAGES = [Passage(pk, pk, f"doc{pk}", "", "", f"Text {pk}.") for pk in range(10)]
RANKED = [Evidence(passage, 1 - passage.id / 10, kept=passage.id < 3) for passage in PASSAGES[:8]]
IDS, PLACES = st.integers(0, 9), st.integers(0, 5)
EDITS = st.one_of(
    st.builds(v.Pin, passage=IDS),
    st.builds(v.Exclude, passage=IDS),
    st.builds(v.Label, passage=IDS, grade=st.integers(0, 2)),
    st.builds(v.MovePassage, passage=IDS, position=PLACES),
    st.builds(v.Cut, position=PLACES),
)


def after(edits):
    applied = [AppliedEdit("", e, "", passage=PASSAGES[e.passage] if hasattr(e, "passage") else None) for e in edits]
    listed = apply_edits(RANKED, applied, 6)
    return [item.passage.id for item in listed], [item.passage.id for item in listed if item.kept]


@given(st.lists(EDITS, max_size=6), EDITS)
def test_the_latest_edit_does_what_it_says_whatever_came_before(earlier, edit):
    order, kept = after([*earlier, edit])
    assert len(set(order)) == len(order)
    match edit:
        case v.Pin() | v.Label(grade=2):
            assert edit.passage in kept or (isinstance(edit, v.Label) and edit.passage not in order)
        case v.Exclude():
            assert edit.passage not in order
        case v.Label(grade=0):
            assert edit.passage not in kept
        case v.MovePassage(position=0):
            assert order[0] == kept[0] == edit.passage
        case v.Cut():
            assert set(order[: edit.position]) <= set(kept)


@given(st.lists(EDITS, max_size=6), IDS)
def test_a_pin_or_an_exclusion_holds_through_edits_of_other_passages(later, pk):
    later = [edit for edit in later if getattr(edit, "passage", None) != pk]
    assert pk in after([v.Pin(passage=pk), *later])[1]
    assert pk not in after([v.Exclude(passage=pk), *later])[0]
