import pytest

from search.models import Collection

FORM = {"name": "<b>Birds", "languages": "auto"}


def test_saving_keeps_methods_that_the_form_does_not_show(olive, notes):
    Collection.objects.update(methods={"retriever": "keyword"})
    assert "<b>Birds" not in olive.post("/c/notes/settings/", FORM | {"public": "on"}, follow=True).text
    notes.refresh_from_db()
    assert notes.public
    assert notes.methods == {"retriever": "keyword", "planner": "rules", "answerer": "extractive"}
    olive.post("/c/notes/settings/", FORM | {"use_model": "on"})
    assert Collection.objects.get().methods == {"retriever": "keyword"}


@pytest.mark.parametrize(("staff", "encoder"), [(False, ""), (True, "some/model")])
def test_only_staff_choose_models(olive, owner, staff, encoder):
    owner.is_staff = staff
    owner.save()
    olive.post("/c/notes/settings/", FORM | {"encoder": "some/model"})
    assert Collection.objects.get().encoder == encoder


def test_rebuilding(olive, notes, store):
    store()
    assert "is being rebuilt" in olive.post("/c/notes/reindex/", follow=True).text
    assert notes.indexes.get().state == "building"


def test_deleting_needs_the_address_typed(olive):
    olive.post("/c/notes/delete/", {"confirm": "yes"})
    assert olive.get("/c/notes/delete/").status_code == 405
    assert Collection.objects.exists()
    olive.post("/c/notes/delete/", {"confirm": "notes"})
    assert not Collection.objects.exists()


@pytest.mark.parametrize("action", ["settings", "reindex", "delete"])
def test_only_the_owner_may(reader, action):
    assert reader.post(f"/c/notes/{action}/", FORM | {"confirm": "notes"}).status_code == 403
