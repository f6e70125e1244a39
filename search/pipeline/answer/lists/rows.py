"""All the rows of a table that a question selects."""

from collections import Counter
from collections.abc import Sequence, Set
from itertools import chain, zip_longest

from search.core.answer import RowCount
from search.core.conversation import MARK, own_words
from search.core.corpus import Corpus
from search.core.evidence import Evidence
from search.core.plan import Plan
from search.core.question import Filters, Question
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline.answer.lists import tables
from search.pipeline.answer.lists.conditions import Cells, Selection, select
from search.pipeline.answer.lists.listing import Listing, entries
from search.pipeline.answer.lists.tables import TOO_LONG, Row, Table, by_document, rows_in
from search.pipeline.answer.lists.wording import Wording
from search.text.terms import query_terms

_SEEDS = 3  # of the best passages, if the question asks for a list
_COMMON = 2_000  # passages; a term that is in so many does not narrow the search for a row

_UNAPPLIED = _("These words were not used to select the rows: %(words)s.")
_UNSELECTED = Message(_("Rows cannot be selected by this question, so this is not a full list."))
_NO_ROW = _("No row has all of: %(words)s.")
_SEVERAL = _("These rows come from several documents, and may overlap: %(counts)s.")
_NO_MORE = Message(_("All the matching rows have been shown."))


def list_rows(
    corpus: Corpus, question: Question, plan: Plan, wording: Wording, evidence: Sequence[Evidence]
) -> Listing | None:
    seeds = (item.passage for item in evidence[: _SEEDS if wording.enumerates else 1])
    if not (seed := next(filter(rows_in, seeds), None)):
        return None
    sample = [row for item in evidence for row in rows_in(item.passage)]
    columns = {
        label for row in sample for label, value in row.items() if MARK in wording.text or _may_hold(wording, value)
    }
    setting = wording.found_in([seed.title, seed.source, seed.heading])
    if _is_lookup(corpus, question.filters, wording, sample, columns, setting):
        return None
    table = tables.read(corpus, question.filters, wording, seed)
    selection = select(wording, [row.cells for row in table.rows], columns | {""}, table.setting)
    if seed != evidence[0].passage and not (selection.is_sure and selection.conditions):
        return None
    if not table.rows:
        return None if table.complete else Listing(confidence="low", notices=(TOO_LONG,))
    if not _is_selection(wording, selection, table):
        return Listing(confidence="low", notices=(_UNSELECTED,)) if _is_unmet(wording, selection, table) else None
    if not selection.rows:
        words = ", ".join(wording.phrases(condition.places)[0] for condition in selection.conditions)
        return Listing(confidence="low", notices=(Message(_NO_ROW, {"words": words}),)) if selection.is_sure else None
    matching = by_document([table.rows[at] for at in sorted(selection.rows)])
    wants_rows = _wants_rows(wording, selection, table.rows[0].cells, table.setting)
    if sum(map(len, matching)) == 1 and table.complete and not wants_rows:
        return None
    return _listing(corpus, question, plan, wording, selection, matching, table.complete)


def unapplied_comparison(wording: Wording, evidence: Sequence[Evidence]) -> Listing | None:
    """A warning for rows that are quoted as the closest match to "more than 500", which no row was tested for."""
    rows = rows_in(evidence[0].passage)
    stated = wording.found_in(text for row in rows for cell in row.items() for text in cell)
    if not (rows and wording.enumerates and wording.numbers and wording.comparisons - stated):
        return None
    words = ", ".join(wording.phrases(wording.comparisons | wording.numbers))
    return Listing(confidence="low", notices=(Message(_UNAPPLIED, {"words": words}),))


def _listing(
    corpus: Corpus,
    question: Question,
    plan: Plan,
    wording: Wording,
    selection: Selection,
    matching: Sequence[Sequence[Row]],
    complete: bool,
) -> Listing | None:
    """The documents take turns, so that one with many rows leaves room for the others."""
    in_turn = [row for row in chain.from_iterable(zip_longest(*matching)) if row]
    if not (unseen := _unseen(in_turn, question, plan) if plan.more else in_turn):
        return Listing(confidence="low", notices=(_NO_MORE if complete else TOO_LONG,))
    if not (shown := entries(corpus, question, ((row.layout, row.part) for row in unseen))):
        return None
    documents = [rows[0].layout.document for rows in matching]
    shown.sort(key=lambda entry: documents.index(entry.document))
    notices = [] if complete else [TOO_LONG]
    if selection.unapplied:
        notices.append(Message(_UNAPPLIED, {"words": ", ".join(wording.phrases(selection.unapplied))}))
    if len(matching) > 1:
        notices.append(Message(_SEVERAL, {"counts": ", ".join(f"{rows[0].source} ({len(rows)})" for rows in matching)}))
    sure = selection.is_sure and not notices and not _is_elliptical(question, plan, wording, selection)
    count = RowCount(len(in_turn), len(shown), len(in_turn) - len(unseen))
    return Listing(shown, "high" if sure else "low", count, frozenset(documents), tuple(notices))


