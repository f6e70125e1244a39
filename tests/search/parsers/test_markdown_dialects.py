import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.parsers import markdown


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
    code = "\n".join(["first", *lines, "last"])
    assert read(f"```\n{code}\n```") == [("code", code)]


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


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('??? warning "Hot"\n    Wear gloves.', ["Hot:", "Wear gloves."]),
        ("- Step\n\n    !!! tip\n        Go slowly.", ["Step", "Tip:", "Go slowly."]),
        (":::danger[Hot]\nWear gloves.\n:::", ["Hot:", "Wear gloves."]),
        ("/// note | Hot\nWear gloves.\n///", ["Hot:", "Wear gloves."]),
        ("> [!WARNING]\n> Wear gloves.", ["Warning:", "Wear gloves."]),
        ("```{note}\n:class: wide\nWear *gloves*.\n```", ["Note:", "Wear gloves."]),
        ("Leave\n:   25 days\n\n    a year", ["Leave", "25 days", "a year"]),
        ("Press ++ctrl+c++ :material-check:{ .big }", ["Press Ctrl+C"]),
        ("See [[Leave policy]] or [[pay|Payroll]].", ["See Leave policy or Payroll."]),
        ('{% hint style="info" %}\nWear gloves.\n{% endhint %}', ["Wear gloves."]),
        ('{{< tab title="Mac" >}}\nUse brew.\n{{< /tab >}}', ["Mac: Use brew."]),
        ("{% if a %}30{% else %}60{% endif %} days", ["30 / 60 days"]),
        ("{% raw %}Write {% if a %} first.{% endraw %}", ["Write {% if a %} first."]),
        ("---\ndays: 25\n---\nYou get {{ page.days }} days, {{ name }}.", ["You get 25 days, {{ name }}."]),
        ("{% highlight sh %}\n# go\n{% endhighlight %}", ["# go"]),
        ('Ask {% room "pay-team" "the pay team" %}.', ["Ask the pay team."]),
        ("Owner: Ann\nStatus: Done", ["Owner: Ann\nStatus: Done"]),
        ("<aside>\n💡 Wear **gloves**.\n\n</aside>", ["💡 Wear gloves."]),
    ],
)
def test_a_generators_markup_reads_as_its_page(text, shown):
    assert [text for _, text in read(text)] == shown


@pytest.mark.parametrize(
    "hidden",
    ["<!-- 99 -->", "{% comment %}\n99\n\n99{% endcomment %}", "{# 99 #}", "<div hidden>\n\n99\n\n</div>", "~~99~~"],
)
def test_what_the_page_hides_is_left_out(hidden):
    assert read(f"Before.\n\n{hidden}\n\nAfter.") == [("text", "Before."), ("text", "After.")]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("10<sup>6</sup> and 10^6^ of H~2~O", "10⁶ and 10⁶ of H₂O"),
        ("2*3*4 in 3~5 or 7~9 days", "2*3*4 in 3~5 or 7~9 days"),
        ("~~30~~60 days", "60 days"),
        ("It costs 30[^1].\n\n[^1]: Net", "It costs 30."),
    ],
)
def test_figures_do_not_change(text, shown):
    assert read(text)[0] == ("text", shown)


def test_includes_and_struck_text_are_listed():
    parsed = markdown.parse('~~Old~~ new.\n\n--8<-- "prices.md"\n\n{% include fees.html %}')
    assert [message.values for message in parsed.unread] == [{"count": 1}, {"names": "prices.md, fees.html"}]
