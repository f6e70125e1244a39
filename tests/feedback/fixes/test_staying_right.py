"""Fixes, as their documents change."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedback import refresh
from feedback.fixes import curating
from feedback.models import Fix
from search.core import anchors
from search.index import lifecycle
from search.ingest import withdrawal, worker
from search.models import Document
from tests.feedback.driving import run_of
from tests.feedback.fixes.conftest import HANDBOOK
from tests.feedback.fixes.driving import WIFI, answer, answered_from, corrected, written


def visitors(passphrase):
    return [{"source": "visitors", "text": HANDBOOK[1]["text"].replace("bluebird42", passphrase)}]


@pytest.mark.parametrize(
    ("op", "fields"), [("pin", {}), ("verify", {}), ("verify", {"quote": "passphrase bluebird42"})]
)
def test_a_fix_follows_its_passage_through_edits(handbook, api, add, op, fields):
    corrected(api, op, **fields)
    for passphrase in ("robin7", "wren9"):
        add(handbook, visitors(passphrase))
        assert f"passphrase {passphrase}" in answer(api)["text"]  # even before the memory has caught up
        refresh.refresh(handbook.pk)
        run = run_of(api, WIFI)
        assert answered_from(run) == "visitors" and bool(run["answer"]["verified"]) == (op == "verify")


def test_a_pin_does_not_move_to_a_lookalike_of_its_deleted_passage(handbook, api, add):
    sections = [
        f"## {city}\n\nThe door code of the office in {city} is given out by the desk.\n\n" for city in ("Rome", "Pisa")
    ]
    add(handbook, [{"source": "doors.md", "text": "".join(sections) + "## Keys\n\nKeys are in the safe."}])
    run = run_of(api, "Rome door code")
    rome = next(item for item in run["evidence"] if "Rome" in item["text"] and "Pisa" not in item["text"])
    api.post(f"/api/v1/runs/{run['id']}/edits/", {"edits": [{"op": "verify", "passage": rome["passage"]}]})
    add(handbook, [{"source": "doors.md", "text": sections[1] + "## Keys\n\nKeys are in the safe."}])
    refresh.refresh(handbook.pk)
    assert Fix.objects.get().stale and answer(api, "Rome door code")["verified"] is None


def test_a_written_answer_waits_for_review_when_its_source_changes(handbook, api, add, owner):
    written(api, "It is bluebird42.", "visitors")
    add(handbook, visitors("robin7"))
    assert answer(api)["verified"] is None
    refresh.refresh(handbook.pk)
    assert Fix.objects.get().stale
    curating.revise(owner, Fix.objects.get(), text="It is robin7.")
    refresh.refresh(handbook.pk)
    assert answer(api)["text"] == "It is robin7." and not Fix.objects.get().stale


def test_the_same_words_indexed_again_need_no_review(handbook, api, add):
    written(api, "It is bluebird42.", "visitors")
    add(handbook, visitors("bluebird42"))
    lifecycle.reconsider(handbook.pk, force=True)
    worker.drain(handbook.pk, 600)
    refresh.refresh(handbook.pk)
    assert answer(api)["verified"] and not Fix.objects.get().stale


def test_a_source_that_blinks_loses_nothing(handbook, api):
    written(api, "It is bluebird42.", "visitors")
    written(api, "Kim does.", question="Who feeds the tortoise?")
    document = handbook.documents.filter(source="visitors")
    withdrawal.withdraw(handbook.pk, document, Document.Withdrawal.VANISHED)
    refresh.refresh(handbook.pk)
    assert answer(api)["verified"] is None and Fix.objects.filter(stale=True).count() == 1
    assert answer(api, "Who feeds the tortoise?")["text"] == "Kim does."  # its run only listed that document
    withdrawal.put_back(handbook.pk, document)
    refresh.refresh(handbook.pk)
    assert answer(api)["text"] == "It is bluebird42."


def test_a_deleted_sources_words_go_and_the_answer_stays_for_review(handbook, api):
    corrected(api, "verify")
    written(api, "Kim does.", question="Who feeds the tortoise?")
    api.delete(f"/api/v1/collections/notes/documents/{handbook.documents.get(source='visitors').pk}/")
    refresh.refresh(handbook.pk)
    assert list(Fix.objects.get(stale=True).sources.values_list("name", "text", "quote")) == [("visitors", "", "")]
    assert answer(api, "Who feeds the tortoise?")["text"] == "Kim does."


@pytest.mark.parametrize(
    ("words", "new", "followed"),
    [
        ("25 days a year", "Leave is 27 days a year. Ask Kim.", "27 days a year."),
        ("25", "Leave is 27 days a year. Ask Kim.", "27"),
        ("Ask Kim", "Note: leave is 25 days a year. Ask Kim.", "Ask Kim"),
        ("Ask Kim.", "Leave is 25 days a year.", None),
    ],
)
def test_chosen_words_follow_an_edit(words, new, followed):
    assert anchors.follow_words(words, "Leave is 25 days a year. Ask Kim.", new) == followed


@given(st.text("ab 年假\n", max_size=30), st.integers(0, 30), st.integers(0, 30))
def test_any_stretch_of_a_text_is_found_however_it_is_spaced(text, start, end):
    words = "".join(text[start:end].split())
    span = anchors.locate(" ".join(words), text)
    assert ("".join(text[span.start : span.stop].split()) if span else "") == words
