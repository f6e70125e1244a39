"""Markdown escaping: text that goes to another program must load no image and run no HTML."""

import re
from urllib.parse import quote

_INLINE = re.compile(r"[\\`*~]|(?<![^\W_])_|_(?![^\W_])|<(?=\S)|&(?=#?\w+;)|(?<=\]):")
_OPENS_BLOCK = re.compile(r"^(?:\d+(?=[.)](?:\s|$))|(?=[#>+\-=:|]))")
_CODE = re.compile(r"((?<![`\\])(`+)(?!`).+?(?<!`)\2(?!`))", re.DOTALL)
_FENCED = re.compile(r"```[^`\n]*\n(?:(?!```).)*\n *```", re.DOTALL)
_ACTIVE = re.compile(r"(?<=!)\[|<(?=[A-Za-z/!?])")
_OPENS_CITATION = re.compile(r"\[\d[\d, ]*(?=[\]#])")  # [2], [2, 3] or [2#a], which Open WebUI makes into a link


def escape_text(text: str) -> str:
    """It shows as it is, and a document's own `[2]` is not taken for a citation."""
    return _escape_citations(_escape_markup(text))


def escape_inline(text: str) -> str:
    """The same for a piece of a line, which keeps the spaces at its ends."""
    escaped = _INLINE.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))
    return _escape_citations(escaped.replace("](", "]&#40;").replace("$", r"\$"))


def escape_line_start(line: str) -> str:
    return _OPENS_BLOCK.sub(r"\g<0>\\", line)


def _escape_citations(markdown: str) -> str:
    return _OPENS_CITATION.sub(r"\g<0>\\", markdown)


def _escape_markup(text: str) -> str:
    """`[` takes no backslash, which many front ends would read as the start of a formula."""
    lines = (_INLINE.sub(r"\\\g<0>", line.strip()).replace("](", "]&#40;") for line in text.splitlines())
    shown = "  \n".join(escape_line_start(line) for line in lines if line)
    return shown.replace("$", r"\$") if shown.count("$") > 1 else shown


def table_cell(text: str) -> str:
    return re.sub(r"(?<!\\)((?:\\\\)*)\|", r"\1\\|", escape_text(" ".join(text.split())))


def fenced(code: str, language: str = "") -> str:
    """The fence is longer than any in the code, which thus cannot close it."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def link(text: str, url: str) -> str:
    label = _escape_markup(" ".join(text.split())).replace("[", "&#91;").replace("]", "&#93;")
    return f"[{label}]({address(url)})"


def address(url: str) -> str:
    return quote(url, safe="%/:?#&=+,;@!")


def sanitize_markdown(markdown: str) -> str:
    """A language model's Markdown without images, HTML or unchecked citations. Its code is left alone."""
    if _FENCED.fullmatch(markdown):
        return markdown
    lines = []
    for line in markdown.split("\n"):
        pieces = _CODE.split(line)
        pieces[::3] = (
            _escape_citations(_ACTIVE.sub(lambda mark: f"&#{ord(mark[0])};", prose)) for prose in pieces[::3]
        )
        del pieces[2::3]
        lines.append("".join(pieces))
    return "\n".join(lines)
