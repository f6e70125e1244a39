"""The language of a text, as a tag."""

import re

from search.text.language import foreign_share, is_chinese

_SAMPLE = 2_000
_SCRIPTS = {"ja": re.compile("[\u3041-\u30fa]{2}"), "ko": re.compile("[\uac00-\ud7af]{2}")}


def language_of(text: str) -> str:
    """A value for `lang`, which picks the glyphs and a screen reader's voice. Empty means unknown."""
    sample = text[:_SAMPLE]
    if language := next((code for code, script in _SCRIPTS.items() if script.search(sample)), None):
        return language
    if is_chinese(sample):
        return "zh-Hans"
    return "" if foreign_share(sample) > 0.5 else "en"
