"""Projections: a federated run as one collection sees it.

Nothing is logged or learned from a federated run itself. Each collection that its answer cites, or that a correction
concerns, gets an ordinary run with only its own passages, and its log, inbox and training see only that. The record is
built field by field, so a new field stays out until it is added here.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.db import transaction

from search import races
from search.core import edits as v
from search.core.answer import Sentence
from search.core.evidence import FeedbackBoosts, Search
from search.core.plan import Plan
from search.core.question import Filters, Style
from search.core.record import AppliedEdit, Record, Unedited
from search.models import Collection, Passage, Run
from search.runs import assembly
from search.runs.federation import routing
from search.runs.federation.members import local_id


def start_versions(parent: Run, child: Run) -> None:
    """Store a version, yet to be ended, in each collection that has an edit in the parent or gets one in the child."""
    new = [applied for applied in child.record.edits if applied.run == str(child.pk)]
    concerned = {applied.id: routing.concerned(applied, parent) for applied in new}
    edited = {local.collection_id for local in parent.projections.all() if local.record.edits}
    for collection in child.searched:
        own = [applied for applied in new if collection.pk in concerned[applied.id]]
        if own or collection.pk in edited:
            _start_version(parent, child, collection, own)


def versions(child: Run) -> list[tuple[Run, Run]]:
    """Each collection's version of it that changes an edit, after the one that it corrects."""
    stored = child.projections.filter(pk__in=[local_id(child.pk, each.pk) for each in child.searched])
    pairs = ((local.parent, local) for local in stored.select_related("collection", "parent").order_by("collection"))
    return [(seen, local) for seen, local in pairs if seen and seen.record.edits != local.record.edits]


def for_signal(run: Run, passage: int | None) -> list[Run]:
    """Where a signal on a passage, or on the whole answer, is logged. It never brings the question to a collection."""
    opened = [run.homes.get(item.passage.document) for item in run.record.evidence or () if item.passage.id == passage]
    homes = routing.cited(run) if passage is None else opened
    return [local for each in run.searched if each.pk in homes and (local := _stored(run, each))]


def endings(run: Run) -> Iterator[tuple[Run, Record, Run.Status]]:
    """For a federated run that has ended: its projections that are to end with it, and how."""
    is_done, readable = run.status == Run.Status.DONE, {collection.pk for collection in run.searched}
    cited = routing.cited(run) if is_done else []
    for collection in run.searched:
        if collection.pk in cited and not _stored(run, collection):
            with races.suppressed(), transaction.atomic():
                races.hold(collection.pk, run.user_id)
                if run.parent:
                    _start_version(run.parent, run, collection, [])
                else:
                    _blank(run, collection).save(force_insert=True)
    pending = run.projections.filter(pk__in=[local_id(run.pk, pk) for pk in run.collections], status=Run.Status.RUNNING)
    for local in pending.select_related("collection"):
        if is_done and local.collection_id in readable:
            yield local, _project(run, local), Run.Status.DONE
        else:
            yield local, local.record, Run.Status.FAILED


def _stored(run: Run, collection: Collection) -> Run | None:
    return Run.objects.filter(pk=local_id(run.pk, collection.pk)).first()


def _blank(run: Run, collection: Collection) -> Run:
    shared = ("user_id", "visitor", "question", "depth", "limit")
    local = Run(collection=collection, origin=run, **{name: getattr(run, name) for name in shared})
    local.pk, local.family = local_id(run.pk, collection.pk), local_id(run.family, collection.pk)
    local.session = str(local.family)
    local.filters, local.style = _filters(run.filters, collection), Style(run.style.length, run.style.format)
    if index := collection.live_index():
        local.release = assembly.build_pipeline(_unlogged(local), index, preview=True).release
    return local


def _unlogged(local: Run) -> Run:
    """So that it takes no part in a release's trial."""
    return Run(collection=local.collection, user_id=local.user_id, learn=False)


def _start_version(parent: Run, child: Run, collection: Collection, new: Sequence[AppliedEdit]) -> None:
    races.hold(collection.pk, child.user_id)
    if not (seen := _stored(parent, collection)):
        seen = _blank(parent, collection)
        seen.status, seen.record = Run.Status.DONE, _project(parent, seen)
        Run.objects.bulk_create([seen], ignore_conflicts=True)  # with no signal: it is only what an edit starts from
    local, standing = _blank(child, collection), {applied.id for applied in child.record.edits}
    edits = [applied for applied in seen.record.edits if applied.id in standing]
    edits += (_localized(applied, parent, seen, local) for applied in new)
    unedited = seen.record.unedited or Unedited(_plan(parent, seen), seen.filters, seen.style, filters_carry=False)
    local.parent = seen
    local.record = Record(unedited=unedited, borrowed=seen.record.borrowed, edits=tuple(edits))
    local.save(force_insert=True)


