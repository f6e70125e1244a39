"""Who passes a restriction, and how one comes and stays. Jobs are stored here and never indexed."""

import json

import pytest
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from search import access
from search.collections import actions as collections
from search.core.question import Filters
from search.index import tables
from search.ingest import reading
from search.models import Index, Role
from search.models.restrictions import hidden_from
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience

BASE = "/api/v1/collections/notes/"


@pytest.fixture
def notes(db, person):
    return collections.create(person("olive"), "notes")


def api_of(user):
    client = APIClient()
    client.force_authenticate(user)
    return client


def sent(user, *documents):
    reply = api_of(user).post(f"{BASE}documents/", [{"text": "Words.", **each} for each in documents])
    return [job["error"] for job in reply.json()["jobs"]]


def sources(user, notes):
    return {*access.documents(user, notes).values_list("source", flat=True)}


def jobs(user):
    return {job["source"] for job in api_of(user).get(f"{BASE}jobs/").json()["results"]}


def test_each_restriction_on_a_name_must_be_passed(notes, person):
    ann, ben, cat, dan = (person(name, notes) for name in ("ann", "ben", "cat", "dan"))
    legal, stranger = Group.objects.create(name="legal"), person("sam")
    legal.user_set.set([ann, ben, stranger])
    for source in ("open", "hr/pay", "hr/leave", "hr_", "hrs"):
        notes.documents.create(source=source)
    restrict(notes, "hr/", Audience.named(groups=["legal"]), prefix=True)
    restrict(notes, "hr/pay", Audience.named(["ann", "cat"]))
    restrict(notes, "hr_", Audience(), prefix=True)
    assert sources(ann, notes) == {"open", "hrs", "hr/pay", "hr/leave"}
    assert sources(ben, notes) == {"open", "hrs", "hr/leave"}
    assert sources(cat, notes) == {"open", "hrs"}
    assert hidden_from(cat.pk, notes.pk) == hidden_from(dan.pk, notes.pk) == hidden_from(None, notes.pk)
    assert api_of(stranger).get(f"{BASE}documents/").status_code == 404
    listed = api_of(ben).get(f"{BASE}documents/").json()["results"]
    assert {each["source"] for each in listed if each["restricted"]} == {"hr/leave"}

    legal.delete()
    collections.add_member(notes, "dan", Role.OWNER)
    assert sources(ann, notes) == {"open", "hrs"}
    assert len(sources(dan, notes)) == 5


def test_without_restrictions_a_search_gains_no_condition(notes, person, django_assert_num_queries):
    reader = person("rita", notes)
    with django_assert_num_queries(2):  # for restrictions, and for withdrawn documents
        assert hidden_from(reader.pk, notes.pk) == frozenset()
    assert tables.restriction(Index(collection=notes), Filters()) == ("true", {})


def test_it_holds_from_arrival_and_outlives_replacement(notes, person):
    cleo, carl = (person(name, notes, Role.CONTRIBUTOR) for name in ("cleo", "carl"))
    assert sent(cleo, {"source": "pay", "restricted_to": {}}, {"source": "menu"}) == ["", ""]
    assert (jobs(cleo), jobs(carl)) == ({"pay", "menu"}, {"menu"})
    assert sent(cleo, {"source": "pay"}) == sent(notes.owner, {"source": "pay"}) == [""]
    assert "not to you" in sent(carl, {"source": "pay"})[0]
    assert "Only an owner" in sent(cleo, {"source": "pay", "restricted_to": {"users": ["carl"]}})[0]
    assert api_of(carl).delete(f"{BASE}jobs/{notes.jobs.get(source='pay').pk}/").status_code == 404
    assert notes.jobs.get(source="pay").sender == notes.owner
    assert jobs(carl) == {"menu"}
    assert sent(notes.owner, {"source": "pay", "restricted_to": {"users": ["carl"]}}) == [""]
    assert (jobs(cleo), jobs(carl)) == ({"menu"}, {"pay", "menu"})


def test_a_restriction_that_is_not_understood_fails_its_document_alone(notes):
    wrong = [{"restricted_to": each} for each in (["olive"], "all", {"user": ["olive"]}, {"groups": ["none"]}, True)]
    wrong.append({"restrict_to": {}})
    errors = sent(notes.owner, *({"source": f"s{n}", **each} for n, each in enumerate(wrong)), {"source": "fine"})
    assert list(map(bool, errors)) == [True] * len(wrong) + [False]
    assert "no group “none”" in errors[3]
    assert jobs(notes.owner) == {"fine"}


