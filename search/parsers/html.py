"""Web pages: the main content, without the site around it."""

import json
import re
from collections.abc import Iterator

from lxml import etree
from lxml.html import HtmlElement

from search.core.blocks import Block, Parsed
from search.parsers.markup import HEADINGS, UNREAD_TAGS, element_blocks, is_hidden, read_html
from search.parsers.titles import choose_title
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
FURNITURE_ROLES = {"banner", "complementary", "contentinfo", "dialog", "menu", "menubar", "navigation", "search"}
_FURNITURE_NAME = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navbox|navigation|menu|breadcrumbs?|sidebar|footer|printfooter|cookies?|consent|share"
    r"|social|related|advert|ads|toc|pagination|dropdown|editsection|backlink|catlinks|noprint|skip|sr-only|visually-hidden)"
    r"(?:$|[\s_-])",
    re.IGNORECASE,
)


def parse(text: str) -> Parsed:
    root = read_html(text)
    meta = {
        (tag.get("property") or tag.get("name") or tag.get("itemprop") or "").lower(): tag.get("content", "")
        for tag in root.iter("meta")
    }
    date = next(filter(None, map(metadata_date, _dates(root, meta))), None)
    title = squeeze(meta.get("og:title") or root.findtext(".//title") or "")
    etree.strip_elements(root, *(UNREAD_TAGS - {"head"}), "title", with_tail=False)
    for head in root.findall("head"):
        head.tag = "div"  # the parser leaves unknown elements here when a page has no <body> tag
    blocks = _main_blocks(root)
    return Parsed(blocks, choose_title(_without_site_name(title, blocks), blocks), date)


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
        if (is_menu or _is_furniture(element)) and prose[element] <= prose[main] / 2:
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
    before = element.getprevious()
    introduced = before is not None and (before.tag in HEADINGS or before.tag == "p")
    return not introduced and not element.xpath("ancestor::li | ancestor::article | ancestor::table[tr/th or */tr/th]")


def _is_furniture(element: HtmlElement) -> bool:
    if element.tag in ("nav", "dialog", "noscript") or element.get("role") in FURNITURE_ROLES or is_hidden(element):
        return True
    if element.tag == "button":
        return element.get("aria-expanded") is None  # or it is the question of a folded answer
    if element.tag in ("header", "footer", "aside"):
        in_content = element.xpath("ancestor::article | ancestor::main | ancestor::section | ancestor::blockquote")
        return not in_content and element.find(".//h1") is None
    if element.tag in ("body", "section", "tr", "td", "th", "code", *HEADINGS):
        return False
    name = element.get("id", "")
    named = _FURNITURE_NAME.search(element.get("class", "")) or _FURNITURE_NAME.fullmatch(name)
    return bool(named) and element.find(".//h1") is None
