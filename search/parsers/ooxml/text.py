"""The text of DrawingML paragraphs, as slides, charts and SmartArt hold it."""

from search.parsers.elements import Element, attribute, by_name, name_of
from search.parsers.ooxml.equations import equation_text
from search.parsers.typography.runs import GAP, Run, shown_text
from search.parsers.typography.symbol_fonts import PRIVATE_USE, symbol_text
from search.parsers.unread import Omission, Unread


def paragraph_text(paragraph: Element, unread: Unread) -> str:
    runs = []
    for element in paragraph.iterchildren("*"):
        match name_of(element):
            case "r" | "fld":
                runs.append(_run(element))
            case "br":
                runs.append(Run("\n"))
            case "m" | "oMath" | "oMathPara":
                runs.append(Run(equation_text(element, _math_text)))
    if any(map(_is_struck, paragraph.iter("{*}rPr"))):
        unread.add(Omission.STRUCK)
    return unread.mark_symbols(shown_text(runs))


def body_text(body: Element | None, unread: Unread) -> str:
    """All the paragraphs under an element, on one line."""
    return "" if body is None else " ".join(paragraph_text(each, unread) for each in body.iter("{*}p")).strip()


def _run(run: Element) -> Run:
    children = by_name(run)  # a run in an equation has two `rPr`, of which the last is the drawing's
    properties, text = children.get("rPr"), run.findtext("{*}t", "")
    if properties is None:
        return Run(text)
    formats = by_name(properties)
    if _is_struck(properties):
        return Run(text, struck=True)
    if "noFill" in formats and properties.find("{*}ln/{*}solidFill") is None:
        return Run(" ")
    if font := attribute(formats.get("sym"), "typeface"):
        text = "".join(symbol_text(sign, font) if ord(sign) >= PRIVATE_USE else sign for sign in text)
    text = symbol_text(text, attribute(formats.get("latin"), "typeface"))
    baseline = float(properties.get("baseline", "0").removesuffix("%"))
    return Run(text, round(baseline))


def _math_text(element: Element) -> str:
    run = _run(element)
    return GAP if run.struck else run.text


def _is_struck(properties: Element) -> bool:
    return properties.get("strike") in ("sngStrike", "dblStrike")
