"""A run as its page shows it: numbered sources, and an answer whose marks point into them."""

from dataclasses import replace
from functools import cached_property
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from search.core.answer import Sentence
from search.core.passage import Passage
from search.messages import Message
from search.models import Run
from search.pages.forms.asking import DEPTHS, style_chips
from search.pages.presenters import prose, steps
from search.pages.presenters.citations import Quote, Source
from search.pages.presenters.language import language_of
from search.pipeline.answer import answerability
from search.pipeline.edits import apply_answer
from search.runs import staleness


class Turn:
    def __init__(self, run: Run) -> None:
        self.run, self.record = run, run.record
        self.running = run.status == Run.Status.RUNNING
        self.failed = run.status == Run.Status.FAILED
        self.depth = DEPTHS[run.depth][0] if run.depth != "auto" else ""
        self.styles = [label for _name, _value, label in style_chips(run.style)]
        self.rating = apply_answer.rating(self.record.edits)

    @cached_property
    def notices(self) -> list[Message]:
        return staleness.notices(self.run)

    @cached_property
    def passages(self) -> list[Source]:
        """Those given to the answerer come first, so numbers are settled before the answer starts."""
        ranked = sorted(self.record.evidence or (), key=lambda item: not item.kept)
        return [Source(number, item, self.url_of(item.passage)) for number, item in enumerate(ranked, 1)]

    @property
    def sources(self) -> list[Source]:
        return [source for source in self.passages if source.evidence.kept]

    @property
    def nearest(self) -> list[Source]:
        return self.passages[: answerability.NEAREST]

    @property
    def searches(self) -> list[str]:
        """What was searched for, unless that is just the question."""
        texts = [subquery.text for subquery in self.record.plan.subqueries] if self.record.plan else []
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
    def question_language(self) -> str:
        """The interface language that is the question's own, if there is one."""
        return {"zh-Hans": "zh-hans", "en": "en"}.get(language_of(self.run.question)) or get_language() or "en"

    @property
    def quotes(self) -> list[Quote]:
        return [quote for _sentence, quotes in self._cited for quote in quotes]

    @property
    def html(self) -> SafeString:
        marked = [(sentence, _marks(quotes)) for sentence, quotes in self._cited]
        return prose.render(marked, self.record.draft, streaming=self.running)

    @property
    def sentences(self) -> list[tuple[Sentence, SafeString]]:
        """Each with its HTML, standing alone."""
        return [(said, prose.render([(replace(said, gap=""), _marks(quotes))])) for said, quotes in self._cited]

    @property
    def has_own_words(self) -> bool:
        return any(sentence.origin == "user" for sentence in self.record.sentences)

    @property
    def plain(self) -> str:
        """For the clipboard."""
        text = ""
        for sentence, quotes in self._cited:
            marks = [_("User's wording")] if sentence.origin == "user" else [str(q.source.number) for q in quotes]
            if sentence.unsupported:
                marks.append(_("No source"))
            text += sentence.gap + sentence.text + "".join(f" [{mark}]" for mark in dict.fromkeys(marks))
        lines = (_reference(source, self.quotes) for source in self.passages)
        return "\n".join([text.strip(), "", *filter(None, lines)]).strip()

    @cached_property
    def _cited(self) -> list[tuple[Sentence, list[Quote]]]:
        cited = []
        for position, sentence in enumerate(self.record.sentences):
            quotes: list[Quote] = []
            for citation in sentence.citations:
                source = self._sources.get(citation.passage)
                if source and (start := source.passage.text.find(citation.quote)) >= 0:
                    name = f"{self.run.pk.hex[:8]}-{position}-{len(quotes)}"
                    quotes.append(Quote(name, source, start, start + len(citation.quote)))
            cited.append((sentence, quotes))
        return cited

    def url_of(self, passage: Passage) -> str:
        path = reverse("document", args=[self.run.collection.slug, passage.document])
        return f"{path}?{urlencode({'run': self.run.pk, 'passage': passage.id})}"


def _reference(source: Source, quotes: list[Quote]) -> str:
    """The line that lets a reader find a source without the site. Empty if none of the quotes is from it."""
    own = [quote for quote in quotes if quote.source.number == source.number]
    if not own:
        return ""
    pages = [_("Page %(page)s") % {"page": page} for page in sorted({quote.page for quote in own if quote.page})]
    parts = dict.fromkeys([source.name, source.passage.source, *pages, source.passage.url])
    return f"[{source.number}] " + " · ".join(filter(None, parts))


def _marks(quotes: list[Quote]) -> str:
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
