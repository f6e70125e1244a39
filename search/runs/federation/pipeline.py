"""Build the pipeline of a federated run. A model gets a collection's text only if that collection's settings allow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from search import plugins
from search.core.question import Question
from search.core.record import Record
from search.messages import Message, Problem
from search.messages import gettext_noop as _
from search.models import Index, Run
from search.pipeline.edits import apply_verified
from search.pipeline.registry import Methods
from search.pipeline.runner import Pipeline
from search.runs import assembly
from search.runs.federation.evidence import evidence_stage
from search.runs.federation.members import Member, Members, load_members

RELEASE = "federated"
_SKIPPED = Message(_("A collection was not searched, because its models could not be loaded."))
_QUOTED = Message(_("This answer is quoted, because one of its sources may not be sent to the language model."))


@dataclass(frozen=True)
class _FederatedPipeline(Pipeline):
    members: Members = field(kw_only=True)
    preview: bool = field(kw_only=True)

    def answer(self, question: Question, record: Record, earlier: Record | None) -> Iterator[Record]:
        """Who writes it depends on whose passages are kept."""
        sources = self.members.holding([*(item.passage.document for item in record.kept), *record.borrowed])
        if not sources or apply_verified.verified_answer(question, record):
            yield from super().answer(question, record, earlier)
            return
        reader = min(sources, key=lambda member: (member.is_remote, not member.resources.encoder().multilingual))
        sources = [member for member in sources if reader.may_encode([member.index.encoder])]
        pipeline = self._alone(reader) if len(sources) == 1 else self._together(sources, reader)
        record = self._limited_to(sources, record)
        record = record.with_notice(*pipeline.glossary.notices(*(search.query for search in record.searches)))
        if reader.resources.server and not (self.preview or pipeline.writer) and sources[0].methods.answerer == "auto":
            record = record.with_notice(_QUOTED)
        yield from pipeline.answer(question, record, earlier)

    def _alone(self, member: Member) -> Pipeline:
        pooled = self.members.pooled([member], member.resources, member.index.encoder)
        return assembly.build_pipeline(member.run, member.index, self.preview, pooled)

    def _together(self, sources: Sequence[Member], reader: Member) -> Pipeline:
        """With the reader's models, and the strictest of the settings."""
        writes = not self.preview and all(member.methods.answerer == "auto" for member in sources)
        drops = any(member.methods.unsupported == "drop" for member in sources)
        methods = Methods(answerer="auto" if writes else "extractive", unsupported="drop" if drops else "mark")
        leader = sources[0].resources
        resources = replace(reader.resources, glossary=leader.glossary, answer_weights=leader.answer_weights)
        return methods.pipeline(self.members.pooled(sources, resources, reader.index.encoder))

    def _limited_to(self, sources: Sequence[Member], record: Record) -> Record:
        """Without what an answerer would read of the other members: kept passages, and answers to similar questions."""
        fixes = (
            fix
            for fix in record.recalled.fixes
            if not fix.text or self.members.of_collection(fix.collection) in sources
        )
        owned = self.members.split([item.passage for item in record.kept])
        allowed = {pk for member in sources for pk in owned.get(member, ())}
        evidence = (replace(item, kept=item.passage.id in allowed) for item in record.evidence or ())
        return replace(record, evidence=tuple(evidence), recalled=replace(record.recalled, fixes=tuple(fixes)))


def members_of(run: Run) -> Members:
    """Those of its collections that its reader may search now, and that have something to search."""
    live = {
        index.collection_id: index
        for index in Index.objects.filter(collection__in=run.searched, state=Index.State.LIVE)
    }
    indexes = {}
    for collection in run.searched:
        index = live.get(collection.pk)
        if index and (index.passage_count or (run.web and plugins.adds_documents(collection))):
            index.collection, indexes[collection] = collection, index
    return Members(load_members(run, indexes))


def build_pipeline(run: Run, preview: bool = False) -> Pipeline | None:
    """None if there is nothing to search. A `preview` calls no model. Raises Problem."""
    wanted = members_of(run).all
    if not wanted:
        return None
    members = Members(_loaded(wanted))
    # It plans, hops and looks for conflicts. Of its models only the encoder can be remote, and gets only queries.
    first = min(members.all, key=lambda one: (not one.resources.encoder().reads(run.question), one.is_remote))
    resources = members.pooled(members.all, assembly.resources(first.index), first.index.encoder)
    resources = replace(resources, encoder=first.resources.encoder, reranker=first.resources.reranker, cache_key=())
    resources = replace(resources, server=None) if preview else resources
    methods = _common_methods(members)
    plain = replace(
        methods.pipeline(resources),
        evidence_stage=evidence_stage(members, methods, resources),
        encoder_error=lambda: next(filter(None, (one.resources.encoder().error for one in members.all)), None),
        release=RELEASE,
        notices=() if len(members.all) == len(wanted) else (_SKIPPED,),
    )
    pipeline = _FederatedPipeline(**vars(plain), members=members, preview=preview)
    return _with_web(pipeline, members, preview) if run.web else pipeline


def _loaded(members: Sequence[Member]) -> list[Member]:
    """One collection's broken model does not stop the others. Raises Problem if none is left."""
    loaded: list[Member] = []
    for member in members:
        try:
            member.resources.encoder()
        except Problem:
            if not loaded and member is members[-1]:
                raise
        else:
            loaded.append(member)
    return loaded


def _common_methods(members: Members) -> Methods:
    """The strictest of the members' settings, since a plan may hold the words of any."""
    chosen, encoders = [member.methods for member in members.all], {member.index.encoder for member in members.all}
    if not all(member.may_encode(encoders) for member in members.all):
        return Methods(planner="rules", chain="off", answerer="extractive")  # so that queries hold only typed words
    chains = {methods.chain for methods in chosen}
    return Methods(
        planner="auto" if all(methods.planner == "auto" for methods in chosen) else "rules",
        chain=next((name for name in ("off", "rules") if name in chains), "auto"),
        answerer="auto" if all(methods.answerer == "auto" for methods in chosen) else "extractive",
    )


def _with_web(pipeline: Pipeline, members: Members, preview: bool) -> Pipeline:
    """The web is asked once, by the first member that has web search, and its results are kept there."""
    for member in members.all:
        for plugin in plugins.installed():
            if plugin.adds_documents(member.run.collection):
                context = plugins.BuildContext(member.run, member.index, member.methods, member.resources, preview)
                return plugin.extend_pipeline(context, pipeline)
    return pipeline
