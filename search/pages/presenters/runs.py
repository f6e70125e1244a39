"""A run as its page shows it: numbered sources, and an answer whose marks point into them."""

from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from search.core.answer import Sentence
from search.core.passage import Passage
from search.messages import Message
from search.models import Collection, Run
from search.pages.forms.answering import AnswerForm
from search.pages.forms.asking import DEPTHS, style_chips
from search.pages.presenters import blocks, prose, steps
from search.pages.presenters.authority import Authority
from search.pages.presenters.citations import Quote, Source
from search.pipeline.answer import answerability
from search.pipeline.edits import apply_answer
from search.runs import staleness
from search.runs.actions import Asker
from search.runs.presentation import outline, remarks
from search.runs.presentation.outline import Block, Line, Section, Statement
from search.runs.presentation.plain_text import plain_text
from search.runs.presentation.related import related


@dataclass(frozen=True)
class Part:
    """A section of the answer, ready to be shown."""

    section: Section
    html: SafeString
    url: str  # of its first words in the reader
    stands_out: bool


class Turn:
    """Only one that has a viewer offers corrections."""

    def __init__(self, run: Run, viewer: Asker | None = None) -> None:
        self.authority = Authority(viewer, run) if viewer else None
        self.run, self.record = run, run.record
        self.running = run.status == Run.Status.RUNNING
        self.failed = run.status == Run.Status.FAILED
        self.depth = DEPTHS[run.depth][0] if run.depth != "auto" else ""
        self.styles = [label for _name, _value, label in style_chips(run.style)]
        self.rating = apply_answer.rating(self.record.edits)
        self.question_language = remarks.question_language(run)
        self.hedge, self.row_count = remarks.hedge(run), remarks.row_count(run)

    @cached_property
    def notices(self) -> list[Message]:
        return staleness.standing_notices(self.run)

    @cached_property
    def cautions(self) -> list[Message]:
        return staleness.cautions(self.run)

    @cached_property
    def passages(self) -> list[Source]:
        """Those given to the answerer come first, so numbers are settled before the answer starts."""
        ranked = sorted(self.record.evidence or (), key=lambda item: not item.kept)
        return [
            Source(number, item, self.url_of(item.passage), self._homes.get(item.passage.document))
            for number, item in enumerate(ranked, 1)
        ]

    @cached_property
    def _homes(self) -> dict[int, Collection]:
        return self.run.collection_by_document() if self.run.is_federated else {}

    @property
    def shows_question_publicly(self) -> bool:
        """Whether an answer that is written here may be saved in a public collection."""
        return any(collection.public for collection in (self.run.collection, *self._homes.values()))

    @property
    def sources(self) -> list[Source]:
        return [source for source in self.passages if source.evidence.kept]

    @property
    def cited(self) -> list[Source]:
        return [source for source in self.passages if source.passage in self.record.cited]

    @property
    def citable(self) -> list[Source]:
        return list(self._sources.values())

    @property
    def credit(self) -> str:
        return remarks.credit(self.run)

    @property
    def answer_form(self) -> AnswerForm:
        return AnswerForm(self.run)

    @property
    def nearest(self) -> list[Source]:
        return self.passages[: answerability.NEAREST]

    @property
    def searches(self) -> list[str]:
        """What was searched for, unless that is just the question."""
        texts = [step.subquery.text for step in self.plan_steps]
        return [] if texts == [self.run.question] else texts

    @cached_property
    def plan_steps(self) -> list[steps.PlanStep]:
        return steps.plan_steps(self.record.plan, self._sources) if self.record.plan else []

    @property
    def conflicts(self) -> list[list[steps.Option]]:
        conflicts = () if self.record.abstained else self.record.conflicts
        return [steps.options(conflict, self._sources) for conflict in conflicts]

    @property
    def missing(self) -> list[str]:
        return answerability.unanswered_phrases(self.record)

    @property
    def knowledge(self) -> str:
        return str(steps.KNOWLEDGE.get(self.record.knowledge, ""))

    @cached_property
    def _sources(self) -> dict[int, Source]:
        return {source.passage.id: source for source in self.passages if not source.evidence.deleted}

    @property
    def related(self) -> list[Source]:
        return [self._sources[passage.id] for passage in related(self.record)]

    @cached_property
    def sections(self) -> list[Section]:
        return outline.sections(self.record)

    @property
    def parts(self) -> list[Part]:
        return [self._part(section) for section in self.sections]

    @property
    def draft(self) -> SafeString:
        """For as long as there is no sentence."""
        return prose.render([], self.record.draft, streaming=self.running)

    @cached_property
    def quotes(self) -> list[Quote]:
        return [quote for section in self.sections for said in section.statements for quote in self.quotes_of(said)]

    @property
    def sentences(self) -> list[tuple[Sentence, SafeString]]:
        """Each once, with its HTML, standing alone."""
        return [(said.sentence, blocks.render(_alone(said), self._marks)) for said in outline.once_each(self.record)]

    @property
    def sentence_quotes(self) -> list[Quote]:
        return [quote for said in outline.once_each(self.record) for quote in self.quotes_of(said)]

    @property
    def has_own_words(self) -> bool:
        return any(sentence.origin == "user" for sentence in self.record.sentences)

    @property
    def plain(self) -> str:
        """For the clipboard."""
        lines = (_reference(source, self.quotes) for source in self.passages)
        cautions = (f"{caution.translated()}\n" for caution in self.cautions)
        return "\n".join([*cautions, plain_text(self.run, self._plain_marks), "", *filter(None, lines)]).strip()

    def quotes_of(self, statement: Statement) -> list[Quote]:
        return [
            Quote(f"{self.run.pk.hex[:8]}-{statement.position}-{at}", self._sources[passage.id], start, end)
            for at, (passage, start, end) in enumerate(statement.spans)
        ]

    def _part(self, section: Section) -> Part:
        draft, asked = self.record.draft, self.run.question
        if self.record.rows and self.record.plan:  # a follow-up lists the columns of the question that it follows
            asked = self.record.plan.standalone
        rendered = (blocks.render(block, self._marks, draft, self.running, asked) for block in section.blocks)
        first = next((quote for said in section.statements for quote in self.quotes_of(said)), None)
        html = format_html_join("", "{}", ((block,) for block in rendered))
        return Part(section, html, first.url if first else "", stands_out=not section.excerpt and not self.hedge)

    def _marks(self, statement: Statement) -> SafeString:
        return _marks(self.quotes_of(statement))

    def _plain_marks(self, statement: Statement) -> str:
        marks = [str(quote.source.number) for quote in self.quotes_of(statement)]
        if statement.sentence.is_rewritten:
            marks = [_("User's wording")]
        if statement.sentence.unsupported:
            marks.append(_("No source"))
        return "".join(f" [{mark}]" for mark in dict.fromkeys(marks))

    def url_of(self, passage: Passage) -> str:
        collection = self._homes.get(passage.document, self.run.collection)
        path = reverse("document", args=[collection.slug, passage.document])
        return f"{path}?{urlencode({'run': self.run.pk, 'passage': passage.id})}"


