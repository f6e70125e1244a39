"""How the time to read a file grows with its size.

    python -m benchmarks.parsing [SUFFIX...] [--sections N]

Each format gets a generated file of that many sections or rows, and one of ten times as many. Times are processor
seconds in this process, the least of three runs.
"""

import argparse
import io
import json
import time
from collections.abc import Callable, Iterator

from benchmarks import oversized
from search.parsers import formats
from search.parsers.limits import MB

GROWTH = 10
_RUNS = 3
_TEXT = "Ducks eat grass and snails, and they come back to the pond each evening before it gets dark."
_ROW = (
    '<row><c t="inlineStr"><is><t>Pond {n}</t></is></c><c t="inlineStr"><is><t>{text}</t></is></c><c><v>{n}</v></c>'
    "</row>"
)
_WORD = (
    '<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Pond {n}</w:t></w:r></w:p>'
    "<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"
)
_LINES_A_PAGE, _SECTIONS_A_SLIDE = 50, 10


def repeated(section: str, count: int) -> bytes:
    return "".join(section.format(n=n, text=_TEXT) for n in range(count)).encode()


def records(count: int) -> Iterator[dict[str, str]]:
    return ({"pond": f"Pond {n}", "note": _TEXT} for n in range(count))


def notebook(count: int) -> bytes:
    cells = [{"cell_type": "markdown", "source": f"## Pond {n}\n\n{_TEXT}"} for n in range(count)]
    return json.dumps({"nbformat": 4, "cells": cells}).encode()


def pdf(count: int) -> bytes:
    lines = repeated("({n}. {text}) ' ", _LINES_A_PAGE)
    return oversized.pdf(b"BT /F 10 Tf 14 TL 20 780 Td %b ET" % lines, max(1, count // _LINES_A_PAGE))


def slides(count: int) -> bytes:
    import pptx

    presentation = pptx.Presentation()
    for n in range(max(1, count // _SECTIONS_A_SLIDE)):
        slide = presentation.slides.add_slide(presentation.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = f"Pond {n}", f"{_TEXT}\n" * _SECTIONS_A_SLIDE
    presentation.save(buffer := io.BytesIO())
    return buffer.getvalue()


FILES: dict[str, Callable[[int], bytes]] = {
    "txt": lambda count: repeated("Pond {n}. {text}\n\n", count),
    "md": lambda count: repeated("## Pond {n}\n\n*Note:* {text}\n\n- Ducks\n- Geese\n\n", count),
    "mdx": lambda count: repeated("## Pond {n}\n\n<Note>\n\n{text}\n\n</Note>\n\n", count),
    "rst": lambda count: repeated("Pond {n}\n============\n\n*Note:* {text}\n\n- Ducks\n- Geese\n\n", count),
    "adoc": lambda count: repeated("== Pond {n}\n\n*Note:* {text}\n\n* Ducks\n* Geese\n\n", count),
    "html": lambda count: repeated("<h2>Pond {n}</h2><p><em>Note:</em> {text}</p><ul><li>Ducks<li>Geese</ul>", count),
    "py": lambda count: repeated('def pond_{n}():\n    """{text}"""\n\n\n', count),
    "csv": lambda count: b"Pond,Note,Ducks\n" + repeated('Pond {n},"{text}",{n}\n', count),
    "json": lambda count: json.dumps([*records(count)]).encode(),
    "yaml": lambda count: repeated("- pond: Pond {n}\n  note: {text}\n", count),
    "xml": lambda count: b"<ponds>%b</ponds>" % repeated('<pond id="{n}"><note>{text}</note></pond>', count),
    "ipynb": notebook,
    "eml": lambda count: b"From: ann@example.com\nSubject: Ducks\n\n" + repeated("Pond {n}. {text}\n\n", count),
    "rtf": lambda count: b"{\\rtf1 %b}" % repeated("\\b Pond {n}\\b0\\par {text}\\par\n", count),
    "odt": lambda count: oversized.opendocument(
        "text", repeated("<text:h>Pond {n}</text:h><text:p>{text}</text:p>", count)
    ),
    "docx": lambda count: oversized.word(repeated(_WORD, count)),
    "xlsx": lambda count: oversized.excel(repeated(_ROW, count)),
    "pptx": slides,
    "pdf": pdf,
}


def seconds(name: str, data: bytes) -> float:
    taken = []
    for _run in range(_RUNS):
        started = time.process_time()
        formats.parse(name, data)
        taken.append(time.process_time() - started)
    return min(taken)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suffixes", nargs="*", metavar="FORMAT", help=", ".join(FILES))
    parser.add_argument("--sections", type=int, default=1_000)
    options = parser.parse_args()
    if unknown := set(options.suffixes) - set(FILES):
        parser.error(f"unknown formats: {', '.join(sorted(unknown))}")
    if options.sections < 1:
        parser.error("--sections must be at least 1")
    print("| Format | The larger, MB | Seconds | The larger, seconds | Times as long |\n" + "|---" * 5 + "|")
    for suffix in options.suffixes or FILES:
        files = [FILES[suffix](count) for count in (options.sections, GROWTH * options.sections)]
        small, large = (seconds(f"ponds.{suffix}", data) for data in files)
        print(f"| {suffix} | {len(files[1]) / MB:.1f} | {small:.3f} | {large:.3f} | {large / small:.1f} |", flush=True)


if __name__ == "__main__":
    main()
