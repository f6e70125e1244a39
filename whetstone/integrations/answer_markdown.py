"""A run's answer as Markdown with numbered sources. It only ever grows, since a chat stream can take nothing back."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urljoin

from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from search.core.answer import Sentence
from search.core.evidence import Citation
from search.models import Run
from search.pages.presenters.citations import Quote
from search.pages.presenters.prose import marked
from search.pages.presenters.runs import Turn
from whetstone.integrations.markdown import escape_text, link, sanitize_markdown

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
    start: int  # of the sentence, in the Markdown
    end: int


class Writer:
    def __init__(self, origin: str) -> None:
        self.origin, self.text = origin, ""
        self.cited: list[Cited] = []
        self.references: dict[str, Reference] = {}  # by URL, in the order of their numbers
        self._said: tuple[Sentence, ...] = ()

    def url_of(self, run: Run) -> str:
        return urljoin(self.origin, reverse("run", args=[run.pk]))

    def more(self, run: Run) -> str:
        """What is new since the last call, in the question's language. A run that is done is given only once."""
        turn, before = Turn(run), len(self.text)
        sentences = run.record.sentences
        with translation.override(turn.question_language):
            if sentences[: len(self._said)] != self._said:
                self._said = ()
                warning = _("Disregard the above. The answer starts again here.")
                self.text += f"\n\n*{warning}*{RULE}"
            for at, sentence in enumerate(sentences[len(self._said) :], len(self._said)):
                self.text += sentence.gap if at else sentence.gap.lstrip()
                self._add(turn, sentence)
            self._said = sentences
            if run.status == Run.Status.DONE:
                self._close(turn)
        return self.text[before:]

    def _add(self, turn: Turn, sentence: Sentence) -> None:
        text = sanitize_markdown(sentence.text) if sentence.origin == "model" else escape_text(sentence.text)
        if self.text.endswith(("]", "!")) and text.startswith(("(", "[")):  # together they would make a link
            self.text += " "
        marks = self._marks(turn, sentence.citations, len(text))
        if sentence.unsupported:
            marks += f" [{_('No source')}]"
        if sentence.origin == "user":
            marks += " [{}]".format(_("User's wording"))
        self.text += marked(text, marks) if marks and sentence.origin == "model" else text + marks

    def _marks(self, turn: Turn, citations: tuple[Citation, ...], length: int) -> str:
        """For the text of that length that comes next."""
        sources = {source.passage.id: source for source in turn.passages if not source.evidence.deleted}
        numbers = []
        for citation in citations:
            if (source := sources.get(citation.passage)) and (at := source.passage.text.find(citation.quote)) >= 0:
                reference = self._refer_to(Quote("", source, at, at + len(citation.quote)))
                numbers.append(reference.number)
                self.cited.append(Cited(reference, len(self.text), len(self.text) + length))
        return "".join(f" [{number}]" for number in dict.fromkeys(numbers))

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
                value = escape_text(side.value)
                self.text += value + self._marks(turn, side.citations, len(value))
        self.text += RULE + "\n\n".join(self._footer(turn))

    def _footer(self, turn: Turn) -> Iterator[str]:
        if turn.record.from_memory:
            yield "> " + _("From the language model's memory, not from your documents.")
        if notices := [notice.translated() for notice in turn.record.notices]:
            yield "> " + escape_text(" ".join(" ".join(notices).split()))
        if self.references:
            yield "  \n".join(
                f"[{reference.number}] {link(_name(reference.quote), reference.url)}"
                for reference in self.references.values()
            )
        yield link(_("Open or correct this answer"), self.url_of(turn.run))


def _name(quote: Quote) -> str:
    page = _("Page %(page)s") % {"page": quote.page} if quote.page else ""
    return " · ".join(filter(None, [quote.source.name, quote.source.heading, page]))