def test_a_jsonl_file_restricts_its_lines_and_reaches_no_others(notes, person):
    carl = person("carl", notes, Role.CONTRIBUTOR)
    restrict(notes, "pay", Audience())

    def uploaded(user, name, lines, **fields):
        content = "".join(json.dumps({"source": each, "text": "Words."}) + "\n" for each in lines).encode()
        given = {"file": SimpleUploadedFile(name, content), **fields}
        (job,) = api_of(user).post(f"{BASE}documents/", given, format="multipart").json()["jobs"]
        if job["id"]:
            reading.read(notes.jobs.get(pk=job["id"]), meanwhile=lambda: None)
        return job["error"]

    uploaded(notes.owner, "board.jsonl", ["minutes"], restricted_to="{}")
    uploaded(carl, "mine.jsonl", ["pay", "minutes", "menu"])
    assert dict(notes.jobs.values_list("source", "origin")) == {"minutes": "board.jsonl", "menu": "mine.jsonl"}
    assert jobs(carl) == {"menu"}

    restrict(notes, "menu", Audience())
    assert "not to you" in uploaded(carl, "mine.jsonl", ["other"])  # it would delete that line
    notes.documents.create(source="minutes", origin="board.jsonl")
    sent(notes.owner, {"source": "minutes"})
    assert jobs(carl) == set()


def test_the_pages_restrict_change_and_lift(notes, person, signed_in):
    olive, carl = signed_in(notes.owner), person("carl", notes, Role.CONTRIBUTOR)
    olive.post("/c/notes/upload/", {"file": SimpleUploadedFile("pay.txt", b"Words."), "restricted": "on"})
    assert jobs(carl) == set()
    assert signed_in(carl).get("/c/notes/restrictions/").status_code == 403
    refused = olive.post("/c/notes/restrictions/", {"source": "pay.txt", "users": "carl\nnobody"})
    assert (refused.status_code, jobs(carl)) == (400, set())
    assert "Nobody has the username “nobody”" in refused.text
    olive.post("/c/notes/restrictions/", {"source": "pay.txt", "users": " carl\r\n\r\n"})
    assert jobs(carl) == {"pay.txt"}
    assert olive.get("/c/notes/restrictions/?source=pay.txt").context["form"].initial["users"] == ["carl"]
    olive.post(f"/c/notes/restrictions/{notes.restrictions.get().pk}/lift/")
    olive.post("/c/notes/restrictions/", {"source": "hr/", "starts": "on"})
    assert list(notes.restrictions.values_list("source", "prefix")) == [("hr/", True)]


def test_groups_give_roles_and_the_highest_counts(notes, person, signed_in):
    ann, olive = person("ann", notes), api_of(notes.owner)
    Group.objects.create(name="/staff/it").user_set.add(ann)
    assert olive.post(f"{BASE}groups/", {"group": "none"}).status_code == 400
    assert api_of(ann).get(f"{BASE}members/").status_code == 403
    signed_in(notes.owner).post("/c/notes/members/groups/", {"group": "/staff/it", "role": Role.OWNER})
    assert api_of(ann).get(f"{BASE}groups/").json() == [{"group": "/staff/it", "role": "owner"}]
    assert notes.roles() == {notes.owner_id: Role.OWNER, ann.pk: Role.OWNER}
    assert "/c/notes/members/" in signed_in(ann).get("/c/notes/documents/").text
    assert olive.delete(f"{BASE}groups//staff/it/").status_code == 204
    assert api_of(ann).get(f"{BASE}members/").status_code == 403


def test_only_the_first_owner_hands_over_and_only_to_an_owner(notes, person):
    olive, ann = api_of(notes.owner), api_of(person("ann", notes))
    assert olive.post(f"{BASE}handover/", {"username": "ann"}).status_code == 400
    olive.post(f"{BASE}members/", {"username": "ann", "role": "owner"})
    assert ann.delete(f"{BASE}members/olive/").status_code == 404
    assert ann.post(f"{BASE}handover/", {"username": "ann"}).status_code == 403
    assert olive.post(f"{BASE}handover/", {"username": "ann"}).status_code == 204
    assert ann.get(f"{BASE}members/").json() == [{"username": "olive", "role": "owner"}]
    assert ann.delete(f"{BASE}members/olive/").status_code == 204
    assert olive.get(BASE).status_code == 404


def test_a_restriction_on_an_address_covers_its_other_spellings(notes, person):
    covered = {"https://www.wiki.test/%E4%BA%BA%E4%BA%8B/pay", "https://wiki.test/人事/a", "http://wiki.test/人事/"}
    for source in (*covered, "https://wiki.test/open"):
        notes.documents.create(source=source)
    assert restrict(notes, "http://Wiki.test/人事/", Audience(), prefix=True).covered == 3
    assert sources(person("ann", notes), notes) == {"https://wiki.test/open"}