def _localized(applied: AppliedEdit, parent: Run, seen: Run, local: Run) -> AppliedEdit:
    """With its positions counted among the collection's own passages or sentences."""
    edit, own = applied.edit, [item.passage.id for item in seen.record.evidence or ()]
    if isinstance(edit, v.MovePassage):
        others = [item.passage.id for item in parent.record.evidence or () if item.passage.id != edit.passage]
        edit = edit.model_copy(update={"position": len(set(own).intersection(others[: edit.position]))})
    position = None
    if applied.passage and applied.passage.id in own:
        position = own.index(applied.passage.id)
    elif isinstance(edit, v.SentenceEdit):
        position = next((at for at, said in enumerate(seen.record.sentences) if said.id == edit.sentence), None)
    return replace(applied, edit=edit, run=str(local.pk), position=position)


def _filters(filters: Filters, collection: Collection) -> Filters:
    """Without the names of other collections' documents."""
    named = collection.documents.filter(source__in=(*filters.sources, *filters.exclude_sources))
    own = set(named.values_list("source", flat=True))
    return replace(
        filters,
        sources=tuple(name for name in filters.sources if name in own),
        exclude_sources=tuple(name for name in filters.exclude_sources if name in own),
    )


def _plan(run: Run, local: Run) -> Plan:
    """One search. A follow-up keeps its context only if the collection has been told all that went into it."""
    if local.record.unedited:
        return local.record.unedited.plan
    plan = run.record.unedited.plan if run.record.unedited else run.record.plan
    assert plan
    before = run.previous and _stored(run.previous, local.collection)
    knows_thread = bool(run.previous and before and _standalone(before) == _standalone(run.previous))
    is_typed_or_own = plan.context or all(run.homes.get(pk) == local.collection_id for pk in run.record.borrowed)
    text = plan.standalone if knows_thread and is_typed_or_own else run.question
    return Plan.from_texts(text, [text], plan.summary)


def _standalone(run: Run) -> str:
    return run.record.plan.standalone if run.record.plan else run.question


def _project(run: Run, local: Run) -> Record:
    record, home, plan = run.record, local.collection_id, _plan(run, local)
    listed = (item for item in record.evidence or () if not item.deleted)
    evidence = tuple(
        replace(item, subqueries=("q1",) if item.subqueries else ())
        for item in listed
        if run.homes.get(item.passage.document) == home
    )
    own = {item.passage.id for item in evidence}
    edits = {applied.id for applied in local.record.edits}
    verified = record.verified
    if verified and not (verified.collection == home or verified.edit in edits):
        verified = None
    # A model that read another collection's passage, or an earlier question, may have repeated it anywhere.
    is_own_prompt = routing.read_for_answer(run) == {home} and plan.standalone == _standalone(run)
    sentences = tuple(
        kept
        for sentence in record.sentences
        for kept in _sentences(sentence, own, is_own_prompt, sentence.edit in edits or bool(verified))
    )
    searches, recalled = _rankings(run, local, plan)
    return Record(
        plan=plan,
        evidence=evidence,
        borrowed=tuple(pk for pk in record.borrowed if run.homes.get(pk) == home),
        sentences=sentences,
        abstained=not sentences,
        confidence=record.confidence if sentences else "low",
        rows=record.rows if is_own_prompt else None,
        model=record.model if is_own_prompt else "",
        searches=searches,
        recalled=recalled,
        edits=local.record.edits,
        unedited=local.record.unedited,
        strength=record.strength,
        conflicts=tuple(conflict for conflict in record.conflicts if conflict.passages <= own),
        verified=verified,
    )


def _sentences(sentence: Sentence, own: set[int], is_own_prompt: bool, is_own_edit: bool) -> Iterator[Sentence]:
    """The sentence if all its words are the collection's, or else what it quotes of the collection."""
    citations = [citation for citation in sentence.citations if citation.passage in own]
    is_own_quote = bool(citations) and len(citations) == len(sentence.citations)
    if {"source": is_own_quote, "model": is_own_prompt, "user": is_own_edit}[sentence.origin]:
        yield sentence
        return
    for number, citation in enumerate(citations):
        yield Sentence(citation.quote, "source", (citation,), "\n", id=f"{sentence.id}-{number}")


def _rankings(run: Run, local: Run, plan: Plan) -> tuple[tuple[Search, ...], FeedbackBoosts]:
    recalled = run.record.recalled
    hits = run.record.searches[0].hits if run.record.searches else ()
    named = {*(hit.passage for hit in hits), *recalled.boosts, *recalled.carried, *recalled.wanted, *recalled.unwanted}
    passages = Passage.objects.filter(pk__in=named, index__collection=local.collection_id)
    own = set(passages.values_list("pk", flat=True))
    search = Search(plan.standalone, local.filters, tuple(hit for hit in hits if hit.passage in own))
    return (search,), FeedbackBoosts(
        boosts={pk: boost for pk, boost in recalled.boosts.items() if pk in own},
        wanted=tuple(pk for pk in recalled.wanted if pk in own),
        unwanted=tuple(pk for pk in recalled.unwanted if pk in own),
        shared=recalled.shared,
        fixes=tuple(fix for fix in recalled.fixes if fix.collection == local.collection_id),
        carried={pk: lift for pk, lift in recalled.carried.items() if pk in own},
    )
