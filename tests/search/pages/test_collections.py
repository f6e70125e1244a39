import re

import pytest

from search.models import Collection


@pytest.mark.parametrize(
    ("name", "slug"),
    [("Café menus", "cafe-menus"), ("Notes", "notes-2"), ("Manual", "manual-2"), ("研究笔记", "c-[0-9a-f]{6}")],
)
def test_a_name_gets_the_address_that_was_suggested(olive, name, slug):
    suggested = olive.get("/collections/suggest/", {"name": name}).text
    assert re.fullmatch(slug, suggested)
    assert olive.post("/collections/", {"name": name}).url == f"/c/{suggested}/"


def test_a_taken_address_is_refused(stranger):
    assert "already exists" in stranger.post("/collections/", {"name": "Mine", "slug": "notes"}).text


def test_others_neither_see_private_collections_nor_make_one_unsigned(client, stranger, reader):
    assert "Field notes" in reader.get("/collections/").text
    assert "Field notes" not in stranger.get("/collections/").text
    assert client.post("/collections/", {"name": "Mine"}).url.startswith("/accounts/login/")
    assert stranger.delete("/collections/").status_code == 405
    assert Collection.objects.count() == 1
