"""PDFs written operator by operator, for the fonts, layers and annotations that ReportLab does not write."""

HELVETICA = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"


def make_raw_pdf(content, font=HELVETICA, annotations=()):
    """One page, with Helvetica as /F1, `font` as /F2, and the layers /On and /Off."""
    font, *font_streams = [font] if isinstance(font, str) else font
    resources = f"<< /Font << /F1 {HELVETICA} /F2 7 0 R >> /Properties << /On 5 0 R /Off 6 0 R >> >>"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /OCProperties << /OCGs [5 0 R 6 0 R] /D << /OFF [6 0 R] >> >> >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources {resources}"
        f" /Annots [{' '.join(annotations)}] >>",
        _stream(content),
        "<< /Type /OCG /Name (On) >>",
        "<< /Type /OCG /Name (Off) >>",
        font,
        *font_streams,
    ]
    text, table = "%PDF-1.7\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF\n"
    return f"{text}xref\n0 {size}\n{table}{trailer}".encode("latin-1")


def mapped_font(name, meanings):
    """A font that says what text some of its codes stand for."""
    pairs = " ".join(f"<{ord(code):02X}> <{text.encode('utf-16-be').hex()}>" for code, text in meanings.items())
    cmap = f"begincmap 1 begincodespacerange <00> <FF> endcodespacerange {len(meanings)} beginbfchar {pairs} endbfchar"
    return f"<< /Type /Font /Subtype /Type1 /BaseFont /{name} /ToUnicode 8 0 R >>", _stream(f"{cmap} endcmap")


def _stream(content):
    return f"<< /Length {len(content)} >>\nstream\n{content}\nendstream"
