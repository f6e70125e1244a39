"""Windows' code pages as Python's codecs."""

import codecs

_CODECS = {936: "gb18030", 1361: "johab", 10000: "mac_roman", 10007: "mac_cyrillic", 54936: "gb18030", 65001: "utf-8"}


def codec_of(code_page: int) -> str:
    """Empty if the code page is not known."""
    try:
        return codecs.lookup(_CODECS.get(code_page, f"cp{code_page}")).name
    except LookupError:
        return ""