def _unseen(rows: Sequence[Row], question: Question, plan: Plan) -> list[Row]:
    """Those after the earlier answers' rows. The first of these answers may be too far back to be in the history."""
    earlier = (turn.answer for turn in question.history if turn.standalone == plan.standalone)
    seen = Counter(line for answer in earlier for line in answer.splitlines())
    start = next((at for at, row in enumerate(rows) if row.text in seen), 0)
    unseen = []
    for row in rows[start:]:
        if seen[row.text]:
            seen[row.text] -= 1
        else:
            unseen.append(row)
    return unseen


def _is_elliptical(question: Question, plan: Plan, wording: Wording, selection: Selection) -> bool:
    """After another question, "And how many in Bergen?" may keep that one's conditions."""
    follows = own_words(plan.standalone) != plan.standalone if plan.more else bool(question.history)
    names_rows = wording.content.difference(*(condition.places for condition in selection.conditions))
    return follows and not (wording.enumerates and (names_rows or MARK in wording.text))


def _is_lookup(
    corpus: Corpus, filters: Filters, wording: Wording, sample: Sequence[Cells], columns: Set[str], setting: Set[int]
) -> bool:
    """Whether the evidence's rows and the keyword index show that the table need not be read."""
    selection = select(wording, sample, columns, setting)
    if not _may_select(selection):
        return not wording.enumerates
    if len(selection.rows) != 1 or _wants_rows(wording, selection, sample[min(selection.rows)], setting):
        return False
    candidates = _candidate_rows(corpus, filters, wording, selection)
    return len(select(wording, candidates, columns, setting).rows) == 1


def _wants_rows(wording: Wording, selection: Selection, row: Cells, setting: Set[int]) -> bool:
    """Whether even a single row is to be listed and counted. Otherwise it is a fact to look up."""
    asks_for_rows = wording.enumerates and selection.is_sure and not _asks_for_number(wording, row, setting)
    return wording.commands or asks_for_rows


def _candidate_rows(corpus: Corpus, filters: Filters, wording: Wording, selection: Selection) -> list[Cells]:
    """The rows of the passages that have every condition's terms, or no rows if the index cannot narrow them."""
    if len({condition.label for condition in selection.conditions}) < len(selection.conditions):
        return []  # they may be alternatives
    values = (phrase for condition in selection.conditions for phrase in wording.phrases(condition.places))
    postings = (corpus.keyword({term: 1}, filters, _COMMON) for term in query_terms(" ".join(values)))
    if not (rare := [set(passages) for passages in postings if len(passages) < _COMMON]):
        return []
    passages = corpus.passages(sorted(set.intersection(*rare)))
    return [row for passage in passages for row in rows_in(passage)]


def _may_hold(wording: Wording, value: str) -> bool:
    """Whether the column of a sampled cell is worth reading."""
    return bool(wording.found_in([value]) or (wording.numbers and any(map(str.isdigit, value))))


def _may_select(selection: Selection) -> bool:
    return selection.is_sure and any(condition.exact for condition in selection.conditions)


def _is_selection(wording: Wording, selection: Selection, table: Table) -> bool:
    """Whether the question is about the selected rows, and does not merely share a word with them."""
    if not wording.enumerates:
        return _may_select(selection)
    if wording.negations & selection.unapplied:
        return False
    if not selection.conditions:
        is_number = _asks_for_number(wording, table.rows[0].cells, table.setting)
        return selection.is_sure and bool(wording.content) and not is_number
    is_data = _is_data(table)
    if selection.is_sure or (is_data and wording.commands):
        return True
    # A table of data, and a value that is named exactly, each excuse one unknown word for every word understood.
    excuses = is_data + any(condition.exact for condition in selection.conditions)
    understood = wording.weight(wording.content - selection.unapplied)
    return excuses > 0 and excuses * understood >= wording.weight(selection.unapplied)


def _is_unmet(wording: Wording, selection: Selection, table: Table) -> bool:
    """Whether rows were clearly asked for, so that a few of them could be taken for all."""
    filters = wording.enumerates and bool(selection.unapplied & (wording.negations | wording.comparisons))
    if filters and any(condition.exact for condition in selection.conditions):
        return True
    return _is_data(table) and (wording.commands or (filters and bool(wording.numbers)))


def _is_data(table: Table) -> bool:
    """Whether the table is most of its document, and not an aside in prose."""
    layout = table.rows[0].layout
    return 2 * sum(row.part.end - row.part.start for row in table.rows if row.layout is layout) > len(layout.text)


def _asks_for_number(wording: Wording, row: Cells, setting: Set[int]) -> bool:
    """ "How many staff are there?" does not count rows, if a column has numbers of staff."""
    numeric = [label for label, value in row.items() if not any(map(str.isalpha, value))]
    return bool(wording.found_in(numeric) & wording.content - setting)
