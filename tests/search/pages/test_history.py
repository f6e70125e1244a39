from search.models import Run


def test_it_lists_and_searches_only_your_own(olive, reader, answered):
    answered("Do <b>ducks dive?")
    answered("Do geese dive?")
    assert [run.question for run in olive.get("/history/?q=DUCKS+dive").context["rows"]] == ["Do <b>ducks dive?"]
    assert "<b>ducks" not in olive.get("/history/").text
    assert "dive?" not in reader.get("/history/").text


def test_only_the_asker_deletes_and_only_by_post(olive, reader, answered):
    path = f"/runs/{answered().pk}/delete/"
    assert reader.post(path).status_code == 403
    assert olive.get(path).status_code == 405
    assert olive.post(f"{path}?q=duck").url == "/history/?q=duck"
    assert not Run.objects.exists()
