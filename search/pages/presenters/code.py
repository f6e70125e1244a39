"""Code as a highlighted block with a button that copies it."""

import re

from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

_LONGEST_HIGHLIGHTED = 5_000  # characters: some lexers take quadratic time
_SAMPLE = 1_000
# Pygments' own guess loads every lexer, and is mostly wrong about a few lines. Of equals, the first here wins.
_SIGNS = {
    language: re.compile(pattern, re.MULTILINE)
    for language, pattern in {
        "html": r"\A<[!?a-zA-Z]|^ *</[\w-]+>$",
        "json": r'\A[{\[]\s*["{]|^ *"[^"\n]+": ',
        "javascript": r"^ *(?:const|let|var|function|export) |^ *import .* from ['\"]|=>|^ *// |\) \{$|^ *\}\)$",
        "python": r"^ *(?:def|class|if|for|with) .*:$|^from [\w.]+ import |^import [\w.]+$|\bself\.|^>>> |^ *[\w.]+ = ",
        "bash": r"^(?:\$|sudo|pip|npm|npx|git|curl|docker|cd|make|python3?|brew|apt) |^#!/",
        "sql": r"^ *(?:SELECT|INSERT INTO|UPDATE|DELETE FROM|CREATE TABLE|ALTER TABLE|FROM|WHERE) ",
        "css": r"^[.#][\w-].* \{$|^ *[a-z-]+: .*;$",
        "yaml": r"^ *(?:- )?[a-z_][\w-]*:(?: .*[^,;{\n])?$",
    }.items()
}
_OTHER_NAMES = "py js jsx ts typescript sh shell console xml vue yml toml ini c cpp csharp java go rust ruby php diff"
_LANGUAGES = {*_SIGNS, *_OTHER_NAMES.split()}
_FORMATTER = HtmlFormatter(nowrap=True)


def code_block(code: str, language: str = "", marks: str = "", key: bool = False) -> SafeString:
    """`marks` is the HTML of its citation marks. Without a `language`, one is guessed."""
    html = highlighted(code, language.lower() or guess_language(code))
    context = {"code": html, "marks": mark_safe(marks), "key": key}
    return mark_safe(render_to_string("run/_code.html", context).strip())


def guess_language(code: str) -> str:
    """Empty if it has the signs of none."""
    counts = {language: len(signs.findall(code[:_SAMPLE])) for language, signs in _SIGNS.items()}
    if counts["html"] and code.startswith("<"):  # whatever its scripts and styles look like
        return "html"
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ""


def highlighted(code: str, language: str) -> SafeString:
    if language not in _LANGUAGES or len(code) > _LONGEST_HIGHLIGHTED:
        return escape(code)
    lexer = get_lexer_by_name(language, stripnl=False)
    return mark_safe(highlight(code + "\n", lexer, _FORMATTER).removesuffix("\n"))
