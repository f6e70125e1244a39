"""A person's Markdown for another program. It is parsed as the page parses it and written out anew.

So it has no HTML, image, unsafe link or citation mark of its own, and leaves no block open.
"""

import re
from textwrap import indent

from markdown_it.tree import SyntaxTreeNode

from search.pages.presenters.prose import parse
from whetstone.integrations.markdown import address, escape_inline, escape_line_start, fenced

_LANGUAGE = re.compile(r"[\w+#-]*")


def rewrite_markdown(markdown: str) -> str:
    return _blocks(SyntaxTreeNode(parse(markdown)))


def _blocks(parent: SyntaxTreeNode) -> str:
    return "\n\n".join(filter(None, map(_block, parent.children)))


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "fence" | "code_block":
            return fenced(node.content.removesuffix("\n"), _LANGUAGE.findall(node.info.strip())[0])
        case "heading":
            return f"### {_inline(node)}"
        case "hr":
            return "***"
        case "blockquote":
            return "\n".join(f"> {line}" for line in _blocks(node).split("\n"))
        case "table":
            head, *rows = (_row(row) for part in node.children for row in part.children)
            return "\n".join([head, "|" + "---|" * len(node.children[0].children[0].children), *rows])
        case "bullet_list" | "ordered_list":
            return "\n".join(_item(node, at) for at in range(len(node.children)))
    return "  \n".join(escape_line_start(line.strip()) for line in _inline(node).split("\n") if line.strip())


def _item(items: SyntaxTreeNode, at: int) -> str:
    number = int(items.attrs.get("start", 1)) + at if items.type == "ordered_list" else ""
    marker = f"{str(number)[:9]}{items.markup} "
    return marker + indent(_blocks(items.children[at]), " " * len(marker)).lstrip(" ")


def _row(row: SyntaxTreeNode) -> str:
    return "| " + " | ".join(_inline(cell).replace("|", r"\|") for cell in row.children) + " |"


def _inline(parent: SyntaxTreeNode, in_link: bool = False) -> str:
    written = ""
    for node in parent.children:
        match node.type:
            case "text":
                text = escape_inline(node.content)
                written += text.replace("[", "&#91;").replace("]", "&#93;") if in_link else text
            case "code_inline":
                pad = " " if "`" in node.content else ""
                written += f"{node.markup}{pad}{node.content}{pad}{node.markup}"
            case "softbreak" | "hardbreak":
                written += "\n"
            case "link":
                written = written.removesuffix("!") + "&#33;" if written.endswith("!") else written
                written += f"[{_inline(node, in_link=True)}]({address(str(node.attrs['href']))})"
            case _:
                written += f"{node.markup}{_inline(node, in_link)}{node.markup}"
    return written
