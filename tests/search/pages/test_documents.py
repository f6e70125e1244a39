from search.models import Document


def test_the_list_is_searched_and_paged(reader, stranger, store):
    for number in range(31):
        store(source=f"<b>duck-{number}")
    store(source="goose")
    response = reader.get("/c/notes/documents/?q=duck&page=2")
    assert [document.source for document in response.context["rows"]] == ["<b>duck-0"]
    assert "<b>duck" not in response.text
    assert stranger.get("/c/notes/documents/").status_code == 404


def test_deleting_needs_the_role_and_a_post(olive, reader, store):
    path = f"/c/notes/documents/{store().pk}/delete/"
    assert reader.post(path).status_code == 403
    assert olive.get(path).status_code == 405
    assert "“ducks.md” is deleted." in olive.post(path, follow=True).text
    assert not Document.objects.exists()