def _alone(statement: Statement) -> Block:
    sentence = statement.sentence
    form: outline.Form = "paragraph" if sentence.excerpt else "flow"
    if sentence.kind == "code" and sentence.origin == "source":
        form = "code"
    return Block(form, (Line((replace(statement, sentence=replace(sentence, gap="")),)),))


def _reference(source: Source, quotes: list[Quote]) -> str:
    """The line that lets a reader find a source without the site. Empty if none of the quotes is from it."""
    own = [quote for quote in quotes if quote.source.number == source.number]
    if not own:
        return ""
    pages = [_("Page %(page)s") % {"page": page} for page in sorted({quote.page for quote in own if quote.page})]
    parts = dict.fromkeys([source.name, source.passage.source, *pages, source.passage.url])
    return f"[{source.number}] " + " · ".join(filter(None, parts))


def _marks(quotes: list[Quote]) -> SafeString:
    label = _("Source %(number)s: %(title)s")
    # The word joiner keeps a mark on the line of its sentence.
    return format_html_join(
        "",
        '&#8288;<a class="cite" id="cite-{0}" href="{1}" data-preview="quote-{0}" data-reader aria-label="{2}">{3}</a>',
        (
            (
                quote.id,
                quote.url,
                label % {"number": quote.source.number, "title": quote.source.name},
                quote.source.number,
            )
            for quote in quotes
        ),
    )
