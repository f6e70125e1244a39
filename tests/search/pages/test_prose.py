import pytest

from search.pages.presenters.prose import render
from search.pipeline.types import Sentence


def written(*pieces):
    """Each piece is a gap and a model's sentence, and is cited as <i>its number</i>."""
    cited = [(Sentence(text, "model", gap=gap), f"<i>{n}</i>") for n, (gap, text) in enumerate(pieces, 1)]
    return render(cited).replace("\n", "")


def test_a_list_spans_sentences():
    html = written(("", "Steps:"), ("\n", "1. Wet it."), (" ", "Wait."), ("\n", "2. **Grind.**"))
    assert html == (
        "<p>Steps:<i>1</i></p><ol><li>Wet it.<i>2</i> Wait.<i>3</i></li><li><strong>Grind.</strong><i>4</i></li></ol>"
    )


def test_a_mark_follows_code_and_stays_inside_a_table():
    assert (
        written(("", "```py\narr[0] < 1\n```")) == '<pre tabindex="0"><code>arr[0] &lt; 1</code></pre><p><i>1</i></p>'
    )
    assert "<td>2<i>1</i></td>" in written(("", "| a | b |\n|---|---|\n| 1 | 2 |"))


def test_chinese_sentences_join_without_a_space():
    assert written(("", "一。"), ("", "二。")) == "<p>一。<i>1</i>二。<i>2</i></p>"


@pytest.mark.parametrize(
    "text",
    ["<script>x</script>", "![x](https://example.com/x.png)", "[x](javascript:x)", "[x](/accounts/)", "<data:x>"],
)
def test_a_model_cannot_load_or_run_anything(text):
    html = written(("", text))
    assert not any(part in html for part in ("<script", "<img", 'href="j', 'href="/', 'href="d'))


def test_a_mark_never_lands_in_an_attribute():
    assert "<i>1</i>" not in written(("", '[x](https://example.com "One.'), (" ", 'Two")'))


def test_quoted_text_and_drafts_are_not_markdown():
    html = render([(Sentence("# a *b* <c>", "source"), "")], draft="<d>")
    assert html == '<p><span class="verbatim"># a *b* &lt;c&gt;</span> <span class="draft">&lt;d&gt;</span></p>\n'
