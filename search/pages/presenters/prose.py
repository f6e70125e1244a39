"""An answer's sentences as HTML. A model's and a written answer are Markdown; what any other holds stays text."""

import re
import secrets
from collections.abc import Sequence
from typing import Any

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.token import Token

from search.core.answer import Sentence
from search.pages.presenters.code import code_block
from search.text.language import UNSPACED

_SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_FENCE_END = re.compile(r"(?:^|\n)([ \t]*)(?:`{3,}|~{3,})\Z")
_STARTS_BLOCK = re.compile(r"\d{1,3}[.)]\s|[-*+]\s|[|#]|```")
# What is left of emphasis that has not been closed yet. “2 * 3” and “max_size” are none.
_UNCLOSED = re.compile(r"\*+(?![* ])|(?<![* ])\*+|~~+|~\Z|(?<!\w)_+|_+(?!\w)")
_UNFINISHED_LINK = re.compile(r"\[([^\[\]]*)\]\Z")
_TABLE_RULE = re.compile(r"^[ \t]*\|[-|: ]*$", re.MULTILINE)
_TABLE_ROW = re.compile(r"^[ \t]*\|.*", re.MULTILINE)
_TABLE_HEAD = re.compile(r"(?:\A|\n\n|(?<!\|)\n)[ \t]*\|.*\Z")  # no table until the rule under it has come
# CommonMark sees no emphasis in “**注意：**访客”, where stars stand between punctuation and a letter. This character,
# which counts as a letter, is put on the side of the punctuation, and taken out of the HTML.
_LETTER = "\ue000"
_BESIDE_CHINESE = re.compile(rf"(?<=[^\w\s*])(?=\*\*[{UNSPACED}])|(?<=[{UNSPACED}]\*\*)(?=[^\w\s*])")


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_SAFE_LINK.match(url))


def _link(renderer: Any, tokens: Sequence[Token], at: int, *rest: Any) -> str:
    return format_html('<a href="{}" target="_blank" rel="noopener noreferrer nofollow">', tokens[at].attrs["href"])


def _code(renderer: Any, tokens: Sequence[Token], at: int, *rest: Any) -> str:
    code, language = tokens[at].content.removesuffix("\n"), tokens[at].info.strip().partition(" ")[0]
    return code_block(code, "text" if "⸢" in code else language)  # highlighting would cut a slot in pieces


def _text(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: dict[str, Any]) -> str:
    content = tokens[at].content
    return escapeHtml(_UNCLOSED.sub("", content) if env["streaming"] else content)


_markdown = _Markdown("js-default", {"html": False, "breaks": True}).disable(["image", "reference", "lheading"])
# With these, no attribute holds a model's text but a percent-encoded address, so a slot can never land in one.
_markdown.add_render_rule("link_open", _link)
_markdown.add_render_rule("fence", _code)
_markdown.add_render_rule("text", _text)
_markdown.add_render_rule("heading_open", lambda *_: "<h3>")
_markdown.add_render_rule("heading_close", lambda *_: "</h3>")


def render(sentences: Sequence[tuple[Sentence, str]], draft: str = "", streaming: bool = False) -> SafeString:
    """Each sentence comes with the HTML of its citation marks. While `streaming`, unfinished markup is left out.

    A list or table spans sentences, so the whole is rendered at once, with unguessable slots where our HTML goes.
    """
    key, slots = secrets.token_hex(8), []

    def slot(html: str) -> str:
        slots.append(html)
        return f"⸢{key}{len(slots) - 1}⸣"  # in punctuation, so that `**Done.**` before it still closes

    source = ""
    for sentence, marks in sentences:
        if sentence.is_rewritten:
            text = slot(own_words(sentence.text))
        elif not sentence.is_markdown:
            text = slot(f'<span class="verbatim">{escape(sentence.text)}</span>{marks}')
        else:
            marks = (
                format_html(' <span class="chip doubt">{}</span>', _("No source")) if sentence.unsupported else marks
            )
            text = marked(sentence.text, slot(marks)) if marks else sentence.text
        source += sentence.gap + text
    if streaming:
        source = _TABLE_HEAD.sub("", source)
    if draft:
        gap = "\n\n" if _STARTS_BLOCK.match(draft) or _FENCE_END.search(source) or source.endswith("|") else " "
        source += gap + slot(format_html('<span class="draft">{}</span>', _plain_text(draft)))
    html = _markdown.render(_BESIDE_CHINESE.sub(_LETTER, source.strip()), {"streaming": streaming}).replace(_LETTER, "")
    return mark_safe(re.sub(rf"⸢{key}(\d+)⸣", lambda match: slots[int(match[1])], html))


def parse(markdown: str) -> list[Token]:
    return _markdown.parse(markdown)


def without_markup(markdown: str) -> str:
    """The words of finished Markdown, on one line."""
    blocks = (block.children or [block] for block in parse(_BESIDE_CHINESE.sub(_LETTER, markdown)))
    texts = ("".join(" " if token.type.endswith("break") else token.content for token in block) for block in blocks)
    return " ".join(" ".join(texts).replace(_LETTER, "").split())


def _plain_text(draft: str) -> str:
    """The words of Markdown that may break off anywhere."""
    draft = _TABLE_ROW.sub(lambda row: row[0].replace("|", " ").strip(), _TABLE_RULE.sub("", draft))
    blocks = []
    for block in _markdown.parse(_UNFINISHED_LINK.sub(r"\1", draft)):
        if block.type == "inline":
            blocks.append("".join(map(_plain_inline, block.children or ())))
        elif block.content:
            blocks.append(block.content.rstrip("`~\n"))
    return "\n".join(blocks)


def _plain_inline(token: Token) -> str:
    if token.type == "text":
        return _UNCLOSED.sub("", token.content)
    return "\n" if token.type in ("softbreak", "hardbreak") else token.content


def own_words(text: str) -> SafeString:
    return format_html('<span class="verbatim own">{}</span> <span class="chip">{}</span>', text, _("User's wording"))


def marked(text: str, slot: str) -> str:
    if fence := _FENCE_END.search(text):
        return f"{text}\n{fence[1]}{slot}"
    if text.rpartition("\n")[2].lstrip().startswith("|") and text.endswith("|"):
        return f"{text[:-1].rstrip()}{slot} |"
    return text + slot
