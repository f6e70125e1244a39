"""Every way of giving feedback."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet

from feedback import cases, memory_queue, signals
from feedback.fixes import recording
from feedback.fixes.thanks import note_thanks
from feedback.log import erasing, writing
from feedback.memory import voting
from feedback.models import Actor, Event, Fix, Signal
from feedback.owners import owner_fields
from search import access, deferred, races
from search.core import edits as v
from search.messages import Problem
from search.messages import gettext_noop as _
from search.models import Run
from search.runs import assembly, storing
from search.runs import editing as edits
from search.runs.actions import Asker, count_request
from search.runs.federation import projection
from search.runs.presentation import remarks
from search.text.rewordings import is_rewording

LONGEST_DWELL = 600  # seconds
_REPHRASED_WITHIN = timedelta(minutes=3)


@transaction.atomic
def correct(asker: Asker, run: Run, given: Sequence[v.Edit], actor: Actor = Actor.PERSON) -> tuple[Run, bool]:
    """The child run, yet to be carried out, and whether it is new. Raises Refused or Busy.

    A repeat makes no new child, but goes to the log all the same: the first one's events may have been erased.
    """
    child, fresh = edits.edit(asker, run, given, actor.value)
    if child.learn:
        _log_correction(asker, run, child, given, actor, fresh)
    for seen, local in projection.versions(child) if child.projected else ():
        _log_correction(asker, access.opened(asker.user, seen), local, given, actor, fresh)
    return child, fresh


def _log_correction(asker: Asker, run: Run, child: Run, given: Sequence[v.Edit], actor: Actor, fresh: bool) -> None:
    votes = any(isinstance(edit, v.PassageEdit | v.WriteAnswer | v.Undo) for edit in given)
    memory_queue.mark_stale(child.collection_id, first_feedback=True, votes=votes)
    reach, undoes = access.reach(asker.user, child), any(isinstance(edit, v.Undo) for edit in given)
    logged = writing.log_edits(run, child, actor, by_owner=undoes and access.owns(asker.user, child.collection))
    voting.record_votes(logged, run, shared=reach == "everyone")
    recording.record_fixes(logged, run, child, reach)
    if actor == Actor.PERSON:
        signals.given.send(Run, run=child)
        if not fresh:  # a new child does this when it ends
            cases.reopen(child, owner_fields(child))


@transaction.atomic
def log_agent_labels(run: Run, labels: Mapping[v.Label, float]) -> None:
    """Log the asker's agent's labels, each with its confidence, in place of its earlier ones. They make no version."""
    before = Event.objects.standing().filter(family=run.family, run=run, actor=Actor.AGENT, kind="label")
    said = {v.Label(passage=event.data["passage"], grade=event.data["grade"]): event for event in before}
    stale = [event for label, event in said.items() if abs(labels.get(label, 0) - event.data["confidence"]) > 0.1]
    new = [label for label in labels if label not in said or said[label] in stale]
    if new and run.record.plan and (index := run.collection.live_index()):
        assembly.resources(index).vector_if_up(run.record.plan.standalone)  # now, not while others wait for the locks
    if (stale or new) and _lock_if_learnable(run):
        memory_queue.mark_stale(run.collection_id, first_feedback=True)
        applied = edits.validate_edits(run, new, str(run.pk), Actor.AGENT.value).edits
        held = [(each, labels[label]) for each, label in zip(applied, new, strict=True)]
        voting.record_votes(writing.log_opinions(run, held, stale), run)


@transaction.atomic
def retract_agent_events(run: Run, standing: QuerySet[Event]) -> None:
    """The asker's agent takes back these events of the run. They are read once the log is locked."""
    if _lock_if_learnable(run):
        memory_queue.mark_stale(run.collection_id)
        writing.log_opinions(run, [], list(standing))


@transaction.atomic
def signal(
    asker: Asker, run: Run, kind: Signal, passage: int | None = None, stage: str = "", seconds: int | None = None
) -> None:
    """Log a weak signal, once. `passage` was opened or read for `seconds`; `stage` is the one complained of."""
    races.hold(run.collection_id, asker.user.pk)
    count_request(asker)
    listed = [item.passage.id for item in run.record.evidence or ()]
    if kind in (Signal.OPEN_CITATION, Signal.DWELL) and passage not in listed:
        raise v.Refused("passage", Problem(_("This run lists no such passage.")))
    if kind == Signal.COMPLAINT and stage not in v.STAGES:
        raise v.Refused("stage", Problem(_("Give plan, evidence or answer.")))
    if kind == Signal.DWELL and seconds is None:
        raise v.Refused("seconds", Problem(_("Give a whole number of seconds.")))
    about = passage if kind in (Signal.OPEN_CITATION, Signal.DWELL) else None
    for each in projection.for_signal(run, about) if run.is_federated else [run]:
        _log_given_signal(asker, each, kind, passage, stage, seconds or 0)


