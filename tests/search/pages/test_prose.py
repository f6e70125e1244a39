import pytest
from django.utils.html import strip_tags

from search.core.answer import Sentence
from search.pages.presenters.prose import render
from search.pipeline.answer.llm.splitter import Splitter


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
    code = written(("", "```py\narr[0] < 1\n```"))
    assert '<span class="o">&lt;</span> <span class="mi">1</span></code>' in code and "data-copy-code" in code
    assert code.endswith("</div><p><i>1</i></p>")
    assert "x = 1<i>1</i></code>" in written(("", "```py\nx = 1"))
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


def test_quoted_text_is_not_markdown_and_a_draft_is_not_html():
    html = render([(Sentence("# a *b* <c>", "source"), "")], draft="<d>")
    assert html == '<p><span class="verbatim"># a *b* &lt;c&gt;</span> <span class="draft">&lt;d&gt;</span></p>\n'


@pytest.mark.parametrize(
    "reply",
    [
        "It has **two floors. Both** are *open* and ~~shut~~ __late__. Use ***the lift*** to go up [1].",
        "**注意：**访客请停在**“C区”**里[1]。**停车收费。请带现金。**",
        "## Steps\n\n1. **Open** it with `key` [1].\n   - See [the guide](https://example.com/a) first.\n\n> Go on.",
        "Prices:\n\n| Lot | Price |\n|---|---|\n| **C** | 4 [1] |\n| D | 5 |",
        "Run:\n\n```sh\nls -l\n```\n\nThat is all.",
    ],
)
def test_no_markup_shows_at_any_point_of_a_stream(reply):
    splitter, sentences = Splitter(), []
    for character in reply:
        sentences += [(Sentence(piece.text, "model", gap=piece.gap), "") for piece in splitter.feed(character)]
        for draft in (splitter.draft().text, ""):
            assert not set(strip_tags(render(sentences, draft, streaming=True))) & set("*_~`#|[]"), (sentences, draft)
    sentences += [(Sentence(piece.text, "model", gap=piece.gap), "") for piece in splitter.close()]
    assert not set(strip_tags(render(sentences))) & set("*_~`#|[]\ue000")


def test_what_is_no_markup_stays():
    text = "Set max_size to 2 * 3 in C# or `*args`."
    assert strip_tags(render([], text)).strip() == text.replace("`", "")
    assert written(("", "It takes **kwargs.")) == "<p>It takes **kwargs.<i>1</i></p>"
