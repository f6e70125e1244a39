"""Word and PowerPoint files written as XML, for what python-docx and python-pptx cannot make."""

import io
import posixpath

from PIL import Image

from search.parsers.formats import parse
from tests.search.parsers.builders import zipped

_OPEN_XML = "http://schemas.openxmlformats.org"
_RELATIONSHIPS = f"{_OPEN_XML}/officeDocument/2006/relationships"
_NAMESPACES = {
    "w": f"{_OPEN_XML}/wordprocessingml/2006/main",
    "p": f"{_OPEN_XML}/presentationml/2006/main",
    "a": f"{_OPEN_XML}/drawingml/2006/main",
    "c": f"{_OPEN_XML}/drawingml/2006/chart",
    "dgm": f"{_OPEN_XML}/drawingml/2006/diagram",
    "wp": f"{_OPEN_XML}/drawingml/2006/wordprocessingDrawing",
    "m": f"{_OPEN_XML}/officeDocument/2006/math",
    "mc": f"{_OPEN_XML}/markup-compatibility/2006",
    "r": _RELATIONSHIPS,
    "v": "urn:schemas-microsoft-com:vml",
    "a14": "http://schemas.microsoft.com/office/drawing/2010/main",
    "cx": "http://schemas.microsoft.com/office/drawing/2014/chartex",
    "wps": "http://schemas.microsoft.com/office/word/2010/wordprocessingShape",
}
_CONTENT_TYPES = (
    f'<Types xmlns="{_OPEN_XML}/package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/>'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/></Types>'
)


def root(tag, content="", attributes=""):
    declarations = " ".join(f'xmlns:{prefix}="{address}"' for prefix, address in _NAMESPACES.items())
    return f"<{tag} {declarations} {attributes}>{content}</{tag}>"


def part(name, content, related=None):
    """A part and those that it leads to, which are given as `{id: (kind, part)}`."""
    related = related or {}
    folder, file = posixpath.split(name)
    entries = "".join(
        f'<Relationship Id="{key}" Type="{_RELATIONSHIPS}/{kind}" Target="/{next(iter(members))}"/>'
        for key, (kind, members) in related.items()
    )
    listing = f'<Relationships xmlns="{_OPEN_XML}/package/2006/relationships">{entries}</Relationships>'
    others = {path: data for _, members in related.values() for path, data in members.items()}
    return {name: content, posixpath.join(folder, "_rels", f"{file}.rels"): listing, **others}


def package(main):
    members = part("", "", {"main": ("officeDocument", main)})
    del members[""]
    return zipped({"[Content_Types].xml": _CONTENT_TYPES, **members})


def word_file(body, related=None, **parts):
    """`parts` gives the content of `styles`, `numbering`, `settings` or `footnotes`."""
    named = {kind: (kind, part(f"word/{kind}.xml", root(f"w:{kind}", xml))) for kind, xml in parts.items()}
    return package(part("word/document.xml", root("w:document", f"<w:body>{body}</w:body>"), named | (related or {})))


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*content, properties=""):
    """Plain strings become runs."""
    runs = "".join(piece if piece.startswith("<") else run(piece) for piece in content)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def field(instruction, result=None):
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    shown = "" if result is None else mark("separate") + run(result)
    return f"{mark('begin')}<w:r><w:instrText>{instruction}</w:instrText></w:r>{shown}{mark('end')}"


def drawing(content):
    return paragraph(f"<w:r><w:drawing><wp:inline>{content}</wp:inline></w:drawing></w:r>")


def slides_file(*slides):
    """Each slide is the content of its tree of shapes, or that with its relationships."""
    related = {}
    for number, slide in enumerate(slides):
        shapes, its_related = (slide, None) if isinstance(slide, str) else slide
        xml = root("p:sld", f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>")
        related[f"s{number}"] = ("slide", part(f"ppt/slides/slide{number}.xml", xml, its_related))
    listing = "".join(f'<p:sldId r:id="{key}"/>' for key in related)
    xml = root("p:presentation", f'<p:sldIdLst>{listing}</p:sldIdLst><p:sldSz cx="9144000" cy="6858000"/>')
    return package(part("ppt/presentation.xml", xml, related))


def slide_run(text, attributes="", properties=""):
    return f"<a:r><a:rPr {attributes}>{properties}</a:rPr><a:t>{text}</a:t></a:r>"


def slide_paragraph(*content):
    return f"<a:p>{''.join(piece if piece.startswith('<') else slide_run(piece) for piece in content)}</a:p>"


def shape(*paragraphs, attributes=""):
    return f"<p:sp><p:nvSpPr><p:cNvPr {attributes}/></p:nvSpPr><p:txBody>{''.join(paragraphs)}</p:txBody></p:sp>"


def in_both(graphic, related):
    """A Word file and a presentation that show the same graphic, each with its name."""
    frame = f"<p:graphicFrame>{graphic}</p:graphicFrame>"
    return [
        ("a.docx", word_file(paragraph("Intro.") + drawing(graphic), related)),
        ("a.pptx", slides_file((shape(slide_paragraph("Intro.")) + frame, related))),
    ]


def png(image=None):
    (image or Image.new("RGB", (400, 200), "grey")).save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


def unread(name, data):
    return [str(message) for message in parse(name, data).unread]
