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


def test_a_tab_is_its_label_and_its_body():
    text = '=== ":material-duck: Pond"\n\n    ```sh\n    swim\n    ```\n\n    !!! tip\n        Dive.\n\n'
    assert read(text + '=== "Land"\n    Walk.') == [
        ("text", "Pond:"),
        ("code", "swim"),
        ("text", "Tip:"),
        ("text", "Dive."),
        ("text", "Land:"),
        ("text", "Walk."),
    ]


def test_a_shortcode_is_its_wording_except_in_code():
    text = 'Ask in {% room "sales" %}.{% include "a.html" %}{% endbox %} {{< figure "img/a.png"\n"A map" >}}'
    assert read(text) == [("text", "Ask in sales. A map")]
    assert read('Use {% csrf_token %} or `{% url "a" %}`.\n\n    {% url "b" %}') == [
        ("text", 'Use {% csrf_token %} or {% url "a" %}.'),
        ("code", '{% url "b" %}'),
    ]


def test_a_heading_in_a_demo_starts_no_section():
    text = '<div><h1>Ducks</h1></div>\n\n<div class="demo"><h2>Quack</h2></div>\n\n<div><h1>Splash</h1></div>'
    assert read(text + '\n\n<div class="example">\n\n## Geese\n\n</div>') == [
        ("heading", "Ducks"),
        ("text", "Quack"),
        ("text", "Splash"),
        ("heading", "Geese"),
    ]


def test_a_title_loses_its_markup():
    assert (
        markdown.parse("---\ntitle: Read <em>this</em> on List<String>\n---\nHi").title == "Read this on List<String>"
    )


def test_variants_do_not_run_together():
    text = 'Press <span class="on-mac">`Cmd`</span><span class="on-pc">`Ctrl`</span>, <span>o</span><span>k</span>.'
    assert read(text) == [("text", "Press Cmd / Ctrl, ok.")]