def _log_given_signal(asker: Asker, run: Run, kind: Signal, passage: int | None, stage: str, seconds: int) -> None:
    if kind == Signal.OPEN_CITATION:
        _log_signal(run, owner_fields(asker), kind, "evidence", passage=passage)
    elif kind == Signal.DWELL:
        seconds, read = min(seconds, LONGEST_DWELL), Event.objects.filter(run=run, kind=kind, **owner_fields(asker))
        if not read.filter(data__passage=passage, data__seconds__gt=seconds / 2).exists():  # or it says nothing new
            _log_signal(run, owner_fields(asker), kind, "evidence", passage=passage, seconds=seconds)
    else:
        _log_signal(run, owner_fields(asker), kind, stage if kind == Signal.COMPLAINT else "answer")


@transaction.atomic
def log_template(run: Run) -> Event | None:
    """That a federated run used or gave a template, in the collection that it cites first. Examples go with it."""
    cited = projection.for_signal(run, None)
    local = next((each for each in cited if each.collection_id == run.collection_id), None)
    if not (local and _lock_if_learnable(local)):
        return None
    memory_queue.mark_stale(local.collection_id, first_feedback=True, votes=False)
    return writing.log_signal(local, owner_fields(run), Signal.TEMPLATE, "plan", {})


def withdraw_failed(run: Run) -> None:
    """Its edits will be made again, or were never seen to work."""
    if run.learn:
        failed = Event.objects.filter(run=run, retracts=None)
        Fix.objects.filter(family=run.family, edits__overlap=list(failed.values_list("edit", flat=True))).delete()
        erasing.erase(failed)


def observe(run: Run) -> None:
    """Log what a finished search says by itself: that it found no sure answer, or that the one before it missed."""
    if not run.learn:
        return
    if run.parent_id:
        _reopen_case(run)
        return
    if (run.record.abstained or run.record.from_memory) and run.release and not run.filters:
        _log_doubt(run, Signal.UNANSWERED)
    elif remarks.is_closest_match(run.record) and not run.filters:
        _log_doubt(run, Signal.UNSURE)
    deferred.after_reply(lambda: _note_rephrasing(run))


@transaction.atomic
def _reopen_case(corrected: Run) -> None:
    races.hold(corrected.collection_id, corrected.user_id)
    memory_queue.mark_stale(corrected.collection_id, votes=False)
    if not any(edit.actor == Actor.AGENT and edit.run == str(corrected.pk) for edit in corrected.record.edits):
        cases.reopen(corrected, owner_fields(corrected))


@transaction.atomic
def _log_doubt(run: Run, kind: Signal) -> None:
    """A first version ends only once, and has had no feedback yet."""
    if _lock_if_learnable(run):
        memory_queue.mark_stale(run.collection_id, first_feedback=True, votes=False)
        writing.log_signal(run, owner_fields(run), kind, "evidence", {})
        cases.start(run, owner_fields(run))


def _note_rephrasing(run: Run) -> None:
    lately = (run.created - _REPHRASED_WITHIN, run.created)
    before = Run.objects.filter(collection=run.collection_id, created__range=lately, **owner_fields(run)).exclude(
        pk=run.pk
    )
    last = before.filter(collections=[]).values_list("pk", "question").first()
    reworded = last and last[1] != run.question and is_rewording(run.question, last[1])
    if last and reworded and (earlier := Run.objects.filter(pk=last[0]).first()):
        _log_signal(earlier, owner_fields(run), Signal.REPHRASE, "plan", run=str(run.pk))


@transaction.atomic
def _log_signal(run: Run, person: dict[str, object], kind: Signal, stage: str, /, **data: object) -> None:
    if not _lock_if_learnable(run):
        return
    memory_queue.mark_stale(run.collection_id, first_feedback=True, votes=False)
    if not Event.objects.filter(run=run, kind=kind, stage=stage, data=data, **person).exists():
        event = writing.log_signal(run, person, kind, stage, data)
        if kind == Signal.COPY:
            note_thanks(event, run)
        if kind == Signal.COMPLAINT:
            cases.reopen(run, person)
        if person == owner_fields(run):
            signals.given.send(Run, run=run)


def _lock_if_learnable(run: Run) -> bool:
    """If so, it and its documents stay until the transaction ends."""
    return run.learn and run.status == Run.Status.DONE and storing.hold(run)
