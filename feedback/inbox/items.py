"""Inbox items as an owner sees them, on the page and in the API. The dataclasses are the API's shapes."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Count, Min

from feedback.fixes import sources
from feedback.inbox.ranking import Demand, stale_items
from feedback.models import Fix, InboxEntry, InboxItem, Wording
from feedback.models.inbox import InboxEntryQuerySet
from search.core import anchors
from search.core.fixes import VERIFIED_KINDS
from search.core.passage import Passage
from search.index.corpus import PostgresCorpus
from search.models import Collection, Index, Run
from search.models.restrictions import hidden_from
from search.redaction import for_viewer

_PASSAGES, _PASSAGES_OF_A_REFUSAL = 4, 2
_PROPOSALS = 5
STALE = "stale"  # a reason, beside those of entries


@dataclass(frozen=True)
class InboxWording:
    question: str
    times: int


@dataclass(frozen=True)
class InboxPassage:
    id: int
    document: int
    source: str
    title: str
    heading: str
    text: str
    cited: bool  # by the answer that they got
    suggested: bool  # it is the likeliest answer, by the search and by what the askers went on to read

    @classmethod
    def from_passage(cls, passage: Passage, cited: bool = False, suggested: bool = False) -> "InboxPassage":
        shown = passage.id, passage.document, passage.source, passage.title, passage.heading, passage.text
        return cls(*shown, cited, suggested)


@dataclass(frozen=True)
class InboxAnswer:
    run: UUID
    text: str  # blank for a refusal
    verified: int | None  # the id of the verified answer that it was


@dataclass(frozen=True)
class InboxSource:
    source: str
    text: str  # as the fix knows it
    current: str  # as it is now, or blank if it is gone


@dataclass(frozen=True)
class InboxFix:
    id: int
    kind: str
    author: str
    question: str
    text: str
    steps: list[str]
    sources: list[InboxSource]
    lost_restriction: bool  # it drew on a restricted document that has been deleted

    @property
    def can_be_renewed(self) -> bool:
        """Whether an answer is left: its text, or a source to quote."""
        return self.kind in VERIFIED_KINDS and bool(self.text or any(source.current for source in self.sources))


@dataclass(frozen=True)
class InboxProposal:
    """One reader's corrections of one answer."""

    id: int
    author: str
    rejects: bool  # they said "Not what I asked" of `fixes`. Otherwise those are their own
    fixes: list[InboxFix]


@dataclass
class Item:
    id: int
    people: int
    times: int
    last: datetime.datetime
    reasons: list[str]
    wordings: list[InboxWording]
    answer: InboxAnswer | None
    proposals: list[InboxProposal]
    passages: list[InboxPassage]
    stale: InboxFix | None


def load(user: User, collection: Collection, demands: Sequence[Demand]) -> list[Item]:
    if not (demands and (index := collection.live_index())):
        return []
    items = {one.item: Item(one.item, one.people, one.times, one.last, [], [], None, [], [], None) for one in demands}
    entries = InboxEntry.objects.waiting(collection).filter(item__in=items)
    corpus = PostgresCorpus(index, hidden_from(user.pk, collection.pk))
    for item, reason in entries.values_list("item", "reason").distinct().order_by("reason"):
        items[item].reasons.append(reason)
    for item, found in wordings_of(entries).items():
        items[item].wordings = found
    answered = _shown_runs(entries)
    Run.unpack(list(answered.values()))
    runs = {item: for_viewer(run, user.pk, corpus.hidden) for item, run in answered.items()}
    corpus.passages([one.passage.id for run in runs.values() for one in run.record.evidence or ()])
    suggested = dict(InboxItem.objects.filter(pk__in=runs).values_list("pk", "suggested"))
    for item, run in runs.items():
        record = run.record
        verified = record.verified.id if record.verified and record.verified.shared else None
        items[item].answer = InboxAnswer(run.pk, "" if record.abstained else record.answer, verified or None)
        items[item].passages = _best_passages(index, corpus, run, suggested.get(item))
    for item, proposals in _proposals(index, corpus, entries).items():
        items[item].proposals = proposals[:_PROPOSALS]
    stale = dict(stale_items(collection).filter(pk__in=items).values_list("stale_fix", "pk"))
    for pk, fix in _describe(index, corpus, stale).items():
        shown = items[stale[pk]]
        shown.reasons, shown.wordings, shown.stale = [STALE], [InboxWording(fix.question, shown.times)], fix
    return [item for item in items.values() if item.wordings]  # the others have just been settled


