"""Every relative link, image and anchor in the docs leads somewhere."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def parse(page):
    return SyntaxTreeNode(MarkdownIt().enable("table").parse(page.read_text()))


def list_anchors(page):
    """As GitHub makes them: lower case, without punctuation, and with a hyphen for a space."""
    headings = [node for node in parse(page).walk() if node.type == "heading"]
    titles = ["".join(node.content for node in heading.walk() if not node.children) for heading in headings]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def find_broken_links(page):
    broken = []
    for node in parse(page).walk():
        if node.type not in ("link", "image"):
            continue
        link = node.attrs.get("href") or node.attrs["src"]
        url = urlsplit(link)
        if url.scheme:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        if not target.exists() or (url.fragment and unquote(url.fragment) not in list_anchors(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    assert find_broken_links(page) == []


def test_a_missing_page_image_or_anchor_is_reported(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A user's `key`\n\n[a](#a-users-key) [b](page.md#lock) [c](gone.md) ![d](gone.png)")
    assert find_broken_links(page) == ["page.md#lock", "gone.md", "gone.png"]
