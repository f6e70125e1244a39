from playwright.sync_api import expect

from search.runs import language_model
from tests.search.inference.chat.scripted import Error, ScriptedServer


def test_a_failed_connection_keeps_what_was_typed(browse, owner):
    with ScriptedServer(Error(401), default="OK") as server, browse() as page:
        page.get_by_role("link", name="Settings").click()
        page.wait_for_load_state()
        page.get_by_label("Model", exact=True).fill("test-model")
        page.get_by_label("Base URL").fill(server.url)
        page.get_by_label("API key").fill("sk-typed")
        page.get_by_role("button", name="Connect", exact=True).click()
        expect(page.locator("#test-result")).to_contain_text("Nothing was saved.")
        page.get_by_role("button", name="Connect", exact=True).click()
        expect(page.locator(".message")).to_contain_text("is connected")
    assert language_model.saved().api_key == "sk-typed"
