import re

from playwright.sync_api import expect

from search.collections import actions

DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
    document.querySelector("h1").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def test_from_a_dropped_file_to_the_cited_words(browse, worker, owner, tmp_path):
    actions.create(owner, "manual")
    (tmp_path / "pond/deep").mkdir(parents=True)
    (tmp_path / "pond/deep/newts.txt").write_text("Newts hide under stones.")
    (tmp_path / "pond/.hidden.txt").write_text("Not a document.")
    (tmp_path / "pond/~$notes.txt").write_text("Not a document either.")
    with browse() as page:
        page.get_by_label("Question", exact=True).fill("What do ducks eat?")
        page.evaluate(DROP, {"ducks.md": "Ponds are wet. Ducks eat grass and snails.", "a.exe": "x", "b.pdf": "x"})
        expect(page).to_have_url(re.compile("/c/my-documents/$"))
        expect(page.locator("#sending .failed")).to_contain_text("cannot be read")
        expect(page.locator("#jobs .done")).to_contain_text("ducks.md")
        page.locator("#jobs .failed").get_by_label("Dismiss").click()
        expect(page.locator("#jobs h2")).to_have_text("Ready to search")
        expect(page.locator("#document-count")).to_have_text("1 document")

        page.get_by_label("Question", exact=True).press("Enter")
        cite = page.locator(".verbatim:has-text('Ducks eat') + .cite")
        cite.hover()
        expect(page.locator("#preview mark")).to_contain_text("Ducks eat grass and snails.")
        cite.click()
        expect(page.locator("#reader #quote")).to_contain_text("Ducks eat grass and snails.")
        page.keyboard.press("Escape")
        expect(page.locator("#reader")).to_be_hidden()

        page.evaluate(
            DROP, {"ducks.md": "Ducks eat bread.", "geese.md": "Geese honk.", ".DS_Store": "x", "~$a.md": "x"}
        )
        expect(page.locator("#replace li")).to_have_text(["ducks.md"])
        page.get_by_role("button", name="Keep the old").click()
        expect(page.locator("#document-count")).to_have_text("2 documents")
        expect(page.locator("#sending")).not_to_contain_text(".DS_Store")
        expect(page.locator("#jobs")).not_to_contain_text("Replaced")
        page.evaluate(DROP, {"ducks.md": "Ducks eat bread."})
        page.get_by_role("button", name="Replace", exact=True).click()
        expect(page.locator("#jobs")).to_contain_text("Replaced")

        page.locator("#document-count").click()
        expect(page.locator("#rows li")).to_have_count(2)
        page.wait_for_load_state()
        page.locator("#folder-picker").set_input_files(tmp_path / "pond")
        expect(page.locator("#rows")).to_contain_text("pond/deep/newts.txt")
        page.locator("#rows li", has_text="geese").get_by_label("Delete").click()
        page.locator("#confirm").get_by_role("button", name="Delete").click()
        expect(page.locator(".message")).to_contain_text("is deleted")
    sources = owner.owned_collections.get(slug="my-documents").documents.values_list("source", flat=True)
    assert sorted(sources) == ["ducks.md", "pond/deep/newts.txt"]
