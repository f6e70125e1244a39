from dataclasses import replace

from search.index.corpus import PostgresCorpus
from search.messages import Message
from search.plugins import Plugin
from tests.search.samples import OFFICES

QUESTION = "When did the Oslo office open?"


class HidingOslo(Plugin):
    def extend_resources(self, run, index, resources):
        hidden = frozenset(run.collection.documents.filter(source="oslo").values_list("pk", flat=True))
        return replace(resources, corpus=PostgresCorpus(index, hidden), cache_key=())

    def extend_pipeline(self, context, pipeline):
        return replace(pipeline, notices=(*pipeline.notices, Message("Hiding.")))


class Counting(Plugin):
    def extend_pipeline(self, context, pipeline):
        notice = Message("%(count)s hidden.", {"count": len(context.resources.corpus.hidden)})
        return replace(pipeline, notices=(*pipeline.notices, notice))


def test_plugins_extend_the_resources_first_and_then_the_pipeline_in_their_order(make_collection, ask, settings):
    collection = make_collection(OFFICES)
    settings.SEARCH_PLUGINS = [f"{__name__}.Counting", f"{__name__}.HidingOslo", *settings.SEARCH_PLUGINS]
    record = ask(collection, QUESTION).record
    assert [str(notice) for notice in record.notices[:2]] == ["1 hidden.", "Hiding."]
    assert record.evidence and "oslo" not in {item.passage.source for item in record.evidence}


def test_search_works_without_any_plugin(make_collection, ask, settings):
    settings.SEARCH_PLUGINS = []
    collection = make_collection(OFFICES)
    run = ask(collection, QUESTION)
    assert "1998" in run.record.answer and run.release == collection.live_index().release
