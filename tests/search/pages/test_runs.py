from dataclasses import replace

from django.contrib.auth.models import AnonymousUser

from search.core.plan import Plan
from search.core.question import Filters
from search.messages import Message
from search.models import Document, Run
from search.pages.presenters.regions import RegionEvents
from search.pages.presenters.runs import Turn
from search.runs.actions import Asker
from tests.search.samples import delete_document

HOSTILE = "<img src=x onerror=alert(1)> **bold** [a](javascript:alert(1))"


def test_a_finished_run_renders_without_a_stream(olive, answered):
    html = olive.get(f"/runs/{answered().pk}/").text
    assert "<mark>Ducks eat grass.</mark>" in html
    assert html.index('class="sources"') < html.index('class="prose"')
    assert "Quoted word for word" in html
    assert "data-events" not in html
    assert "Searched for" not in html


def test_it_names_the_model_and_what_was_searched_for(olive, answered):
    run = answered(record={"model": "tiny-1", "plan": Plan.from_texts("duck diet", ["duck diet"])})
    html = olive.get(f"/runs/{run.pk}/").text
    assert "Written by tiny-1" in html
    assert "duck diet</q>" in html


def test_a_copied_answer_says_where_each_source_is(answered):
    run = answered()
    (evidence,) = run.record.evidence

    def copied(**fields):
        passage = replace(evidence.passage, **fields)
        run.record = replace(run.record, evidence=(replace(evidence, passage=passage),))
        return Turn(run).plain

    assert copied(title="") == "Ducks eat grass. [1]\n\n[1] ducks.md"
    url = "https://example.com/ducks"
    assert copied(title="Ducks", page=3, url=url).endswith(f"[1] Ducks · ducks.md · Page 3 · {url}")
    assert copied(title="Ducks", source=url, page=None, url=url).endswith(f"[1] Ducks · {url}")


def test_hostile_text_stays_text(olive, answered, store):
    document = store(source=HOSTILE, title=HOSTILE)
    document.text = HOSTILE
    html = olive.get(f"/runs/{answered(HOSTILE, document, HOSTILE).pk}/").text
    assert "<img" not in html
    assert "<strong>" not in html
    assert "&lt;img src=x" in html


def test_a_link_shows_members_one_turn_and_strangers_nothing(olive, reader, stranger, answered):
    run = answered("And geese?", previous=answered("An earlier question"))
    assert len(olive.get(f"/runs/{run.pk}/").context["earlier"]) == 1
    shared = reader.get(f"/runs/{run.pk}/").text
    assert "And geese?" in shared
    assert "An earlier question" not in shared
    assert stranger.get(f"/runs/{run.pk}/").status_code == 404
    assert stranger.get(f"/runs/{run.pk}/events/").status_code == 404
    assert stranger.post(f"/runs/{run.pk}/again/").status_code == 404


def test_a_follow_up_is_offered_the_same_options(olive, answered):
    run = answered(depth="deep", learn=False, filters=Filters(sources=("ducks.md",)))
    html = olive.get(f"/runs/{run.pk}/").text
    assert all(f'data-chip="{chip}" checked' in html for chip in ("Thorough", "ducks.md"))
    assert 'aria-describedby="private-help" checked' in html
    olive.post(f"/runs/{run.pk}/", {"question": "And geese?"})
    assert Run.objects.get(previous=run).session == run.session


def test_not_found_is_said_in_the_language_of_the_question(olive, answered):
    nothing = {"sentences": (), "abstained": True}
    html = olive.get(f"/runs/{answered('鸭子吃什么？', record=nothing).pk}/").text
    assert "这些文档中没有找到答案。" in html
    assert "Nearest passages" in html
    html = olive.get(f"/runs/{answered(record=nothing).pk}/", headers={"Accept-Language": "zh-CN"}).text
    assert "The answer is not in these documents." in html


def test_a_failed_run_can_be_asked_again(olive, answered):
    record = {"sentences": (), "notices": (Message("The disk is full."),)}
    run = answered(status="failed", learn=False, filters=Filters(sources=("a.md",)), record=record)
    assert "The disk is full." in olive.get(f"/runs/{run.pk}/").text
    assert olive.get(f"/runs/{run.pk}/again/").status_code == 405
    olive.post(f"/runs/{run.pk}/again/")
    again = Run.objects.get(status="running")
    assert (again.question, again.learn, again.filters) == (run.question, False, run.filters)


def test_a_deleted_document_leaves_no_words(olive, answered):
    run = answered()
    delete_document(Document.objects.get())
    html = olive.get(f"/runs/{run.pk}/").text
    assert "Deleted or restricted document" in html
    assert "grass" not in html


def test_the_stream_sends_only_regions_that_changed(answered):
    events = RegionEvents(Asker(AnonymousUser()), "zh-hans", "token")
    first = dict(events(answered(status="running", record={"sentences": (), "draft": "Ducks e"})))
    assert "Ducks e" in first["answer"]
    assert "来源" in first["sources"]
    assert "done" not in first
    run = Run.objects.get()
    assert not list(events(run))
    run.status = "done"
    assert [name for name, _ in events(run)] == ["outcome", "done"]
