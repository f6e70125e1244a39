"""A run's answer as Markdown with numbered sources. It only ever grows, since a chat stream can take nothing back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import urljoin

from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from search.core.answer import Sentence
from search.core.evidence import Citation
from search.models import Run
from search.pages.presenters.citations import Quote
from search.pages.presenters.code import guess_language
from search.pages.presenters.prose import marked
from search.pages.presenters.runs import Turn
from search.runs.presentation import outline, remarks
from search.runs.presentation.outline import Block, Line, Section, Statement
from search.runs.presentation.tables import Table, as_table
from whetstone.integrations.markdown import escape_text, fenced, link, sanitize_markdown, table_cell
from whetstone.integrations.written_markdown import rewrite_markdown

RULE = "\n\n---\n\n"


@dataclass(frozen=True)
class Reference:
    """What `[number]` stands for. Open WebUI takes the n-th distinct URL and title, so no two share either."""

    number: int
    quote: Quote
    url: str
    title: str


@dataclass(frozen=True)
class Cited:
    reference: Reference
    start: int  # of what it stands for, in the Markdown
    end: int


class Writer:
    def __init__(self, origin: str) -> None:
        self.origin, self.text = origin, ""
        self.cited: list[Cited] = []
        self.references: dict[str, Reference] = {}  # by URL, in the order of their numbers
        self._said: tuple[Sentence, ...] = ()
        self._uncited_from: int | None = None  # where the text starts that the next mark stands for

    def url_of(self, run: Run) -> str:
        return urljoin(self.origin, reverse("run", args=[run.pk]))

    def more(self, run: Run) -> str:
        """What is new since the last call, in the question's language. A run that is done is given only once.

        A model's sentences are given as they come. Quoted ones wait for the end, since their layout depends on all.
        """
        turn, before = Turn(run), len(self.text)
        sentences, done = run.record.sentences, run.status == Run.Status.DONE
        with translation.override(turn.question_language):
            if sentences[: len(self._said)] != self._said:
                self._said = ()
                warning = _("Disregard the above. The answer starts again here.")
                self.text += f"\n\n*{warning}*{RULE}"
            ready = sentences if done else tuple(takewhile(lambda sentence: sentence.origin == "model", sentences))
            if ready and not self._said:
                credit, missing = escape_text(remarks.credit(run)), escape_text(remarks.missing_words(run))
                told = (credit, turn.hedge, missing, turn.row_count)
                self.text += "".join(f"*{remark}*\n\n" for remark in told if remark)
            if done and not self._said:
                self._add_sections(turn)
            else:
                self._add_flow(turn, outline.statements(run.record)[len(self._said) : len(ready)], not self._said)
            self._said = ready
            if done:
                self._close(turn)
        return self.text[before:]

    def _add_sections(self, turn: Turn) -> None:
        sections = outline.sections(turn.record, mark_each_block=False)  # each mark takes a line in the footer
        for at, section in enumerate(sections):
            self.text += "\n\n" if at else ""
            if section.path and not section.continues:
                self.text += f"**{escape_text(' '.join(section.title.split()))}**\n\n"
            elif section.continues and not sections[at - 1].excerpt:
                self.text += f"*{remarks.in_context(turn.run)}*\n\n"
            self._add_blocks(turn, section)

    def _add_blocks(self, turn: Turn, section: Section) -> None:
        for at, block in enumerate(section.blocks):
            self.text += "\n\n" if at else ""
            first = block.lines[0]
            if block.form == "flow":
                self._add_flow(turn, first.statements, opens=True)
            elif block.form == "code":
                self._append(fenced(first.text, guess_language(first.text)))
                self.text += self._line_marks(turn, first).replace(" ", "\n", 1)
            elif block.form == "rows" and (table := as_table([line.text for line in block.lines])):
                self._add_table(turn, table, block)
            elif block.form in ("list", "rows"):
                self._add_list(turn, block)
            else:
                self._add_line(turn, first)

    def _add_flow(self, turn: Turn, said: Sequence[Statement], opens: bool) -> None:
        for at, statement in enumerate(said):
            sentence = statement.sentence
            self.text += sentence.gap.lstrip() if opens and not at else sentence.gap
            if not sentence.is_markdown:
                self._append(escape_text(sentence.text), alone=True)
                self.text += self._marks(turn, statement)
                continue
            text = (rewrite_markdown if sentence.whole_answer else sanitize_markdown)(sentence.text)
            self._append(text, alone=True)
            if marks := self._marks(turn, statement):
                self.text = self.text.removesuffix(text) + marked(text, marks)

    def _add_line(self, turn: Turn, line: Line) -> None:
        for at, statement in enumerate(line.statements):
            sentence = statement.sentence
            text = escape_text(sentence.text)
            if at:  # emphasis that starts or ends with punctuation needs a space beside it
                is_beside_key = sentence.key or line.statements[at - 1].sentence.key
                self.text += "  \n" if "\n" in sentence.gap else " " if sentence.gap or is_beside_key else ""
            self._append(f"**{text}**" if sentence.key else text)
            self.text += self._marks(turn, statement)

    def _add_list(self, turn: Turn, block: Block) -> None:
        """Markdown counts on by itself, unless another delimiter starts a new list."""
        delimiter, expected = ".", None
        for at, line in enumerate(block.lines):
            if expected is not None and line.number not in (None, expected):
                delimiter = ")" if delimiter == "." else "."
            expected = None if line.number is None else line.number + 1
            self.text += ("\n" if at else "") + ("- " if line.number is None else f"{line.number}{delimiter} ")
            self._add_line(turn, line)

    def _add_table(self, turn: Turn, table: Table, block: Block) -> None:
        self.text += f"| {' | '.join(map(table_cell, table.labels))} |\n|{'---|' * len(table.labels)}"
        for line, cells in zip(block.lines, table.rows, strict=True):
            self.text += "\n| "
            self._append(" | ".join(map(table_cell, cells)))
            self.text += f"{self._line_marks(turn, line)} |"

    def _append(self, text: str, alone: bool = False) -> None:
        """The next mark stands for this text `alone`, or also for what has come since the last mark."""
        if self.text.endswith(("]", "!")) and text.startswith(("(", "[")):  # together they would make a link
            self.text += " "
        if alone or self._uncited_from is None:
            self._uncited_from = len(self.text)
        self.text += text

    def _line_marks(self, turn: Turn, line: Line) -> str:
        return self._numbers([quote for statement in line.statements for quote in turn.quotes_of(statement)])

    def _marks(self, turn: Turn, statement: Statement) -> str:
        marks = self._numbers(turn.quotes_of(statement))
        if statement.sentence.unsupported:
            marks += f" [{_('No source')}]"
        if statement.sentence.is_rewritten:
            marks += " [{}]".format(_("User's wording"))
            self._uncited_from = None
        return marks

    def _numbers(self, quotes: Sequence[Quote]) -> str:
        """For the text that has just been written."""
        references = [self._refer_to(quote) for quote in quotes]
        if references and self._uncited_from is not None:
            self.cited += (Cited(reference, self._uncited_from, len(self.text)) for reference in references)
            self._uncited_from = None
        return "".join(f" [{number}]" for number in dict.fromkeys(reference.number for reference in references))

    def _refer_to(self, quote: Quote) -> Reference:
        url = urljoin(self.origin, quote.url)
        if url not in self.references:
            number, title = len(self.references) + 1, quote.source.name
            while any(earlier.title == title for earlier in self.references.values()):
                title += f" ({number})"
            self.references[url] = Reference(number, quote, url, title)
        return self.references[url]

    def _close(self, turn: Turn) -> None:
        record = turn.record
        if record.abstained:
            self.text += _("The answer is not in these documents.")
            if turn.missing:
                self.text += f" {_('The nearest passages say nothing of:')} {escape_text(', '.join(turn.missing))}"
        for conflict in () if record.abstained else record.conflicts:
            self.text += f"\n\n**{_('The sources disagree')}**\n"
            for side in conflict.sides:
                self.text += "\n- "
                self._append(escape_text(side.value), alone=True)
                self.text += self._numbers(_quotes(turn, side.citations))
        self.text += RULE + "\n\n".join(self._footer(turn))

    def _footer(self, turn: Turn) -> Iterator[str]:
        if turn.record.from_memory:
            yield "> " + _("From the language model's memory, not from your documents.")
        if notices := [notice.translated() for notice in (*turn.cautions, *turn.record.notices)]:
            yield "> " + escape_text(" ".join(" ".join(notices).split()))
        if self.references:
            yield "  \n".join(
                f"[{reference.number}] {link(_name(reference.quote), reference.url)}"
                for reference in self.references.values()
            )
        if related := [link(source.path, urljoin(self.origin, f"{source.url}#quote")) for source in turn.related]:
            yield "\n- ".join([_("Related sections"), *related])
        yield link(_("Open or correct this answer"), self.url_of(turn.run))


def _quotes(turn: Turn, citations: Sequence[Citation]) -> list[Quote]:
    sources = {source.passage.id: source for source in turn.passages if not source.evidence.deleted}
    return [
        Quote("", source, at, at + len(citation.quote))
        for citation in citations
        if (source := sources.get(citation.passage)) and (at := source.passage.text.find(citation.quote)) >= 0
    ]


def _name(quote: Quote) -> str:
    page = _("Page %(page)s") % {"page": quote.page} if quote.page else ""
    home = quote.source.collection.name if quote.source.collection else ""
    return " · ".join(filter(None, [home, quote.source.name, quote.source.heading, page]))
