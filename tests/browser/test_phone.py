from playwright.sync_api import expect

WIDTH = 340
PAGES = ["/", "/history/", "/collections/", "/settings/", "/accounts/"]
TABS = ["documents", "members", "settings"]


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= WIDTH


def test_everything_fits_a_phone_and_a_tap_previews(birds, browse):
    with browse(viewport={"width": WIDTH, "height": 700}, has_touch=True, locale="zh-CN") as page:
        page.get_by_text("选项").tap()
        page.locator("[name=sources]").check()
        assert fits(page)
        page.get_by_label("问题", exact=True).fill("What do ducks eat?")
        page.keyboard.press("Enter")
        page.locator(".passages summary").tap()
        page.locator(".cite").first.tap()
        expect(page.locator("#preview")).to_be_visible()
        expect(page.locator("#reader")).to_be_hidden()
        assert fits(page)
        page.get_by_text("在文档中打开").tap()
        expect(page.locator("#quote")).to_be_in_viewport()
        document = page.locator(".cite").first.get_attribute("href")
        for path in (document, *PAGES, *(f"/c/birds/{tab}/" for tab in TABS)):
            page.goto(path)
            assert fits(page), path
        page.get_by_role("button", name="菜单").tap()
        page.get_by_role("button", name="English").tap()
        expect(page.locator("html")).to_have_attribute("lang", "en")
