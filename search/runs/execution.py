"""Execute a run.

Progress goes to the run's row and streams only read that row. So a stream can be dropped, reopened or served by
another process without the work starting again. A run that nobody watches need not have a row until it has ended.
"""

import logging
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, nullcontext
from copy import copy
from dataclasses import replace
from typing import cast

from django.db import connection, transaction
from django.utils import timezone

from search import access, plugins, races, redaction, signals, table_cache, workload
from search.core.plan import Plan
from search.core.question import Depth, Question, Turn
from search.core.record import Record
from search.messages import Message, Problem
from search.messages import gettext_noop as _
from search.models import Collection, Job, Run
from search.models.restrictions import hidden_from
from search.pipeline.runner import Pipeline
from search.runs import heartbeat, storing
from search.runs.actions import thread
from search.runs.assembly import build_pipeline
from search.runs.federation import pipeline as federation
from search.runs.federation import projection, routing

log = logging.getLogger(__name__)

TURNS_REMEMBERED = 4
_DRAFT_SECONDS = 0.08
_BROKEN = Message(_("This search was cut short by a fault on the server. Ask again."))
_EMPTY = Message(_("This collection has no documents yet."))
_ALL_EMPTY = Message(_("These collections have no documents yet."))
_STILL_ADDING = Message(_("Some documents were still being added, and were not searched."))
_NOT_INCLUDED = Message(
    _("A newly shared collection was not searched. To include it, say yes under Collections, or ask in it once.")
)
_background = workload.Workload()


def start(run: Run, told: Sequence[Turn] = ()) -> None:
    """Execute it in the background, for someone who watches.

    Each has a thread of its own: in a pool, runs that wait for a model would keep the others from starting.
    """

    def work(task: workload.Task) -> None:
        workload.current.set(task)
        try:
            with races.suppressed():
                execute(Run.objects.select_related("collection").get(pk=run.pk), watched=True, told=told)
        except Exception:
            log.exception("Run %s was lost", run.pk)
        finally:
            _background.discard(task)
            connection.close()

    def begin() -> None:
        _background.add(task := workload.Task())
        threading.Thread(target=work, args=[task], name="run", daemon=False).start()

    transaction.on_commit(begin)


def backlog() -> int:
    """How many runs this process is working on in the background."""
    return _background.busy()


def execute(run: Run, watched: bool = False, *, quoting: bool = False, told: Sequence[Turn] = ()) -> None:
    """When it returns the run is done, or has failed with a notice that says why. Raises Deleted.

    `told` are earlier turns that are no stored runs, from a chat client. `quoting` leaves out the language model.
    """
    with table_cache.reading(), heartbeat.keep_alive(run), closing(_records(run, quoting, told, watched)) as records:
        _save_progress(run, records, watched)


def _save_progress(run: Run, records: Iterator[Record], watched: bool) -> None:
    record, saved_at = run.record, 0.0
    try:
        for record in records:
            if watched and record.plan and (not record.draft or time.monotonic() - saved_at > _DRAFT_SECONDS):
                _save(run, record, Run.Status.RUNNING)
                saved_at = time.monotonic()
    except Problem as problem:
        _end(run, _with_failure(record, problem.message), Run.Status.FAILED)
    except Exception:
        _require_stored(run)
        log.exception("Run %s failed", run.pk)
        _end(run, _with_failure(record, _BROKEN), Run.Status.FAILED)
    else:
        _end(run, record, Run.Status.DONE)


def preview(run: Run) -> Record:
    """What an unstored child run would come to. It quotes, so that nobody waits or pays for a language model."""
    with table_cache.reading():
        *_, record = _records(run, quoting=True)
    return record


def fail_abandoned() -> None:
    """End the runs whose process was killed."""
    silent = Run.objects.filter(status=Run.Status.RUNNING, updated__lt=timezone.now() - heartbeat.ABANDONED_AFTER)
    for run in silent.exclude(origin__status=Run.Status.RUNNING):  # a projection ends with its federated run
        with races.suppressed():
            _end(run, _with_failure(run.record, _BROKEN), Run.Status.FAILED)


