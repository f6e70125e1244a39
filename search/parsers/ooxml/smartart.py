"""SmartArt: the text of its nodes, each followed by those below it."""

from collections import defaultdict

from search.core.blocks import Block
from search.parsers.elements import Element, integer
from search.parsers.ooxml.text import body_text
from search.parsers.unread import Unread


def smartart_blocks(model: Element, unread: Unread) -> list[Block]:
    points = {point.get("modelId"): point for point in model.iterfind("{*}ptLst/{*}pt") if point.get("type") != "pres"}
    children: defaultdict[str | None, list[str | None]] = defaultdict(list)
    for link in sorted(model.iterfind("{*}cxnLst/{*}cxn"), key=lambda link: integer(link.get("srcOrd"))):
        if link.get("type", "parOf") == "parOf":  # the arrows before and after a node can have text too
            children[link.get("srcId")] += [link.get("parTransId"), link.get("destId"), link.get("sibTransId")]
    roots = [key for key, point in points.items() if point.get("type") == "doc"]
    stack = [*roots, *points][::-1]
    blocks = []
    while stack:
        if (point := points.pop(key := stack.pop(), None)) is not None:
            stack += reversed(children[key])
            if text := body_text(point.find("{*}t"), unread):
                blocks.append(Block("item", text))
    return blocks
