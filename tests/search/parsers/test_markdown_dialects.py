from hypothesis import given
from hypothesis import strategies as st

from search.parsers import markdown
from search.parsers.markdown_dialects import to_commonmark


def read(text):
    return [(block.kind, block.text.strip()) for block in markdown.parse(text).blocks]


def test_a_heading_loses_its_id():
    assert read("# Props {#props}\n\n## 用法 {: #usage }\n\nA set {#1}") == [
        ("heading", "Props"),
        ("heading", "用法"),
        ("text", "A set {#1}"),
    ]


def test_an_admonition_is_prose_under_its_label():
    text = '!!! note\n    It is **not** code.\n\n        this = "is"\n\nAfter.\n\n::: tip 注意\n小心。\n:::\n'
    assert read(text) == [
        ("text", "Note:"),
        ("text", "It is not code."),
        ("code", 'this = "is"'),
        ("text", "After."),
        ("text", "注意:"),
        ("text", "小心。"),
    ]


def test_a_link_to_a_templated_address_is_its_words():
    assert read('See [the guide]({% page "/leave/" %}#sick) or [this]({{ site.url }}/a).') == [
        ("text", "See the guide or this.")
    ]


def test_the_first_of_several_sections_is_no_title():
    sections = "## Setting up\n\nOne.\n\n## Limits\n\nTwo."
    assert markdown.parse("A long introduction. " * 20 + "\n\n" + sections).title == ""
    assert markdown.parse("A long introduction. " * 20 + "\n\n# Tokens\n\n" + sections).title == "Tokens"


@given(st.lists(st.sampled_from(["!!! note", "    indented", ":::", "# A {#b}", "[a]({% b %})", "", "~~~"])))
def test_fenced_code_is_left_as_it_is(lines):
    fenced = "\n".join(["```", *lines, "```"])
    assert to_commonmark(fenced) == fenced