def _records(
    run: Run, quoting: bool = False, told: Sequence[Turn] = (), watched: bool = False
) -> Generator[Record, None, None]:
    notices = [_STILL_ADDING] if _is_adding(tuple(run.searched)) else []
    offers = [_NOT_INCLUDED] if run.is_federated and run.user and access.offered_ids(run.user) else []
    if not (pipeline := _pipeline(run, preview=quoting)):
        plan, empty = Plan.from_texts(run.question, [run.question]), _ALL_EMPTY if run.is_federated else _EMPTY
        yield replace(run.record, plan=plan, evidence=(), abstained=True).with_notice(*notices or [empty], *offers)
        return
    run.release = pipeline.release
    earlier = thread(run, TURNS_REMEMBERED)
    borrowed = {pk for past in earlier for pk in (*past.record.borrowed, *past.record.answer_documents)}
    start = replace(run.record, borrowed=tuple(sorted({*borrowed, *run.record.borrowed})))
    history = tuple(map(_turn, earlier))
    for turn in told[-TURNS_REMEMBERED:]:
        plan = pipeline.plain_planner.plan(Question(turn.question, filters=run.filters, history=history))
        history += (replace(turn, standalone=plan.standalone, told=True),)
    question = Question(run.question, cast(Depth, run.depth), run.limit, run.filters, history, run.style)
    early_evidence = None
    if watched and pipeline.model and question.depth != "fast" and not start.unedited:
        yield (early := _early_evidence(run, question, start))
        early_evidence = early.evidence
    for record in pipeline.run(question, start, _reusable_record(run)):
        if run.parent and record.searches and record.searches == run.parent.record.searches:
            run.release = run.parent.release  # the one that ranked them
        if record.evidence is None:
            record = replace(record, evidence=early_evidence)
        yield record.with_notice(*notices, *offers)


@table_cache.cached(Job)
def _is_adding(collections: tuple[Collection, ...]) -> bool:
    return Job.objects.filter(collection__in=collections, status__in=Job.PENDING).exists()


def _pipeline(run: Run, preview: bool) -> Pipeline | None:
    """None if there is nothing to search."""
    if run.is_federated:
        return federation.build_pipeline(run, preview)
    index = run.collection.live_index()
    if index and (index.passage_count or plugins.adds_documents(run.collection)):
        return build_pipeline(run, index, preview)
    return None


def _early_evidence(run: Run, question: Question, start: Record) -> Record:
    """The evidence for the question as typed, to be shown while a language model plans the search."""
    private = copy(run)
    private.learn = False  # so that it takes no part in a release's trial
    pipeline, quick = _pipeline(private, preview=True), replace(question, depth="fast")
    if not pipeline:
        return start
    *_, record = pipeline.evidence_stage.steps(quick, replace(start, plan=pipeline.plain_planner.plan(quick)), None)
    return record


def _reusable_record(run: Run) -> Record | None:
    """The parent's record or, after an undo, that of the version that it goes back to: a model never repeats itself."""
    if not run.parent:
        return None
    parent = redaction.for_same_viewer(run, run.parent).record
    undone = [applied.run for applied in parent.edits if applied not in run.record.edits]
    before = Run.objects.filter(children__pk=undone[0]).first() if undone else None
    earlier = redaction.for_same_viewer(run, before).record if before else parent
    return earlier if earlier.edits == run.record.edits else parent


def _with_failure(record: Record, why: Message) -> Record:
    return replace(record, sentences=(), draft="").with_notice(why)


def _turn(run: Run) -> Turn:
    record = run.record
    titles = tuple(dict.fromkeys(passage.title for passage in record.cited if passage.title))
    return Turn(run.question, record.plan.standalone if record.plan else run.question, record.answer, titles)


def _end(run: Run, record: Record, status: Run.Status) -> None:
    """The first to end a run decides how it ended. A failure and the withdrawal of its edits commit together."""
    with transaction.atomic() if status == Run.Status.FAILED else nullcontext():
        if _save(run, record, status):
            for local, projected, outcome in projection.endings(run) if run.projected else ():
                with races.suppressed():
                    _end(local, projected if outcome == Run.Status.DONE else _with_failure(projected, _BROKEN), outcome)
            signals.run_ended.send_robust(Run, run=run)
        else:
            run.refresh_from_db()


def _require_stored(run: Run) -> None:
    row = Collection.objects.filter(pk=run.collection_id) if run.is_new else Run.objects.filter(pk=run.pk)
    if not row.exists():
        raise races.Deleted


def _save(run: Run, record: Record, status: Run.Status) -> bool:
    """False if the run had ended already."""
    is_new = run.is_new

    @races.retrying
    @transaction.atomic
    def write() -> bool:
        storing.set_record(run, record)
        run.status = status
        if run.is_federated and status == Run.Status.DONE:
            _file_under_leader(run)
        if is_new:
            storing.insert(run)
        return is_new or storing.update(run)

    if not (saved := write()):
        _require_stored(run)
    transaction.on_commit(lambda: heartbeat.count_save(run))
    if status != Run.Status.RUNNING:  # the caller shows it, and a restriction may have come meanwhile
        redaction.for_viewer(run, run.user_id, hidden_from(run.user_id, run.collection_id))
    return saved


def _file_under_leader(run: Run) -> None:
    """Unless its asker has lost that collection meanwhile, and would lose the whole run with it."""
    run.forget_searched()
    readable, leader = run.searched, routing.leader(run)
    run.collection = min(readable, key=lambda collection: collection.pk != leader, default=run.collection)
