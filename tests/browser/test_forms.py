from playwright.sync_api import expect

from feedback.models import Event
from search.models import Collection, Run
from whetstone.accounts.models import Token


def test_two_tabs_and_double_clicks(browse):
    with browse() as page:
        page.goto("/collections/")
        page.get_by_label("Name").fill("Bees")
        page.get_by_role("button", name="Create").dblclick()
        page.wait_for_url("/c/bees/")

        page.goto("/accounts/")
        page.get_by_role("button", name="Create a token").evaluate(
            "button => { button.click(); setTimeout(() => button.click(), 20); }"
        )
        page.wait_for_url("**/tokens/")
        expect(page.get_by_text("wst_")).not_to_have_count(0)

        page.goto("/c/bees/settings/")
        page.get_by_label("Public").check()
        page.get_by_role("button", name="Save").first.click()
        expect(page.locator(".message")).to_contain_text("saved")
        other = page.context.browser.new_page(storage_state=page.context.storage_state())
        other.goto(page.url)
        other.get_by_label("Public").uncheck()
        other.get_by_role("button", name="Save").first.click()
        expect(other.locator(".message")).to_contain_text("saved")
        page.get_by_label("Description").fill("Hives")
        page.get_by_role("button", name="Save").first.click()
        expect(page.get_by_label("Public")).not_to_be_checked()
    assert Collection.objects.filter(name="Bees").values_list("public", "description").get() == (False, "Hives")
    assert Token.objects.count() == 1


def test_back_keeps_a_lists_filter(birds, owner, browse):
    for question in ("About ducks?", "About ducks again?", *["About geese?"] * 3):
        run = Run.objects.create(
            collection=birds, user=owner, question=question, limit=1, depth="auto", status="failed"
        )
        about = {"collection": birds, "user": owner, "run": run, "seen": run.pk, "family": run.family}
        Event.objects.create(**about, question=question, stage="answer", kind="copy")
    with browse() as page:
        for path, label in (("/history/", "Search your questions"), ("/feedback/", "Question or source")):
            page.goto(path)
            page.get_by_label(label).fill("ducks")
            expect(page.locator("#rows li")).to_have_count(2)
            page.locator("#rows li a").first.click()
            page.wait_for_url("/runs/**")
            page.go_back()
            expect(page.get_by_label(label)).to_have_value("ducks")
            assert page.url.endswith(f"{path}?q=ducks")
            assert page.locator("#rows li").count() == 2
        page.get_by_role("button", name="Erase all").click()
        expect(page.locator("#confirm-text")).to_have_text("Erase 2 events, and what they taught?")
        page.locator("#confirm [value=yes]").click()
        expect(page.locator(".message")).to_contain_text("is erased")
    assert list(Event.objects.values_list("question", flat=True)) == ["About geese?"] * 3
