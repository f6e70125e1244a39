"""An answerer that calculates where the question is a query over a table, and leaves the rest to another."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from search.core.answer import Fallback, Prompted, RowCount, Sentence
from search.core.corpus import Corpus
from search.core.evidence import Citation, Evidence
from search.core.glossary import NO_GLOSSARY, Glossary
from search.core.plan import Plan
from search.core.protocols import Answerer, Output
from search.core.question import Question
from search.inference.chat.model import ChatModel
from search.messages import Message, Problem
from search.messages import gettext_noop as _
from search.pipeline.answer.calculation.proposal import query_prompt, read_query
from search.pipeline.answer.calculation.query import Result, TableQuery, run
from search.pipeline.answer.calculation.totals import total_rows
from search.pipeline.answer.further_sources import Borrowed
from search.pipeline.answer.lists import tables
from search.pipeline.answer.lists.listing import Listing, entries
from search.pipeline.answer.lists.tables import Row, Table
from search.pipeline.answer.lists.wording import Wording
from search.text.language import is_chinese

_SEEDS = 2  # of the best passages, that may be the table's
_FEWEST_ROWS = 3
_CITED = 3  # rows, by a result itself. All of them are listed below it
_SHEET = "(sheet)"  # a further column, where rows come from several sheets, sections or documents
_NAMED_SHEETS = 12
_NAMES = {  # in English and in Chinese
    "list": ("Rows", "行数"),
    "count": ("Number of rows", "行数"),
    "sum": ("Sum of {}", "{}的总和"),
    "average": ("Average of {}", "{}的平均值"),
    "max": ("Highest {}", "{}的最大值"),
    "min": ("Lowest {}", "{}的最小值"),
}
_BLANK = ("(blank)", "（空白）")
_SIGNS = {"!=": "≠", "<=": "≤", ">=": "≥"}
_COMPUTED = Message(_("The language model chose the rows and the column. Whetstone worked out the result."))
_MIXED = _("The result takes several sheets or sections together, which may overlap: %(counts)s.")
_NOT_COMPUTED = _("Nothing was calculated, so the answer may not cover the whole table.")


@dataclass(frozen=True)
class CalculatingAnswerer:
    answerer: Answerer
    llm: ChatModel
    corpus: Corpus
    glossary: Glossary = NO_GLOSSARY

    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Output]:
        outputs: list[Output] = []
        if table := self._table(question, plan, evidence):
            rows = [row for own in tables.by_document(table.rows) for row in own]
            try:
                outputs = self._calculate(question, plan, rows, table.complete)
            except Problem as problem:
                yield from self._without_calculation(question, plan, evidence, rows, problem)
                return
        yield from outputs or self.answerer.answer(question, plan, evidence)

    def _without_calculation(
        self, question: Question, plan: Plan, evidence: Sequence[Evidence], rows: Sequence[Row], problem: Problem
    ) -> Iterator[Output]:
        """The problem may quote a cell of any of the table's documents."""
        documents = frozenset(row.layout.document for row in rows)
        yield Borrowed(documents)
        try:
            yield from self.answerer.answer(question, plan, evidence)
        except Problem:  # as when the model does the sum itself. What was yielded is then dropped
            raise (problem if len(documents) == 1 else Problem(_NOT_COMPUTED)) from None
        yield Fallback(_NOT_COMPUTED, cause=problem.message)

    def _table(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Table | None:
        """With every sheet that has its columns, since it is for the query to choose among them."""
        seed = next((item.passage for item in evidence[:_SEEDS] if tables.rows_in(item.passage)), None)
        if not seed or question.depth == "fast" or plan.summary or plan.is_chain or plan.more or question.flags:
            return None
        table = tables.read(self.corpus, question.filters, Wording(""), seed)
        return table if len(table.rows) >= _FEWEST_ROWS else None

    def _calculate(self, question: Question, plan: Plan, rows: Sequence[Row], is_whole: bool) -> list[Output]:
        """Nothing, if the question is no such query. Raises Problem."""
        has_sheets = len({row.setting for row in rows}) > 1
        cells = [{**row.cells, _SHEET: row.sheet} if has_sheets else row.cells for row in rows]
        prompt = query_prompt(
            self.glossary.annotate(plan.standalone), rows[0].setting[0], cells, self.llm.context_tokens
        )
        if (query := read_query(self.llm.complete(prompt))).operation == "none":
            return []
        if not is_whole:
            raise Problem(tables.TOO_LONG.template)
        if not (results := run(query, cells, total_rows([row.cells for row in rows]))):
            raise Problem(_("No row has all of: %(words)s."), words=_conditions(query, chinese=False))
        used = [rows[at] for result in results for at in result.rows]
        # Each result's first rows are shown, however many the others have.
        first = [rows[at] for result in results for at in result.rows[: 1 if query.group_by else _CITED]]
        blocks = {(row.layout.document, row.part): (row.layout, row.part) for row in (*first, *used)}
        shown = entries(self.corpus, question, blocks.values())
        if not shown or self._is_partly_dismissed(used, question):
            return []
        shown.sort(key=lambda entry: (entry.document, entry.part.start))
        sheets, read = Counter(row.sheet for row in used), frozenset(row.layout.document for row in rows)
        counts = ", ".join(f"{sheet} ({count})" for sheet, count in sheets.most_common(_NAMED_SHEETS))
        mixed = (Message(_MIXED, {"counts": counts}),) if len(sheets) > 1 and _SHEET not in query.columns else ()
        listing = Listing(shown, "low" if mixed else "high", RowCount(len(used), len(shown)), read, mixed)
        said = list(_sentences(query, results, rows, listing, is_chinese(question.text)))
        return [Prompted(prompt.system, prompt.user), listing, *said, *listing.sentences(said), _COMPUTED, *mixed]

    def _is_partly_dismissed(self, rows: Sequence[Row], question: Question) -> bool:
        """A total must not rest on a passage that the user has turned down."""
        return any(
            row.layout.document == passage.document and 0 <= row.part.start - passage.start < len(passage.text)
            for passage in self.corpus.passages(sorted(question.dismissed))
            for row in rows
        )


def _sentences(
    query: TableQuery, results: Sequence[Result], rows: Sequence[Row], listing: Listing, chinese: bool
) -> Iterator[Sentence]:
    """The query is spelt out, so that a reader can see whether it is what they asked."""
    quotes = {(entry.document, entry.part): entry.quotes for entry in listing.entries}
    name, conditions = _NAMES[query.operation][chinese].format(query.column), _conditions(query, chinese)
    if query.group_by:
        name = f"按{query.group_by}分组的{name}" if chinese else f"{name} by {query.group_by}"
    name = _escaped(name + ((f"（{conditions}）" if chinese else f" where {conditions}") if conditions else ""))
    colon = "：" if chinese else ": "
    if query.group_by:
        yield Sentence(name + colon.strip(), "model", gap="")
    for at, result in enumerate(results):
        cited = (quotes.get((rows[row].layout.document, rows[row].part), ()) for row in result.rows[:_CITED])
        citations = tuple(Citation(passage.id, quote) for own in cited for passage, quote in own)
        group = _escaped(result.group) or _BLANK[chinese]
        label, gap = (f"- {group}", "\n" if at else "\n\n") if query.group_by else (name, "")
        yield Sentence(f"{label}{colon}**{_escaped(result.value)}**", "model", citations, gap)


def _conditions(query: TableQuery, chinese: bool) -> str:
    both, either, contains = ("，且 ", " 或 ", "包含") if chinese else (" and ", " or ", "contains")
    signs = _SIGNS | {"contains": contains}
    return both.join(f"{one.column} {signs.get(one.test, one.test)} {either.join(one.values)}" for one in query.where)


def _escaped(text: str) -> str:
    """So that it stays text in Markdown."""
    return re.sub(r"([\\`*_\[\]<>&|~#!])", r"\\\1", " ".join(text.split()))
