"""HTML inside Markdown that a documentation site's styles and scripts give another meaning."""

import re

from lxml.html import HtmlElement

from search.parsers.markup import HEADINGS

FROM_MARKDOWN = "data-markdown"  # an attribute of the headings that were not written as HTML

_DEMO = re.compile(r"\b(?:demo|example|preview|playground|sandbox)\b")
_INLINE_ELEMENT = re.compile(r"<(em|i|b|strong|code|kbd|span|small|sub|sup|u|mark|abbr)\b[^<>]*>([^<>]*)</\1>")


def demote_demo_headings(root: HtmlElement) -> None:
    """A heading in a live demo is part of what is shown, and starts no section."""
    for at, heading in enumerate(list(root.iter(*HEADINGS))):
        around = [element for element in heading.iterancestors() if element.tag not in ("body", "html")]
        is_second_title = at > 0 and heading.tag == "h1" and bool(around)
        in_demo = any(_DEMO.search(element.get("class", "")) for element in around)
        if heading.get(FROM_MARKDOWN) is None and (is_second_title or in_demo):
            heading.tag = "p"


def separate_variants(root: HtmlElement) -> None:
    """Of neighbours with classes such as `for-mac` and `for-windows`, a site shows one at a time."""
    for span in root.xpath("//span[@class][not(ancestor::code or ancestor::pre)]"):
        following = span.getnext()
        if not span.tail and following is not None and following.tag == "span":
            own, other = (set(re.split(r"[-_]", element.get("class", ""))) for element in (span, following))
            if own != other and own & other and span.text_content() and following.text_content():
                span.tail = " / "


def without_tags(title: str) -> str:
    """`List<String>` stays, as only known tags that are closed again are markup."""
    return _INLINE_ELEMENT.sub(r"\2", title)
