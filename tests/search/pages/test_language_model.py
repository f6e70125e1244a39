import pytest

from search.inference.chat.server import Server
from search.runs import language_model
from tests.search.inference.chat.scripted import Error, ScriptedServer

KEY = "sk-very-secret"


@pytest.fixture
def staff(db, client_of):
    return client_of("oscar", is_staff=True)


@pytest.fixture
def scripted():
    with ScriptedServer(default="<b>OK") as server:
        yield server


def form(url, **fields):
    return {"model": "test-model", "base_url": url, "context_tokens": "", **fields}


def test_a_key_is_kept_but_never_shown(staff, scripted):
    assert KEY not in staff.post("/settings/", form(scripted.url, api_key=KEY, model="")).text
    assert KEY not in staff.post("/settings/", form(scripted.url, api_key=KEY), follow=True).text
    staff.post("/settings/", form(scripted.url, model="other"))
    assert language_model.saved() == Server("other", scripted.url, KEY)
    staff.post("/settings/disconnect/")
    assert language_model.saved() is None


def test_a_stored_key_does_not_follow_a_changed_address(staff, scripted):
    language_model.connect(Server("test-model", scripted.url, KEY))
    with ScriptedServer(default="OK") as other:
        staff.post("/settings/test/", form(other.url))
        staff.post("/settings/", form(other.url))
    assert "authorization" not in other.requests[0].headers
    assert language_model.saved().api_key == ""


def test_testing_shows_the_reply_or_the_problem_and_saves_nothing(staff, scripted):
    scripted.add(Error(401))
    assert "refused the API key" in staff.post("/settings/test/", form(scripted.url)).text
    assert "&lt;b&gt;OK" in staff.post("/settings/test/", form(scripted.url)).text
    assert language_model.saved() is None


@pytest.mark.parametrize("headers", [{}, {"HX-Request": "true"}])
def test_connecting_saves_only_a_server_that_answers(staff, scripted, free_port, headers):
    unreachable = form(f"http://127.0.0.1:{free_port}/v1")
    assert "Nothing was saved." in staff.post("/settings/", unreachable, headers=headers).text
    assert language_model.saved() is None

    reply = staff.post("/settings/", form(scripted.url), headers=headers)
    assert reply["HX-Redirect" if headers else "Location"] == "/settings/"
    scripted.add(Error(401))
    assert "refused the API key" in staff.post("/settings/", form(scripted.url, api_key=KEY), headers=headers).text
    assert language_model.saved() == Server("test-model", scripted.url, "")


def test_the_environment_makes_it_read_only(staff, scripted, settings):
    settings.WHETSTONE_LLM_MODEL, settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY = "test-model", scripted.url, KEY
    html = staff.get("/settings/").text
    assert KEY not in html
    assert 'name="model"' not in html
    assert staff.post("/settings/", form(scripted.url)).status_code == 403
    assert "It works" in staff.post("/settings/test/").text


def test_wrong_user_or_method(staff, olive, scripted):
    for path in ("/settings/", "/settings/test/", "/settings/disconnect/"):
        assert olive.post(path, form(scripted.url)).status_code == 403
    assert staff.get("/settings/test/").status_code == 405
    assert not scripted.requests
