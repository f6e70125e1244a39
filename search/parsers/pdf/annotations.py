"""What is written over a page: a form's answers, typed notes, and lines that strike text out."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from search.parsers.layout.geometry import Box
from search.text.strings import squeeze, unwrap

TICKED, UNTICKED = "☒", "☐"

_HIDDEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


@dataclass(slots=True, eq=False)
class Field(Box):
    value: str  # empty if it was left blank


@dataclass
class Annotations:
    fields: list[Field] = field(default_factory=list)
    strikes: list[Box] = field(default_factory=list)  # the areas that are struck out


def read_annotations(page: pdfium.PdfPage) -> Annotations:
    annotations = Annotations()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind, rect = raw.FPDFAnnot_GetSubtype(annotation), raw.FS_RECTF()
        if not raw.FPDFAnnot_GetFlags(annotation) & _HIDDEN and raw.FPDFAnnot_GetRect(annotation, rect):
            box = _box([rect.left, rect.right], [rect.top, rect.bottom])
            corners = (box.left, box.top, box.right, box.bottom)
            if kind == raw.FPDF_ANNOT_WIDGET and box.area:
                annotations.fields.append(Field(*corners, _value(annotation, page.formenv)))
            elif kind == raw.FPDF_ANNOT_FREETEXT:
                text = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
                annotations.fields.append(Field(*corners, text))
            elif kind in (raw.FPDF_ANNOT_STRIKEOUT, raw.FPDF_ANNOT_REDACT):
                annotations.strikes += _marked_areas(annotation) or [box]
        raw.FPDFPage_CloseAnnot(annotation)
    return annotations


def _value(widget: Any, form: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind < 0:  # joining PDFs often leaves the fields without their form
        if state := _string(raw.FPDFAnnot_GetStringValue, widget, b"AS"):
            return UNTICKED if state == "Off" else TICKED
        return _string(raw.FPDFAnnot_GetStringValue, widget, b"V")
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return TICKED if raw.FPDFAnnot_IsChecked(form, widget) else UNTICKED
    if kind in _CHOICES:
        options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
        if chosen := [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, widget, index)]:
            return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, index) for index in chosen)
    elif kind != raw.FPDF_FORMFIELD_TEXTFIELD or _is_password(widget, form):
        return ""
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)


def _is_password(widget: Any, form: Any) -> bool:
    return bool(raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD)


def _marked_areas(annotation: Any) -> list[Box]:
    areas, quad = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        areas.append(_box([quad.x1, quad.x2, quad.x3, quad.x4], [quad.y1, quad.y2, quad.y3, quad.y4]))
    return areas


def _box(xs: list[float], ys: list[float]) -> Box:
    return Box(min(xs), -max(ys), max(xs), -min(ys))


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    length = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (length // 2 + 1))()
    getter(*arguments, buffer, length)
    return squeeze(unwrap(bytes(buffer).decode("utf-16-le", "ignore").rstrip("\0").splitlines()))
