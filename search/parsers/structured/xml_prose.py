"""DocBook, DITA and JATS, read through the HTML elements that mean the same."""

from lxml import etree

from search.core.blocks import Parsed
from search.parsers.markup import element_blocks, read_html
from search.parsers.markup.unread import unread_markup
from search.parsers.titles import MAX_TITLE_CHARS, page_title

_DIVISIONS = set(
    "appendix article book chapter concept part preface reference refentry refsect1 refsect2 refsection sec sect1 "
    "sect2 sect3 sect4 section task topic".split()
)
_PARAGRAPHS = ("cmd", "p", "para", "simpara")
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_XLINK = "{http://www.w3.org/1999/xlink}href"
_SAME_AS = {
    "b": "abbrev acronym application b bold cite citetitle classname cmdname code codeph command constant email "
    "emphasis envar ext-link filename filepath firstterm function glossterm guibutton guilabel guimenu guimenuitem i "
    "italic keycap keyword link literal monospace option parameter ph phrase productname q quote replaceable "
    "systemitem tt type u uicontrol ulink userinput varname xref",
    "li": "choice li list-item listitem member step substep",
    "ol": "ol orderedlist procedure steps substeps",
    "pre": "codeblock literallayout pre preformat programlisting screen synopsis",
    "sub": "sub subscript",
    "sup": "sup superscript",
    "s": "line-through strike",
    "table": "simpletable tgroup",
    "td": "entry stentry td",
    "template": "draft-comment indexterm remark required-cleanup",  # never printed
    "th": "th",
    "thead": "thead",
    "tbody": "tbody",
    "tfoot": "tfoot",
    "tr": "row sthead strow tr",
}
_TAGS = {name: tag for tag, names in _SAME_AS.items() for name in names.split()}


def is_prose(root: etree._Element) -> bool:
    return root.tag in _DIVISIONS and next(root.iter(*_PARAGRAPHS), None) is not None


def read(root: etree._Element) -> Parsed:
    """The tags have lost their namespaces."""
    _spell_references(root)
    running = {element for element in root.iter() if _has_own_text(element)}
    for element, tag in [(element, _html_tag(element, element.getparent() in running)) for element in root.iter()]:
        spans = {name: element.get(name) for name in ("colspan", "rowspan") if element.get(name)}
        if element.get("morerows", "").isdecimal():
            spans["rowspan"] = str(int(element.get("morerows")) + 1)
        if element.get("namest"):
            spans["colspan"] = str(_columns_spanned(element))
        if element.tag != "colspec":
            element.attrib.clear()
            element.attrib.update(spans)
            element.tag = tag
    etree.strip_elements(root, "colspec", with_tail=False)
    page = read_html("<body>" + etree.tostring(root, encoding="unicode", method="html"))
    blocks = element_blocks(page)
    return Parsed(blocks, page_title("", blocks), unread=unread_markup(page))


def _spell_references(root: etree._Element) -> None:
    """An empty cross-reference prints its target's title. A footnote goes in brackets at its place."""
    titles = {
        title.getparent().get("id") or title.getparent().get(_XML_ID): "".join(title.itertext())[:MAX_TITLE_CHARS]
        for title in root.iter("title")
    }
    for link in root.iter("xref", "link", "ulink"):
        target = link.get("linkend") or link.get("url") or link.get("href") or link.get(_XLINK)
        if target and not len(link) and not link.text:
            link.text = titles.get(target, target)
    for note in root.iter("footnote", "fn"):
        if note.getparent().tag in _PARAGRAPHS:
            note.tag, note.text, note.tail = "phrase", f" ({(note.text or '').lstrip()}", f"){note.tail or ''}"
            for paragraph in note.iterchildren(*_PARAGRAPHS):
                paragraph.tag = "phrase"
                paragraph.tail = (paragraph.tail or "").strip() + ("" if paragraph.getnext() is None else " ")


def _has_own_text(element: etree._Element) -> bool:
    return any(text and not text.isspace() for text in (element.text, *(child.tail for child in element)))


def _html_tag(element: etree._Element, is_in_text: bool) -> str:
    if element.tag in ("title", "article-title"):
        owners = [above.tag for above in element.iterancestors() if not above.tag.endswith(("info", "-meta", "-group"))]
        if owners[0] in _DIVISIONS or owners[0] == "front":
            return f"h{min(sum(tag in _DIVISIONS for tag in owners), 6)}"
    if element.tag == "table" and element.find("tgroup") is None:
        return "table"
    is_inline = is_in_text and not len(element) and element.tag not in (*_PARAGRAPHS, "note", "title")
    return _TAGS.get(element.tag, "span" if is_inline else "div")


def _columns_spanned(entry: etree._Element) -> int:
    names = entry.xpath("ancestor::table[1]/colspec/@colname")
    first, last = entry.get("namest"), entry.get("nameend")
    return names.index(last) - names.index(first) + 1 if first in names and last in names else 1
