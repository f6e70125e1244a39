import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from whetstone.integrations.markdown import escape_text, link, sanitize_markdown

render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render
PIECES = [
    *"\\`*_~<>&[]()!#+-=:|$.\n\t a1中",
    "![x](http://h/i)",
    "<img src=x>",
    "&amp;",
    "[a]: b",
    "1. ",
    "[2]",
    "[2, 3#a]",
    "---",
    "    ",
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip)


@given(TEXTS)
def test_a_documents_words_show_as_they_are(text):
    shown = re.fullmatch(r"<p>([^<]*)</p>\n", render(escape_text(text)).replace("<br />", ""))
    assert html.unescape(shown[1]).split() == text.split()


@given(TEXTS, TEXTS)
def test_a_title_and_an_address_stay_in_their_link(title, path):
    shown = re.fullmatch(r'<p><a href="http://h/[^"]*">([^<]*)</a></p>\n', render(link(title, f"http://h/{path}")))
    assert html.unescape(shown[1]).split() == title.split()


@given(TEXTS)
def test_a_models_markdown_loads_no_image(text):
    assert "<img" not in render(sanitize_markdown(text))


@given(TEXTS)
def test_no_words_look_like_a_citation(text):
    citation = re.compile(r"\[\d+(#[^,\]\s]+)?(, *\d+(#[^,\]\s]+)?)*\]")  # as Open WebUI finds them
    assert not citation.search(escape_text(text)) and not citation.search(sanitize_markdown(text.replace("`", "")))


@pytest.mark.parametrize("text", ["It costs $5, or 3 < 4 [sic].", "Set max_retry_count.", "会议在周二。"])
def test_ordinary_text_is_not_escaped(text):
    assert escape_text(text) == text


@pytest.mark.parametrize("text", ["Use `vec![1]` and `<b>`, **always**.", "```html\n<img src=x>\n```"])
def test_a_models_code_is_left_alone(text):
    assert sanitize_markdown(text) == text
