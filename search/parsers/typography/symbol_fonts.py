"""Text in Symbol, Wingdings and Webdings, which draw other characters than those stored: Symbol's `m` is `μ`."""

from collections import defaultdict

from mammoth.docx.dingbats import dingbats

PRIVATE_USE = 0xF000  # Office stores a symbol font's byte either as it is, or added to this

_TABLES: dict[str, dict[int, int]] = defaultdict(dict)
for (_font, _byte), _shown in dingbats.items():
    _TABLES[_font.lower()] |= {_byte: _shown, PRIVATE_USE + _byte: _shown}


def is_symbol_font(font: str) -> bool:
    return font.strip().lower() in _TABLES


def symbol_text(text: str, font: str) -> str:
    """The characters that `font` draws for `text`. Decode a symbol font's bytes as Latin-1 first."""
    table = _TABLES.get(font.strip().lower())
    return text.translate(table) if table else text
