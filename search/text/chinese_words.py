"""Chinese word segmentation, for comparing questions. Search itself uses characters and bigrams."""

from search.text.language import is_chinese

PLACE = "ns"
PROPER_NOUNS = (PLACE, "nr", "nrt", "nt", "nz")  # places, people, organisations and other names
_ALSO_A_WORD = "段时应"  # surnames that more often open a phrase


def tagged_words(text: str) -> list[tuple[str, str]]:
    """Each with its part of speech. There are none in a text that is not Chinese."""
    if not is_chinese(text):
        return []
    import rjieba  # its dictionary takes 40 MB

    return list(rjieba.tag(text))


def dictionary_words(text: str) -> list[tuple[str, str]]:
    """As `tagged_words`, but a word that the dictionary lacks comes as its characters."""
    import rjieba

    return list(rjieba.tag(text, False))


def is_name(word: str, tag: str) -> bool:
    """The dictionary lists some phrases as people, such as 段时间 and 建议您. Those hold an everyday word."""
    import rjieba

    if tag == "nr" and len(word) == 3 and rjieba.cut(word, False) == [word]:
        opening, ending = (rjieba.tag(part) for part in (word[:2], word[1:]))
        return not (opening == [(word[:2], "n")] or (word[0] in _ALSO_A_WORD and len(ending) == 1))
    return tag in PROPER_NOUNS
