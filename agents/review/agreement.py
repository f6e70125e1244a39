"""Whether a user agreed with a proposal. To accept one is to make its edits, so all but a dismissal is in the log."""

from collections.abc import Sequence, Set

from agents.models import Proposal
from feedback.log.judgments import latest_relevance
from feedback.models import Event
from search.core import edits as v
from search.text.terms import query_terms

_SAME_SEARCH = 0.8  # the share of terms that two searches have in common


def user_agreed(
    proposal: Proposal, events: Sequence[Event], undone: Set[str], taken_back: Sequence[Event]
) -> bool | None:
    """`events` are the user's standing ones, oldest first, and `taken_back` their others. `undone` are edits' ids."""
    said = [agreed for edit in proposal.edits if (agreed := _agrees(edit, events)) is not None]
    if said:
        return any(said)
    turned_down = proposal.dismissed or any(_agrees(edit, taken_back) for edit in proposal.edits)
    return False if (turned_down and not proposal.asks) or not undone.isdisjoint(proposal.applied) else None


def was_answered(proposal: Proposal, events: Sequence[Event]) -> bool:
    return any(_agrees(edit, events) is not None for edit in proposal.edits)


def _agrees(edit: v.Edit, events: Sequence[Event]) -> bool | None:
    """None if they did nothing about that passage, style or stage."""
    match edit:
        case v.Label():
            value = latest_relevance(events).get(edit.passage)
            return None if value is None else (value > 0.5) == bool(edit.grade)
        case v.Restyle():
            wanted = {name: value for event in events if event.kind == "style" for name, value in event.data.items()}
            same = [wanted[name] == value for name, value in edit.given.items() if name in wanted]
        case v.AddSubquery() | v.RewriteSubquery():
            ours = set(query_terms(edit.text))
            theirs = (set(query_terms(e.data.get("text", ""))) for e in events if e.kind.endswith("_subquery"))
            same = [len(ours & terms) >= _SAME_SEARCH * len(ours | terms) for terms in theirs]
        case v.FlagSentence():
            same = [event.data["sentence"] == edit.sentence for event in events if event.kind.endswith("_sentence")]
        case _:
            same = []
    return any(same) if same else None