def wordings_of(entries: InboxEntryQuerySet) -> dict[int, list[InboxWording]]:
    """By item, the most asked first."""
    rows = entries.values("item", "key").annotate(
        text=Min("question"), times=Count("case", distinct=True), first=Min("pk")
    )
    wordings = defaultdict(list)
    for row in rows.order_by("-times", "first"):
        wordings[row["item"]].append(InboxWording(row["text"], row["times"]))
    return wordings


def _shown_runs(entries: InboxEntryQuerySet) -> dict[int, Run]:
    """The latest of each item. A correction's is the version before its author's first."""
    latest = dict(entries.order_by("item", "-case", "event").distinct("item").values_list("item", "run"))
    runs = Run.objects.in_bulk(latest.values())
    return {item: runs[pk] for item, pk in latest.items() if pk in runs}


def _best_passages(index: Index, corpus: PostgresCorpus, run: Run, suggested: int | None) -> list[InboxPassage]:
    """The suggested one, and those that the run listed first, as they are now."""
    record = run.record
    offered = corpus.passages([suggested]) if suggested else []
    best = {one.id: InboxPassage.from_passage(one, one in record.cited, suggested=True) for one in offered}
    listed = [one.passage for one in record.evidence or () if not one.deleted]
    for passage in listed[: _PASSAGES_OF_A_REFUSAL if record.abstained else _PASSAGES]:
        if not (now := corpus.passages([passage.id])):
            texts = dict(index.passages.filter(document=passage.document).values_list("pk", "text"))
            now = corpus.passages([anchors.find_edited(passage.text, texts) or 0])
        best |= {one.id: InboxPassage.from_passage(one, passage in record.cited) for one in now if one.id not in best}
    return list(best.values())


def _proposals(index: Index, corpus: PostgresCorpus, entries: InboxEntryQuerySet) -> dict[int, list[InboxProposal]]:
    """By item, the latest first. A proposal's id is that of its last entry."""
    rows = entries.filter(reason__in=InboxEntry.CORRECTIONS).order_by("-pk")
    corrections = list(rows.values("pk", "item", "case", "event", "proposal", "user__username"))
    rejected = defaultdict(list)
    rejections = Wording.objects.filter(event__in=rows.values("event"), fits=False, fix__shared=True)
    for event, pk in rejections.values_list("event", "fix"):
        rejected[event].append(pk)
    named = {row["pk"]: [row["proposal"]] if row["proposal"] else rejected[row["event"]] for row in corrections}
    fixes = _describe(index, corpus, [pk for ids in named.values() for pk in ids])
    proposals: dict[int, dict[tuple[int, bool], InboxProposal]] = defaultdict(dict)
    for row in corrections:
        if found := [fixes[pk] for pk in named[row["pk"]] if pk in fixes]:
            new = InboxProposal(row["pk"], row["user__username"], not row["proposal"], [])
            proposals[row["item"]].setdefault((row["case"], new.rejects), new).fixes.extend(found)
    return {
        item: sorted(by_case.values(), key=lambda proposal: proposal.rejects) for item, by_case in proposals.items()
    }


def _describe(index: Index, corpus: PostgresCorpus, ids: Iterable[int]) -> dict[int, InboxFix]:
    fixes = Fix.objects.filter(pk__in=list(ids)).select_related("user").prefetch_related("sources")
    corpus.passages([source.passage for fix in fixes for source in fix.sources.all()])
    described = {}
    for fix in fixes:
        cited = []
        for source in fix.sources.all():
            now = sources.successor(index, corpus, source)
            text = "" if source.document_id in corpus.hidden else source.quote or source.text
            cited.append(
                InboxSource(source.name, text, "" if not now else text if now.text == source.text else now.text)
            )
        author, steps = fix.user.username if fix.user else "", [step["text"] for step in fix.steps]
        described[fix.pk] = InboxFix(fix.pk, fix.kind, author, fix.question, fix.text, steps, cited, fix.orphaned)
    return described
