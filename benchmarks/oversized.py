"""Oversized and deeply nested files: how soon each is refused, and in how much memory.

    python -m benchmarks.oversized [NAME...]

Each file is generated here and read by a new process, as a worker reads it. The time and the peak (the largest
resident set of that process or its parser) include starting Python. Exits with 1 unless every file is refused for the
expected cause within the bounds below.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from search import parsers
from search.core.containers import ARCHIVE_SUFFIXES
from search.messages import Problem
from search.parsers.limits import MAX_MEMORY_BYTES, MB

SECONDS = 10  # of processor time, so that a busy machine gives the same verdict
DEEP = 100_000
_ODF_PREFIXES = ("office", "table", "text")
_WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def filled(unit: str, before: str = "", after: str = "", size: int = 99 * MB) -> bytes:
    """Just under the limit on a file's size, which would otherwise refuse it unread."""
    return before.encode() + unit.encode() * (size // len(unit.encode())) + after.encode()


def zipped(name: str, content: bytes, packed: bytes = b"") -> bytes:
    """`packed` is an archive whose part of that name is replaced."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        if packed:
            with zipfile.ZipFile(io.BytesIO(packed)) as old:
                for other in set(old.namelist()) - {name}:
                    archive.writestr(other, old.read(other))
        archive.writestr(name, content)
    return buffer.getvalue()


def word(body: bytes) -> bytes:
    import docx

    docx.Document().save(buffer := io.BytesIO())
    document = f"<w:document {_WORD}><w:body>".encode() + body + b"</w:body></w:document>"
    return zipped("word/document.xml", document, buffer.getvalue())


def excel(rows: bytes) -> bytes:
    import openpyxl

    openpyxl.Workbook().save(buffer := io.BytesIO())
    opening = b'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>'
    return zipped("xl/worksheets/sheet1.xml", opening + rows + b"</sheetData></worksheet>", buffer.getvalue())


def opendocument(kind: str, body: bytes) -> bytes:
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in _ODF_PREFIXES)
    opening = f"<office:document-content {spaces}><office:body><office:{kind}>"
    closing = f"</office:{kind}></office:body></office:document-content>"
    package = zipped("mimetype", f"application/vnd.oasis.opendocument.{kind}".encode())
    return zipped("content.xml", opening.encode() + body + closing.encode(), package)


def archive_of(content: bytes, count: int, suffix: str = ".txt") -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(count):
            archive.writestr(f"{number}{suffix}", content)
    return buffer.getvalue()


def nested_archives(depth: int, each: int = 1) -> bytes:
    packed = archive_of(b"Ducks eat grass.", each)
    for _level in range(depth):
        packed = archive_of(packed, each, ".zip")
    return packed


def pdf(content: bytes, pages: int = 1, root: bytes = b"") -> bytes:
    stream = zlib.compress(content, 1)
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 3 0 R/Resources<</Font<</F 4 0 R>>>>>>"
    objects = [
        root or b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%b]>>" % (pages, b" ".join(b"%d 0 R" % (5 + n) for n in range(pages))),
        b"<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream" % (len(stream), stream),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        *[page] * pages,
    ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF"


def picture(side: int, frames: int, kind: str) -> bytes:
    from PIL import Image

    image, buffer = Image.new("1", (side, side)), io.BytesIO()
    image.save(buffer, kind, save_all=frames > 1, append_images=[image] * (frames - 1))
    return buffer.getvalue()


_ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
_LINES = b"BT /F 8 Tf 10 TL 20 780 Td " + b"(%b) ' " % (b"ducks eat grass and snails " * 5) * 70 + b"ET"
_CELL = '<row><c t="inlineStr"><is><t>Ducks eat grass</t></is></c><c><v>1</v></c></row>'
_ODF_ROW = (
    '<table:table-row table:number-rows-repeated="1000000"><table:table-cell table:number-columns-repeated="16000" '
    'office:value-type="string"><text:p>Ducks eat grass</text:p></table:table-cell></table:table-row>'
)
_ALIASES = "a0: &a0 ducks\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(12))
_MAIL = "From: ann@example.com\nSubject: Ducks\n"
# Each file's maker, and words of the refusal.
FILES: dict[str, tuple[Callable[[], bytes], str]] = {
    "101-mb.txt": (lambda: filled("ducks ", size=101 * MB), "larger than"),
    "long.txt": (lambda: filled("Ducks eat grass.\n"), "characters"),
    "long-chinese.txt": (lambda: ("鸭子吃草和蜗牛。\n" * 5_500_000).encode("gb18030"), "characters"),
    "long.md": (lambda: filled("*Ducks* eat grass.\n\n"), "characters"),
    "long.csv": (lambda: filled("Oslo,55\n", "City,Staff\n"), "characters"),
    "long-header.csv": (lambda: filled("1,2\n", f"{'a' * 90},{'b' * 90}\n", size=9 * MB), "lines"),
    "long.html": (lambda: filled("<p>Ducks eat grass.</p>"), "characters|elements"),
    "many-tags.html": (lambda: filled("<br>"), "elements"),
    "long-line.jsonl": (lambda: filled("{},", '{"text": [', "{}]}"), "elements"),
    "many-lines.jsonl": (lambda: filled('{"text":"a"}\n'), "lines"),
    "long.docx": (
        lambda: word(filled("<w:p><w:r><w:t>Ducks eat grass.</w:t></w:r></w:p>", size=400 * MB)),
        "characters|elements",
    ),
    "long.xlsx": (lambda: excel(filled(_CELL, size=400 * MB)), "characters|elements"),
    "just-too-long.docx": (
        lambda: word(filled(f"<w:p><w:r><w:t>{'Ducks eat grass.' * 9}</w:t></w:r></w:p>", size=13 * MB)),
        "characters",
    ),
    "just-too-long.xlsx": (lambda: excel(_CELL.encode() * 650_000), "characters|cells"),
    "long.pdf": (lambda: pdf(_LINES, 1_500), "characters"),
    "many-pages.pdf": (lambda: pdf(b"", 200_000), "pages"),
    "packed.pdf": (lambda: pdf(filled("0 0 m 1 1 l S ", size=400 * MB)), "memory|crashed"),
    "packed.docx": (lambda: word(filled(" ", size=600 * MB)), "unpacks"),
    "entities.epub": (
        lambda: zipped("a.opf", f'<!DOCTYPE a [<!ENTITY e0 "a">{_ENTITIES}]><a>&e9;</a>'.encode()),
        "entities",
    ),
    "wide.png": (lambda: picture(20_000, 1, "PNG"), "pixels"),
    "many-pages.tiff": (lambda: picture(8, 400, "TIFF"), "pages"),
    "nested.html": (lambda: b"<div>" * DEEP + b"Ducks", "nested"),
    "nested-tables.html": (lambda: b"<table><tr><td>" * DEEP + b"Ducks", "nested"),
    "nested-quotes.md": (lambda: b"Geese\n\n" + b">" * DEEP + b" Ducks", "nested"),
    "nested-lists.md": (lambda: b"".join(b"  " * n + b"- Ducks\n" for n in range(1_000)), "nested"),
    "nested.jsonl": (lambda: b'{"text":' + b"[" * DEEP + b"]" * DEEP + b"}", "nested"),
    "nested.docx": (lambda: word(b"<w:tbl><w:tr><w:tc>" * DEEP + b"</w:tc></w:tr></w:tbl>" * DEEP), "nested"),
    "nested.xlsx": (lambda: excel(b"<row>" * DEEP + b"</row>" * DEEP), "nested"),
    "nested.pptx": (lambda: zipped("ppt/presentation.xml", b"<a>" * DEEP), "nested"),
    "nested.pdf": (lambda: pdf(b"", root=b"<</Pages" + b"[" * DEEP + b"]" * DEEP + b">>"), "damaged"),
    "long.rst": (lambda: filled("Ducks eat grass.\n\n"), "characters"),
    "long.adoc": (lambda: filled("Ducks eat grass.\n\n"), "characters"),
    "long.mdx": (lambda: filled("<Note>Ducks eat grass.</Note>\n\n"), "characters"),
    "long.py": (lambda: filled("ducks = eat(grass)\n"), "characters"),
    "long.json": (lambda: filled('{"bird":"duck"},', "[", "{}]"), "characters|elements"),
    "long.yaml": (lambda: filled("- bird: duck\n"), "characters|elements"),
    "long.xml": (lambda: filled("<b>Ducks eat grass.</b>", "<a>", "</a>"), "characters|elements"),
    "long.ipynb": (
        lambda: filled('{"cell_type":"markdown","source":"Ducks eat grass."},', '{"nbformat":4,"cells":[', "{}]}"),
        "characters|elements",
    ),
    "long.rtf": (lambda: filled("Ducks eat grass.\\par\n", "{\\rtf1 ", "}"), "characters|elements"),
    "long.odt": (
        lambda: opendocument("text", filled("<text:p>Ducks eat grass.</text:p>", size=400 * MB)),
        "characters|elements",
    ),
    "long.eml": (lambda: filled("Ducks eat grass.\n", f"{_MAIL}\n"), "characters|elements"),
    "repeated.ods": (
        lambda: opendocument("spreadsheet", f"<table:table>{_ODF_ROW}</table:table>".encode()),
        "cells",
    ),
    "aliases.yaml": (_ALIASES.encode, "characters|elements"),
    "entities.xml": (f'<!DOCTYPE a [<!ENTITY e0 "a">{_ENTITIES}]><a>&e9;</a>'.encode, "entities|elements"),
    "many-files.zip": (lambda: archive_of(b"Ducks", 300_000), "files"),
    "many-inner-files.zip": (lambda: nested_archives(3, each=100), "files|unpacks"),
    "many-messages.mbox": (lambda: filled(f"From ann Mon Jan  1 09:00:00 2024\n{_MAIL}\nDucks\n\n"), "files"),
    "packed.zip": (lambda: archive_of(filled("ducks "), 8), "unpacks"),
    "nested.zip": (lambda: nested_archives(50), "nested"),
    "nested.eml": (lambda: f"{_MAIL}Content-Type: message/rfc822\n\n".encode() * DEEP, "nested"),
    "nested.json": (lambda: b"[" * DEEP + b"]" * DEEP, "nested"),
    "nested.yaml": (lambda: b"[" * DEEP + b"]" * DEEP, "nested"),
    "nested.xml": (lambda: b"<a>" * DEEP + b"</a>" * DEEP, "nested"),
    "nested.rst": (lambda: b"".join(b"  " * n + b"- Ducks\n\n" for n in range(1_000)), "nested"),
    "nested.rtf": (lambda: b"{\\rtf1 " + b"{" * DEEP + b"Ducks" + b"}" * DEEP + b"}", "nested"),
    "nested.odt": (lambda: opendocument("text", b"<text:section>" * DEEP + b"</text:section>" * DEEP), "nested"),
}


def refusal(path: Path) -> str:
    try:
        if path.suffix in ARCHIVE_SUFFIXES:
            with tempfile.TemporaryFile() as spool:
                parsers.unpack_file(path.name, path.read_bytes(), spool)
        elif path.suffix != ".jsonl":
            parsers.parse_file(path.name, path.read_bytes())
        elif isinstance(first := next(parsers.read_records(path.read_bytes()))[1], Problem):
            raise first
    except Problem as problem:
        return str(problem)
    return "ACCEPTED"


def measure(path: Path) -> tuple[float, float, int, str]:
    """Made in a process of its own too, since a child's peak starts at its parent's."""
    command = [sys.executable, "-m", "benchmarks.oversized"]
    subprocess.run([*command, "--write", path], check=True)
    started = time.perf_counter()
    with subprocess.Popen([*command, "--read", path], stdout=subprocess.PIPE, text=True) as reader:
        said = reader.stdout.read().strip() if reader.stdout else ""
        usage = os.wait4(reader.pid, 0)[2]
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak, said


def measure_all(names: list[str]) -> int:
    print("| File | Size, MB | Seconds | Processor seconds | Peak, MB | Refusal |\n|---|---|---|---|---|---|")
    failed = []
    for name in names or FILES:
        with tempfile.TemporaryDirectory() as folder:
            seconds, busy, peak, said = measure(path := Path(folder, name))
            size = path.stat().st_size / MB
        print(
            f"| {name} | {size:.1f} | {seconds:.1f} | {busy:.1f} | {peak // MB} | {said.partition('. ')[0]} |",
            flush=True,
        )
        is_right = any(phrase in said for phrase in FILES[name][1].split("|"))
        if not is_right or busy > SECONDS or peak > MAX_MEMORY_BYTES:
            failed.append(name)
    print(f"\nOut of bounds: {', '.join(failed) or 'none'}")
    return bool(failed)


def main() -> None:
    match sys.argv[1:]:
        case ["--write", path]:
            Path(path).write_bytes(FILES[Path(path).name][0]())
        case ["--read", path]:
            print(refusal(Path(path)))
        case names:
            sys.exit(measure_all(names))


if __name__ == "__main__":
    main()
