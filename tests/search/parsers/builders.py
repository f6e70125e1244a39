"""Small files of each format, built in memory, and a compact view of what they parse to."""

import io
import re
import zipfile

import docx
import openpyxl
import pptx
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from search.parsers.formats import parse

PAGE_WIDTH, PAGE_HEIGHT = 612, 792
CHINESE_FONT = "STSong-Light"


def read(name, data):
    """Each block's kind and text."""
    return [(block.kind, block.text) for block in parse(name, data.encode() if isinstance(data, str) else data).blocks]


def texts(name, data):
    return [text for _, text in read(name, data)]


def saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def strict(data):
    """An Office file in the namespaces of strict Open XML."""
    usual = re.compile(rb"http://schemas.openxmlformats.org/(\w+ml|officeDocument)/2006/")
    parts = {name: usual.sub(rb"http://purl.oclc.org/ooxml/\1/", part) for name, part in unzipped(data).items()}
    return zipped({name: part.replace(b"/extended-p", b"/extendedP") for name, part in parts.items()})


class Pdf:
    """Draws in points from the top left corner."""

    def __init__(self, title="untitled", **options):
        pdfmetrics.registerFont(UnicodeCIDFont(CHINESE_FONT))
        self.canvas = Canvas(io.BytesIO(), pagesize=(PAGE_WIDTH, PAGE_HEIGHT), invariant=True, **options)
        self.canvas.setTitle(title)

    def lines(self, lines, x=72, y=150, size=10, font="Helvetica"):
        self.canvas.setFont(font, size)
        for index, line in enumerate(lines):
            self.canvas.drawString(x, PAGE_HEIGHT - y - index * size * 1.2, line)
        return self

    def table(self, rows, y=150, ruled=True, sides=True):
        xs = [72 + 120 * column for column in range(len(rows[0]) + 1)]
        ys = [y + 18 * row for row in range(len(rows) + 1)]
        for cells, top in zip(rows, ys, strict=False):
            for cell, left in zip(cells, xs, strict=False):
                self.lines([cell], left + 4, top + 13)
        if ruled:
            for top in ys:
                self.canvas.line(xs[0], PAGE_HEIGHT - top, xs[-1], PAGE_HEIGHT - top)
            for left in xs if sides else xs[1:-1]:
                self.canvas.line(left, PAGE_HEIGHT - ys[0], left, PAGE_HEIGHT - ys[-1])
        return self

    def next_page(self):
        self.canvas.showPage()
        return self

    def data(self):
        return self.canvas.getpdfdata()


def make_pdf(*pages, **options):
    """One line of text a page."""
    pdf = Pdf(**options)
    for text in pages:
        pdf.lines([text]).next_page()
    return pdf.data()


def make_docx(*paragraphs):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    return saved(document)


def make_pptx(*slides):
    """Slides as pairs of a title and a body."""
    presentation = pptx.Presentation()
    for title, body in slides:
        slide = presentation.slides.add_slide(presentation.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    return saved(presentation)


def make_xlsx(rows, name="Sheet1", merges=()):
    workbook = openpyxl.Workbook()
    workbook.active.title = name
    for row in rows:
        workbook.active.append(row)
    for cells in merges:
        workbook.active.merge_cells(cells)
    return saved(workbook)


def make_epub(*chapters, extra=()):
    """Chapters as HTML bodies. They are stored and listed backwards: only the spine has them in order."""
    numbers = range(len(chapters))
    items = "".join(
        f'<item id="c{n}" href="part%20{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers[::-1]
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    package = f"""<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">
        <metadata><dc:title>Sea Stories</dc:title><dc:date>2019-05-04</dc:date></metadata>
        <manifest>{items}</manifest><spine>{spine}</spine></package>"""
    page = '<?xml version="1.0" encoding="utf-8"?><html><head><title/></head><body>{}</body></html>'
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/content.opf"/></container>',
            "book/content.opf": package,
            **{f"book/part {n}.xhtml": page.format(chapters[n]) for n in numbers[::-1]},
            **dict(extra),
        }
    )
