"""The tables at the head of an RTF file: fonts, styles and lists."""

from typing import NamedTuple

from search.parsers.richtext.code_pages import codec_of
from search.parsers.richtext.lists import LEVELS, NUMBER_FORMATS, Counter, Level, WordList
from search.parsers.rtf.syntax import Group, Word
from search.parsers.typography.symbol_fonts import is_symbol_font

_CHARSETS = {0: 1252, 77: 10000, 78: 932, 79: 949, 80: 936, 81: 950, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950}
_CHARSETS |= {161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}
_CHARACTER_SETS = {"mac": 10000, "pc": 437, "pca": 850}


class Font(NamedTuple):
    name: str
    codec: str


class Style(NamedTuple):
    name: str = ""
    outline_level: int = 0


class Header:
    def __init__(self, root: Group, data: bytes) -> None:
        words = root.words
        # The file keeps the headers and footers of first and left pages after they are switched off.
        self.shows_margins = {"f": b"\\titlepg" in data, "l": b"\\facingp" in data}
        named = next((page for name, page in _CHARACTER_SETS.items() if name in words), 1252)
        self.codec = codec_of(words.get("ansicpg", named)) or "cp1252"
        self.default_font = words.get("deff", 0)
        self.fonts = self._fonts(root.find("fonttbl"))
        self.styles = {
            style.words.get("s", 0): Style(self.text(style).rstrip("; ").lower(), outline_level(style.words))
            for style in root.find("stylesheet").groups()
            if not style.is_optional
        }
        self.lists = self._lists(root)

    def text(self, group: Group) -> str:
        """A group's own text, in the document's code page."""
        parts, fallback, skip = [], 1, 0
        for item in group.items:
            if isinstance(item, bytes):
                parts.append(item[skip:].decode(self.codec, "replace"))
                skip = 0
            elif isinstance(item, Word) and item.name == "uc":
                fallback = item.value
            elif isinstance(item, Word) and item.name == "u":
                parts.append(chr(item.value & 0xFFFF))
                skip = fallback
        return "".join(parts)

    def _fonts(self, table: Group) -> dict[int, Font]:
        """Each font has a group of its own, or else just follows the one before."""
        fonts: dict[int, Font] = {}
        words: dict[str, int] = {}
        for item in (item for group in (table, *table.groups()) for item in group.items):
            if isinstance(item, Word):
                words = {} if item.name == "f" else words
                words[item.name] = item.value
            elif isinstance(item, bytes) and item.strip() and "f" in words:
                name = item.decode("latin-1").partition(";")[0].strip()
                code_page = words.get("cpg") or _CHARSETS.get(words.get("fcharset", 1), 0)
                codec = "latin-1" if is_symbol_font(name) else codec_of(code_page) or self.codec
                fonts[words.pop("f")] = Font(name, codec)
        return fonts

    def _lists(self, root: Group) -> dict[int, WordList]:
        definitions = {
            group.words.get("listid"): (dict(enumerate(map(self._level, group.groups("listlevel")))), Counter())
            for group in root.find("listtable").groups("list")
        }
        lists = {}
        for use in root.find("listoverridetable").groups("listoverride"):
            levels, counter = definitions.get(use.words.get("listid"), ({}, Counter()))
            changed, restarts = {}, {}
            for depth, override in enumerate(use.groups("lfolevel")):
                level = override.find("listlevel")
                if level.items:
                    changed[depth] = self._level(level)
                if "listoverridestartat" in override.words:
                    restarts[depth] = (override.words | level.words).get("levelstartat", 1)
            kept = {depth: levels[depth] for depth in range(LEVELS) if depth in levels}
            lists[use.words.get("ls", 0)] = WordList(kept | changed, counter, restarts)
        return lists

    def _level(self, level: Group) -> Level:
        words = level.words
        return Level(
            NUMBER_FORMATS.get(words.get("levelnfc", words.get("levelnfcn", 0)), "decimal"),
            self.text(level.find("leveltext"))[1:].removesuffix(";"),  # it opens with its length
            words.get("levelstartat", 1),
            bool(words.get("levellegal")),
            0 if words.get("levelnorestart") else LEVELS,
        )


def outline_level(words: dict[str, int]) -> int:
    level = words.get("outlinelevel", 9)
    return level + 1 if 0 <= level < 9 else 0
