from playwright.sync_api import expect


def shows_preview(page):
    page.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")
    return page.locator("#preview").is_visible()


def test_asking_and_checking_without_a_mouse(birds, browse):
    with browse(permissions=["clipboard-read", "clipboard-write"]) as page:
        box, keys = page.get_by_label("Question", exact=True), page.keyboard
        expect(box).to_be_focused()
        keys.press("Escape")
        keys.press("?")
        expect(page.locator("#shortcuts")).to_be_visible()
        keys.press("Escape")
        keys.press("/")
        keys.type("What do")
        box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
        keys.press("Shift+Enter")
        keys.type("ducks eat?")
        keys.press("Enter")
        expect(page.locator("#turn h1")).to_have_text("What do ducks eat?")

        page.get_by_role("button", name="Copy answer").press("Enter")
        expect(page.locator("#toast")).to_have_text("Copied.")
        assert "snails. [1]" in page.evaluate("navigator.clipboard.readText()")
        for _ in range(3):  # back past the thumbs
            keys.press("Shift+Tab")
        expect(page.locator("#preview mark")).to_be_visible()
        keys.press("Enter")
        expect(page.locator("#reader #quote")).to_be_in_viewport()
        keys.press("Escape")
        expect(page.locator(".cite").last).to_be_focused()
        assert not shows_preview(page)

        page.locator(".cite").last.click()
        expect(page.locator("#reader #quote")).to_be_in_viewport()
        keys.press("Escape")
        expect(page.locator(".cite:hover")).to_have_count(1)
        assert not shows_preview(page)
        page.mouse.move(0, 0)
        page.locator(".cite").last.hover()
        assert shows_preview(page)

        keys.press("h")
        expect(page.locator("h1")).to_have_text("History")

        page.locator("[data-theme-toggle]").press("Enter")
        page.reload()
        expect(page.locator("html")).to_have_css("color-scheme", "dark")
