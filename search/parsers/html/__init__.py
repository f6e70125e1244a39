"""Web pages: the main content, without the site around it."""

import json
import re
from collections.abc import Iterator

from lxml import etree
from lxml.html import HtmlElement

from search.core.blocks import Block, Parsed
from search.parsers.html.exports import read_export
from search.parsers.markup import HEADINGS, UNREAD_TAGS, element_blocks, parse_html
from search.parsers.markup.styles import apply_styles
from search.parsers.markup.unread import unread_markup
from search.parsers.titles import page_title
from search.text.dates import metadata_date
from search.text.strings import squeeze

DATE_FIELDS = (
    "article:published_time",
    "datepublished",
    "citation_publication_date",
    "citation_date",
    "dcterms.issued",
    "dcterms.date",
    "dc.date",
    "pubdate",
    "date",
)
FURNITURE_ROLES = {"banner", "contentinfo", "dialog", "menu", "menubar", "navigation", "search"}
# A whole class or id that names nothing else.
_FURNITURE_NAME = re.compile(
    r"(?:site|page|global|print)[-_]?footer|(?:cookies?|consent|gdpr)[-_]?(?:banner|bar|consent|notice|popup)"
    r"|breadcrumbs?|navbar|navbox|catlinks|mw-(?:editsection|cite-backlink|jump-link)|advert(?:isement)?|adsbygoogle"
    r"|skip[-_]?(?:link|nav|to[\w-]*)|sr-only|visually-hidden|screen-reader-text",
    re.IGNORECASE,
)
# A word of a class or id that may as well name content, as in `menu-item` or `share-price`.
_NAVIGATION_WORD = re.compile(
    r"(?<![a-z])(?:nav|navigation|menu|breadcrumbs?|sidebar|footer|share|social|related|ads|toc|pagination|dropdown"
    r"|noprint)(?![a-z])",
    re.IGNORECASE,
)
_IN_CONTENT = "ancestor::article | ancestor::main | ancestor::section | ancestor::blockquote | ancestor::figure"


def parse(text: str) -> Parsed:
    root = parse_html(text)
    if exported := read_export(root):
        return exported
    meta = {
        (tag.get("property") or tag.get("name") or tag.get("itemprop") or "").lower(): tag.get("content", "")
        for tag in root.iter("meta")
    }
    date = next(filter(None, map(metadata_date, _dates(root, meta))), None)
    title = squeeze(meta.get("og:title") or root.xpath("string(//title[not(ancestor::svg)])"))
    apply_styles(root)
    for element in list(root.iter(*UNREAD_TAGS)):
        element.clear(keep_tail=True)
    unread = unread_markup(root)
    blocks = _main_blocks(root)
    return Parsed(blocks, page_title(_without_site_name(title, blocks), blocks), date, unread)


def _dates(root: HtmlElement, meta: dict[str, str]) -> Iterator[object]:
    yield from map(meta.get, DATE_FIELDS)
    for script in root.xpath("//script[@type='application/ld+json']/text()"):
        try:
            linked = json.loads(script)
        except (ValueError, RecursionError):
            continue
        items = linked.get("@graph", [linked]) if isinstance(linked, dict) else linked
        if isinstance(items, list):
            yield from (item.get("datePublished") for item in items if isinstance(item, dict))
    yield from root.xpath("//time[@itemprop='datePublished' or @pubdate]/@datetime")


def _without_site_name(title: str, blocks: list[Block]) -> str:
    for block in blocks:
        if block.level == 1 and title.startswith(block.text) and re.match(r" ?[|·_]| [-–—] ", title[len(block.text) :]):
            return block.text
    return title


def _main_blocks(root: HtmlElement) -> list[Block]:
    """No guess may cost the page its body: furniture that holds most of the prose stays, and so does a bare menu."""
    prose, links = _measure(root)
    main = root
    for path in ("//main | //*[@role='main']", "//article[not(ancestor::article)]"):
        matches = root.xpath(path)
        if len(matches) == 1 and prose[matches[0]] > prose[main] * (0.7 if matches[0].tag == "article" else 0.3):
            main = matches[0]
    headline = [] if main is root or main.find(".//h1") is not None else main.xpath("preceding::h1[1]")
    blocks = [block for heading in headline for block in element_blocks(heading)]
    everything = element_blocks(main)
    pending = list(main)
    while pending:
        element = pending.pop()
        is_menu = links[element] > prose[element] * 9 and links[element] < prose[main] and _is_link_bar(element)
        if (is_menu or _is_furniture(element, prose[element], links[element])) and prose[element] <= prose[main] / 2:
            element.clear(keep_tail=True)
        elif element.tag not in ("pre", "code"):
            pending.extend(element)
    return blocks + (element_blocks(main) or everything)


def _measure(root: HtmlElement) -> tuple[dict[HtmlElement, int], dict[HtmlElement, int]]:
    """The characters under each element that are outside links, and those inside."""
    prose: dict[HtmlElement, int] = {}
    links: dict[HtmlElement, int] = {}
    for _, element in etree.iterwalk(root):
        own = sum(len(text.strip(" \t\n|·•")) for text in (element.text, *(child.tail for child in element)) if text)
        prose[element] = own + sum(prose[child] for child in element)
        links[element] = sum(links[child] for child in element)
        if element.tag == "a" and element.get("href"):
            prose[element], links[element] = 0, prose[element] + links[element]
    return prose, links


def _is_link_bar(element: HtmlElement) -> bool:
    """Whether a group of links stands before or after the content, rather than in a section of it."""
    if element.tag not in ("div", "ul", "p", "td") or len(element.findall(".//a")) < 3:
        return False
    if _follows(element, "p", *HEADINGS) or next(element.iterancestors("li", "article"), None) is not None:
        return False
    return not any(map(_has_header, element.iterancestors("table")))


def _has_header(table: HtmlElement) -> bool:
    first_row = next(table.iter("tr"), None)
    return first_row is not None and first_row.find("th") is not None


def _follows(element: HtmlElement, *tags: str) -> bool:
    """Whether one of `tags` introduces the element, or a wrapper that starts with it."""
    for part in (element, *element.iterancestors("div")):
        if (before := part.getprevious()) is not None:
            return before.tag in tags
    return False


def _is_furniture(element: HtmlElement, prose: int, links: int) -> bool:
    if element.tag in ("nav", "dialog", "noscript") or element.get("role") in FURNITURE_ROLES:
        return True
    if element.tag == "button":
        return element.get("aria-expanded") is None  # or it is the question of a folded answer
    if element.tag in ("body", "section", "tr", "td", "th", "code", *HEADINGS):
        return False
    names = f"{element.get('class', '')} {element.get('id', '')}".split()
    if element.tag in ("header", "footer", "aside") or element.get("role") == "complementary" or "footer" in names:
        is_content = element.tag != "footer" and "footer" not in names and prose > links
        is_outside = not is_content and not element.xpath(_IN_CONTENT)
        if is_outside and element.find(".//h1") is None:
            return True
    if any(map(_FURNITURE_NAME.fullmatch, names)):
        return element.find(".//h1") is None
    return any(map(_NAVIGATION_WORD.search, names)) and _only_links(element, prose, links)


def _only_links(element: HtmlElement, prose: int, links: int) -> bool:
    """Whether it is several links and hardly more: no price beside them, and no section that they make up."""
    if links <= prose * 2 or len(element.findall(".//a")) < 2 or element.find(".//h1") is not None:
        return False
    has_figures = any(re.search(r"\d", text) for text in element.xpath(".//text()[not(ancestor::a)]"))
    return not has_figures and not _follows(element, "h2", "h3", "h4", "h5", "h6")
