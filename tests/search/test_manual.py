"""The built-in `manual` collection, which holds docs/."""

import pytest
from django.utils import translation

from search import startup
from search.ingest import worker
from search.models import Collection
from search.pages.views.search import EXAMPLES


def start(owner):
    startup.prepare(owner)
    manual = Collection.objects.get(slug=startup.MANUAL)
    worker.drain(manual.pk, 600)
    return manual


def test_an_upgrade_deletes_removed_pages_and_keeps_the_owners_documents(owner, add, settings, tmp_path):
    settings.WHETSTONE_MANUAL = tmp_path
    (tmp_path / "searching.md").write_text("Type a question.")
    (tmp_path / "pipeline.md").write_text("A search has three stages.")
    add(start(owner), [{"source": "manual/printer.md", "text": "The printer is on the second floor."}])

    (tmp_path / "pipeline.md").rename(tmp_path / "methods.md")
    sources = start(owner).documents.values_list("source", flat=True)
    assert set(sources) == {"manual/searching.md", "manual/methods.md", "manual/printer.md"}


@pytest.mark.slow
def test_it_answers_the_search_pages_examples(owner, ask):
    manual = start(owner)
    expected = {
        "en": ["drop files or folders", "Anyone who may search", "nothing is logged", "create an invitation link"],
        "zh-hans": ["拖到搜索页面", "能搜索这个知识库的人", "不记入反馈日志", "创建邀请链接"],
    }
    for language, phrases in expected.items():
        with translation.override(language):
            questions = [str(example) for example in EXAMPLES]
        for question, phrase in zip(questions, phrases, strict=True):
            assert phrase in ask(manual, question).record.answer, question
